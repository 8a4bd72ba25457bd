#include "src/read/input/decompress.hpp"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <vector>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"
#include "src/read/input/containers.hpp"

namespace latdb {
namespace {

using namespace std::string_view_literals;

// A source whose next bytes can be looked at before they are taken.
class PeekableSource final : public ByteSource {
 public:
  explicit PeekableSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // Empty only at the end.
  std::string_view peek() {
    if (pending_.empty()) pending_ = {buffer_.data(), source_->read(buffer_)};
    return pending_;
  }
  void take(std::size_t count) {
    pending_.remove_prefix(count);
    taken_ += count;
  }
  std::uint64_t taken() const { return taken_; }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = pending_.copy(buffer.data(), buffer.size());
    take(count);
    return count == buffer.size() ? count : count + source_->read(buffer.subspan(count));
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16);
  std::string_view pending_;
  std::uint64_t taken_ = 0;
};

// Unpacks any number of frames laid end to end, as `cat a.gz b.gz` makes them.
class Unpacker : public ByteSource {
 public:
  Unpacker(std::unique_ptr<PeekableSource> packed, std::string name, std::string_view codec)
      : packed_(std::move(packed)), name_(std::move(name)), codec_(codec) {}
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  std::size_t read(std::span<char> buffer) final {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const std::string_view packed = packed_->peek();
      if (between_frames_ && packed.empty()) break;
      if (between_frames_ && packed.front() == '\0') {  // Padding, as from tape or dd.
        packed_->take(std::min(packed.find_first_not_of('\0'), packed.size()));
        continue;
      }
      const Step step = unpack(packed, buffer.subspan(filled));
      if (packed.empty() && step.written == 0 && !step.frame_ended) {
        throw Error("{}: the {} data is cut short", name_, codec_);
      }
      packed_->take(step.taken);
      filled += step.written;
      between_frames_ = step.frame_ended;
    }
    return filled;
  }

 protected:
  struct Step {
    std::size_t taken;
    std::size_t written;
    bool frame_ended;
  };
  virtual Step unpack(std::string_view packed, std::span<char> out) = 0;

  [[noreturn]] void refuse_window(const char* unpacking_command) const {
    throw Error(
        "{}: this {} data needs a window above 128 MiB; pipe it in: {} FILE | latdb ingest -",
        name_, codec_, unpacking_command);
  }
  [[noreturn]] void fail(const char* cause) const {
    throw Error("{}: the {} data is damaged: {}", name_, codec_, cause);
  }

 private:
  std::unique_ptr<PeekableSource> packed_;
  std::string name_;
  std::string_view codec_;
  bool between_frames_ = false;
};

class GzipUnpacker final : public Unpacker {
 public:
  GzipUnpacker(std::unique_ptr<PeekableSource> packed, const std::string& name)
      : Unpacker(std::move(packed), name, "gzip") {
    constexpr int expect_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~GzipUnpacker() override { inflateEnd(&stream_); }

 private:
  Step unpack(std::string_view packed, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail(stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {packed.size() - stream_.avail_in, out.size() - stream_.avail_out,
            status == Z_STREAM_END};
  }

  z_stream stream_{};
};

class ZstdUnpacker final : public Unpacker {
 public:
  ZstdUnpacker(std::unique_ptr<PeekableSource> packed, const std::string& name)
      : Unpacker(std::move(packed), name, "zstd") {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdUnpacker() override { ZSTD_freeDStream(stream_); }

 private:
  Step unpack(std::string_view packed, std::span<char> out) override {
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &output, &input);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
      refuse_window("zstd -dc --long=31");
    if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
    return {input.pos, output.pos, status == 0};
  }

  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

class XzUnpacker final : public Unpacker {
 public:
  XzUnpacker(std::unique_ptr<PeekableSource> packed, const std::string& name)
      : Unpacker(std::move(packed), name, "xz") {
    begin_frame();
  }
  ~XzUnpacker() override { lzma_end(&stream_); }

 private:
  void begin_frame() {
    constexpr std::uint64_t window_and_state = 129 * limits::mebibyte;
    if (lzma_stream_decoder(&stream_, window_and_state, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Step unpack(std::string_view packed, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
    stream_.avail_in = packed.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_MEMLIMIT_ERROR) refuse_window("xz -dc");
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      fail(status == LZMA_DATA_ERROR ? "a check failed" : "unknown header");
    const Step step{packed.size() - stream_.avail_in, out.size() - stream_.avail_out,
                    status == LZMA_STREAM_END};
    if (step.frame_ended) begin_frame();
    return step;
  }

  lzma_stream stream_{};
};

// The format itself keeps the decoder's memory below 4 MB.
class Bzip2Unpacker final : public Unpacker {
 public:
  Bzip2Unpacker(std::unique_ptr<PeekableSource> packed, const std::string& name)
      : Unpacker(std::move(packed), name, "bzip2") {
    begin_frame();
  }
  ~Bzip2Unpacker() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void begin_frame() {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK)
      throw std::bad_alloc();
  }

  Step unpack(std::string_view packed, std::span<char> out) override {
    stream_.next_in = const_cast<char*>(packed.data());  // It is only read.
    stream_.avail_in = static_cast<unsigned>(packed.size());
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<unsigned>(out.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_OK && status != BZ_STREAM_END)
      fail(status == BZ_DATA_ERROR ? "a check failed" : "unknown header");
    const Step step{packed.size() - stream_.avail_in, out.size() - stream_.avail_out,
                    status == BZ_STREAM_END};
    if (step.frame_ended) begin_frame();
    return step;
  }

  bz_stream stream_{};
};

// Refuses what `unpacked` gives once it is out of all proportion to what `packed` has.
class BoundedSource final : public ByteSource {
 public:
  BoundedSource(std::unique_ptr<ByteSource> unpacked, const PeekableSource& packed,
                std::string name)
      : unpacked_(std::move(unpacked)), packed_(packed), name_(std::move(name)) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = unpacked_->read(buffer);
    total_ += count;
    if (total_ > limits::free_expansion_bytes &&
        total_ / limits::unpacking_ratio > packed_.taken()) {
      throw Error(
          "{}: this unpacks to more than the limit of {} times its size; if it is sound, "
          "unpack it first",
          name_, with_commas(limits::unpacking_ratio));
    }
    return count;
  }

 private:
  std::unique_ptr<ByteSource> unpacked_;
  const PeekableSource& packed_;
  std::string name_;
  std::uint64_t total_ = 0;
};

bool has_magic_at(std::string_view head, std::size_t offset, std::string_view magic) {
  return head.substr(std::min(offset, head.size())).starts_with(magic);
}

using MakeUnpacker = std::unique_ptr<ByteSource> (*)(std::unique_ptr<PeekableSource> packed,
                                                     const std::string& name);

template <typename Codec>
std::unique_ptr<ByteSource> make_unpacker(std::unique_ptr<PeekableSource> packed,
                                          const std::string& name) {
  return std::make_unique<Codec>(std::move(packed), name);
}

// Null if data that starts with `head` is not compressed.
MakeUnpacker unpacker_for(std::string_view head) {
  if (head.starts_with("\x1f\x8b"sv)) return make_unpacker<GzipUnpacker>;
  // A skippable frame, which pzstd writes first, has any of sixteen magic numbers.
  if (head.starts_with("\x28\xb5\x2f\xfd"sv) ||
      (has_magic_at(head, 1, "\x2a\x4d\x18"sv) && (head[0] & 0xf0) == 0x50))
    return make_unpacker<ZstdUnpacker>;
  if (head.starts_with("\xfd\x37zXZ"sv)) return make_unpacker<XzUnpacker>;
  // Text may start with "BZh" too, so the mark of a block or of the end must follow.
  if (head.starts_with("BZh") &&
      (has_magic_at(head, 4, "1AY&SY") || has_magic_at(head, 4, "\x17rE8P\x90")))
    return make_unpacker<Bzip2Unpacker>;
  return nullptr;
}

}  // namespace

bool is_compressed(std::string_view first_bytes) { return unpacker_for(first_bytes) != nullptr; }

std::unique_ptr<ByteSource> decompress(std::unique_ptr<ByteSource> source,
                                       const std::string& name) {
  // A compressed profile is compressed again by whatever archives it.
  constexpr int most_layers = 2;
  const PeekableSource* file = nullptr;
  for (int layers = 0;; ++layers) {
    auto packed = std::make_unique<PeekableSource>(std::move(source));
    const std::string_view head = packed->peek();
    const MakeUnpacker make = unpacker_for(head);
    if (make == nullptr) {
      refuse_container(head, name, file != nullptr);
      if (file == nullptr) return packed;
      return std::make_unique<BoundedSource>(std::move(packed), *file, name);
    }
    if (file == nullptr) file = packed.get();
    if (layers == most_layers) throw Error("{}: this is compressed more than twice over", name);
    source = make(std::move(packed), name);
  }
}

}  // namespace latdb

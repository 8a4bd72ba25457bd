#include "ext/columns/planes.hpp"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

namespace latdb {
namespace {

// All arithmetic on the values wraps around, so that any 64 bits come back.
using Word = std::uint64_t;

ZSTD_CCtx* compressor() {
  thread_local const auto context = [] {
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> made(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!made) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(made.get(), ZSTD_c_compressionLevel, 1);
    // In noise, shorter matches are chance, and cost more space and time than their literals.
    ZSTD_CCtx_setParameter(made.get(), ZSTD_c_minMatch, 7);
    return made;
  }();
  return context.get();
}

ZSTD_DCtx* decompressor() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return context.get();
}

// Whether neighbours are so much closer than the values at large that their differences are
// shorter.
bool suits_differences(std::span<const std::int64_t> values) {
  constexpr std::size_t probes = 32;
  if (values.size() < 4) return false;
  const auto length_of_gap = [&](std::size_t one, std::size_t other) {
    const auto [low, high] = std::minmax(values[one], values[other]);
    return static_cast<std::size_t>(
        std::bit_width(static_cast<Word>(high) - static_cast<Word>(low)));
  };
  std::size_t near = 0;
  std::size_t far = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    const std::size_t i = probe * (values.size() - 1) / probes;
    near += length_of_gap(i, i + 1);
    far += length_of_gap(i, (i + values.size() / 2) % values.size());
  }
  return near + 2 * probes < far;
}

// Divides by the greatest common divisor, as a coarse clock leaves one, and returns that.
Word take_out_step(std::span<Word> offsets) {
  Word step = 0;
  for (const Word offset : offsets) {
    if (offset != 0 && (step == 0 || offset % step != 0)) step = std::gcd(step, offset);
    if (step == 1) return 1;
  }
  if (step == 0) return 1;
  for (Word& offset : offsets) offset /= step;
  return step;
}

}  // namespace

void write_compressed(stats::BlobWriter& writer, std::string_view bytes) {
  constexpr std::size_t least_worth_trying = 64;
  if (bytes.size() < least_worth_trying) return writer.bytes(bytes);
  const auto frame = std::make_unique_for_overwrite<char[]>(bytes.size());
  const std::size_t size =
      ZSTD_compress2(compressor(), frame.get(), bytes.size() - 1, bytes.data(), bytes.size());
  // The error is that it would be no shorter.
  if (ZSTD_isError(size) != 0) ZSTD_CCtx_reset(compressor(), ZSTD_reset_session_only);
  writer.bytes(ZSTD_isError(size) != 0 ? bytes : std::string_view(frame.get(), size));
}

std::string read_compressed(stats::BlobReader& reader, std::size_t size) {
  constexpr std::size_t greatest_zstd_ratio = 32'768;
  const std::string_view stored = reader.bytes();
  if (stored.size() == size) return std::string(stored);
  reader.require(size / greatest_zstd_ratio < stored.size());
  std::string bytes(size, '\0');
  reader.require(ZSTD_decompressDCtx(decompressor(), bytes.data(), size, stored.data(),
                                     stored.size()) == size);
  return bytes;
}

void write_integers(stats::BlobWriter& writer, std::span<std::int64_t> values) {
  if (values.empty()) return;
  const bool as_differences = suits_differences(values);
  std::span<Word> words(reinterpret_cast<Word*>(values.data()), values.size());
  writer.varint(as_differences ? 1 : 0);
  if (as_differences) {
    writer.signed_varint(values.front());
    std::adjacent_difference(words.begin(), words.end(), words.begin());
    words = words.subspan(1);
  }
  std::int64_t least = INT64_MAX;
  for (const Word word : words) least = std::min(least, static_cast<std::int64_t>(word));
  for (Word& word : words) word -= static_cast<Word>(least);
  writer.signed_varint(least);
  writer.varint(take_out_step(words));

  Word used_bits = 0;
  for (const Word word : words) used_bits |= word;
  const auto planes = static_cast<std::size_t>(std::bit_width(used_bits) + 7) / 8;
  writer.varint(planes);
  std::string plane(words.size(), '\0');
  for (std::size_t shift = 0; shift < planes * 8; shift += 8) {
    std::ranges::transform(words, plane.data(),
                           [shift](Word word) { return static_cast<char>(word >> shift); });
    write_compressed(writer, plane);
  }
}

std::vector<std::int64_t> read_integers(stats::BlobReader& reader, std::size_t count) {
  std::vector<std::int64_t> values(count);
  if (count == 0) return values;
  std::span<Word> words(reinterpret_cast<Word*>(values.data()), count);
  const bool as_differences = reader.varint(1) != 0;
  if (as_differences) {
    values.front() = reader.signed_varint();
    words = words.subspan(1);
  }
  const auto least = static_cast<Word>(reader.signed_varint());
  const Word step = reader.varint();
  const std::size_t planes = reader.varint(sizeof(Word));
  // The lowest two planes, which mostly are all, take one pass.
  std::array<std::string, 2> low;
  for (std::size_t i = 0; i < low.size(); ++i) {
    low[i] = i < planes ? read_compressed(reader, words.size()) : std::string(words.size(), '\0');
  }
  const Word base = step == 1 ? least : 0;
  std::transform(low[0].begin(), low[0].end(), low[1].begin(), words.begin(),
                 [base](std::uint8_t first, std::uint8_t second) {
                   return base + first + (Word{second} << 8);
                 });
  for (std::size_t shift = 16; shift < planes * 8; shift += 8) {
    const std::string plane = read_compressed(reader, words.size());
    std::transform(plane.begin(), plane.end(), words.begin(), words.begin(),
                   [shift](std::uint8_t byte, Word word) { return word + (Word{byte} << shift); });
  }
  if (step != 1) {
    for (Word& word : words) word = least + word * step;
  }
  Word* const all = words.data() - (as_differences ? 1 : 0);
  if (as_differences) std::partial_sum(all, all + count, all);
  return values;
}

// One mark stands for all where they are alike.
void write_marks(stats::BlobWriter& writer, std::span<const std::uint8_t> marks) {
  const std::string_view bytes(reinterpret_cast<const char*>(marks.data()), marks.size());
  const bool are_alike = bytes.substr(1) == bytes.substr(0, bytes.size() - 1);
  writer.varint(are_alike ? marks.front() + 1U : 0);
  if (!are_alike) write_compressed(writer, bytes);
}

void read_marks(stats::BlobReader& reader, std::span<std::uint8_t> marks, std::uint8_t greatest) {
  if (const std::uint64_t only = reader.varint(greatest + 1U); only > 0) {
    return void(std::memset(marks.data(), static_cast<int>(only - 1), marks.size()));
  }
  std::memcpy(marks.data(), read_compressed(reader, marks.size()).data(), marks.size());
  std::uint8_t found = 0;
  for (const std::uint8_t mark : marks) found = std::max(found, mark);
  reader.require(found <= greatest);
}

}  // namespace latdb

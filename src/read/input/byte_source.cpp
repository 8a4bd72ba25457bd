#include "src/read/input/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "ext/base/error.hpp"
#include "src/system/descriptor.hpp"

namespace latdb {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(Descriptor file, std::string path, std::uint64_t size, ProgressListener listener)
      : file_(std::move(file)),
        path_(std::move(path)),
        size_(size),
        listener_(std::move(listener)) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = file_.read_fully(buffer, path_);
    done_ += count;
    if (listener_) listener_(done_, size_);
    return count;
  }
  std::optional<double> written_at() const override { return time_of_writing(file_); }

 private:
  Descriptor file_;
  std::string path_;
  std::uint64_t size_;
  std::uint64_t done_ = 0;
  ProgressListener listener_;
};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}
  explicit MemorySource(std::string text) : kept_(std::move(text)), rest_(kept_) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string kept_;
  std::string_view rest_;
};

std::unique_ptr<ByteSource> spool(ByteSource& pipe, const std::string& path,
                                  ProgressListener listener) {
  const std::string description = temporary_file_name("a copy of " + path);
  Descriptor copy = open_temporary_file(description);

  std::vector<char> buffer(std::size_t{1} << 16);
  std::uint64_t size = 0;
  for (std::size_t count = buffer.size(); count == buffer.size(); size += count) {
    count = pipe.read(buffer);
    copy.write_fully({buffer.data(), count}, description);
  }
  lseek(copy.get(), 0, SEEK_SET);
  return std::make_unique<FileSource>(std::move(copy), path, size, std::move(listener));
}

}  // namespace

std::optional<double> time_of_writing(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) return std::nullopt;
  return static_cast<double>(status.st_mtime);
}

std::unique_ptr<ByteSource> open_file(const std::string& path, ProgressListener listener) {
  const std::string name = path == "-" ? "stdin" : path;
  Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) {
    throw Error("cannot open {}: {}", name, std::strerror(errno));
  }
  if (S_ISDIR(status.st_mode)) throw Error("{} is a directory; name the files in it", name);
  if (S_ISREG(status.st_mode)) {
    return std::make_unique<FileSource>(std::move(file), name, status.st_size, std::move(listener));
  }
  FileSource pipe(std::move(file), name, 0, listener);
  return spool(pipe, name, std::move(listener));
}

std::unique_ptr<ByteSource> open_memory(std::string_view bytes) {
  return std::make_unique<MemorySource>(bytes);
}

std::unique_ptr<ByteSource> open_text(std::string text) {
  return std::make_unique<MemorySource>(std::move(text));
}

}  // namespace latdb

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace latdb {

// Owns a file descriptor. In the calls that can fail, `name` is the file as errors should call it.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor();

  bool is_open() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }

  // Returns the size of `buffer`, or less only at the end of the file.
  std::size_t read_fully(std::span<char> buffer, std::string_view name) const;
  void write_fully(std::string_view bytes, std::string_view name) const;

 private:
  int descriptor_;
};

// $TMPDIR, else /tmp.
std::string temporary_folder();
// What errors call a temporary file that holds `content`: where it is, and how to choose that.
std::string temporary_file_name(std::string_view content);
// A file in that folder that vanishes when it is closed.
Descriptor open_temporary_file(std::string_view name);

// An empty file in that folder, which only its owner can read, and which is removed with this.
class NamedTemporaryFile {
 public:
  explicit NamedTemporaryFile(std::string_view content);
  ~NamedTemporaryFile();
  NamedTemporaryFile(const NamedTemporaryFile&) = delete;
  NamedTemporaryFile& operator=(const NamedTemporaryFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace latdb

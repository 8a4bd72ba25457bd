#include "src/system/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "ext/base/error.hpp"

namespace latdb {

std::string temporary_folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

Descriptor::~Descriptor() {
  if (is_open()) close(descriptor_);
}

std::size_t Descriptor::read_fully(std::span<char> buffer, std::string_view name) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = read(descriptor_, buffer.data() + filled, buffer.size() - filled);
    if (count == 0) break;
    if (count > 0) {
      filled += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      throw Error("cannot read {}: {}", name, std::strerror(errno));
    }
  }
  return filled;
}

void Descriptor::write_fully(std::string_view bytes, std::string_view name) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      throw Error("cannot write {}: {}", name, std::strerror(errno));
    }
  }
}

std::string temporary_file_name(std::string_view content) {
  return fmt::format("{} in {} (set TMPDIR)", content, temporary_folder());
}

Descriptor open_temporary_file(std::string_view name) {
  std::string path = temporary_folder() + "/latdb-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) throw Error("cannot create {}: {}", name, std::strerror(errno));
  unlink(path.c_str());
  return file;
}

NamedTemporaryFile::NamedTemporaryFile(std::string_view content)
    : path_(temporary_folder() + "/latdb-XXXXXX") {
  if (!Descriptor(mkostemp(path_.data(), O_CLOEXEC)).is_open())
    throw Error("cannot create {}: {}", temporary_file_name(content), std::strerror(errno));
}

NamedTemporaryFile::~NamedTemporaryFile() { unlink(path_.c_str()); }

}  // namespace latdb

#include "src/descriptor.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "src/error.hpp"

namespace latdb {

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

}  // namespace latdb

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "src/system/descriptor.hpp"

namespace latdb {

// Texts set aside to be read again in any order. Past a few megabytes they go to a temporary file.
class Spool {
 public:
  // `content` says what they are, for errors.
  explicit Spool(std::string_view content) : name_(temporary_file_name(content)) {}

  // Returns where the text is.
  std::uint64_t add(std::string_view text);
  // The text of `size` bytes at `place`, in `buffer` and followed there by Input::padding spaces.
  std::string_view read(std::uint64_t place, std::size_t size, std::string& buffer) const;

 private:
  std::string name_;
  Descriptor file_;
  std::uint64_t bytes_in_file_ = 0;
  std::string latest_;
};

}  // namespace latdb

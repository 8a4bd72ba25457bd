#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace latdb {

// A failure that the user can act on. `main` prints the message and exits with 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(with_visible_nuls(fmt::format(format, std::forward<Args>(args)...))) {}

  // Adds a line to the message, unless `line` is empty.
  void add_line(std::string_view line) {
    if (!line.empty()) std::runtime_error::operator=(Error("{}\n{}", what(), line));
  }

 private:
  // what() would end at the first.
  static std::string with_visible_nuls(std::string text) {
    for (std::size_t at = 0; (at = text.find('\0', at)) != std::string::npos;)
      text.replace(at, 1, "\\x00");
    return text;
  }
};

}  // namespace latdb

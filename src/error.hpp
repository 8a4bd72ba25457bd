#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace latdb {

// A failure that the user can act on. `main` prints the message and exits with 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace latdb

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/read/options.hpp"

namespace latdb {

// What to tell a user whose log has its times among words, where no reader finds them.
struct RegexAdvice {
  // Each has been tried on the opening, by the reader that will run it.
  std::vector<std::string> patterns;
  // To follow "no samples: ". It gives the patterns, or else says why the durations that the lines
  // hold are no samples. Empty if they hold none.
  std::string text;
};

// `opening` is the start of a file's text, up to its end if `is_whole`.
RegexAdvice advise_regex(std::string_view opening, bool is_whole, const ReadOptions& options);

}  // namespace latdb

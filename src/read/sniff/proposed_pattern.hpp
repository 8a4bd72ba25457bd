#pragma once

#include <string>
#include <vector>

#include "src/read/sniff/timed_line.hpp"

namespace latdb {

// A --regex for lines like a given one. Lines of one shape propose the same.
struct ProposedPattern {
  // How it finds the time, from the most exact way to the least.
  enum class By : std::uint8_t {
    words,     // The words before it.
    name,      // The same, but some of them name the series.
    label,     // The only word before it names the series, as in "render: 12ms".
    unit,      // It is the one duration in a request's line.
    place,     // The number of words before it.
    end,       // It ends the line.
    last_word  // Such as "took", after any text.
  };

  std::string regex;
  By by;
};

// Each has a group for `time`, one of the line's, and one for each of the line's details. None
// holds a credential or a control character of the line.
std::vector<ProposedPattern> propose_patterns(const TimedLine& line, const TimedLine::Part& time);

// Of the part's group in those patterns.
std::string group_name(const TimedLine::Part& part);

}  // namespace latdb

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ext/values/quantity.hpp"

namespace latdb {

// What can be made out in a line of an unknown log:
//
//   2026-03-01 09:30:00 INFO GET /items/7 responded 200 in 12.5 ms
struct TimedLine {
  enum class Kind : std::uint8_t {
    date,
    method,
    path,
    status,
    duration,     // With its unit.
    named_time,   // A number after a word such as "took" or "time_ms".
    number,       // Any other in a request's line, which may as well be a size.
    not_a_sample  // A duration that its words show to be a setting, a total or a statistic.
  };
  struct Part {
    Kind kind;
    std::size_t start;
    std::size_t end;
    std::optional<Unit> unit{};  // That the word before a named time gives.
    bool is_announced = false;   // The word before it says that something took this long.
  };

  // Only looks at the start of a long line. `line` must outlive this.
  explicit TimedLine(std::string_view line);

  std::string_view at(const Part& part) const {
    return text.substr(part.start, part.end - part.start);
  }
  const Part* find(Kind kind) const;
  bool is_request() const { return find(Kind::method) != nullptr || find(Kind::status) != nullptr; }

  std::string_view text;
  std::vector<Part> details;  // The date, method, path and status, as far as it has them.
  std::vector<Part> times;    // Each could be the latency. None is the value of a field.
  std::vector<Part> other_durations;
};

constexpr std::string_view http_methods = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|CONNECT";

}  // namespace latdb

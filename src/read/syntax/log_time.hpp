#pragma once

#include <string_view>

#include "ext/values/timestamp.hpp"

namespace latdb {

// The field for the date that starts a log line.
constexpr std::string_view log_time_field = "log_time";

// Removes that date, with a bracket before it, from `line`. Empty if there is none.
inline std::string_view take_log_time(std::string_view& line) {
  if (line.starts_with('[')) line.remove_prefix(1);
  const std::string_view start = line;
  if (!take_written_date(line, DateOrder::day_first))
    take_written_date(line, DateOrder::month_first);
  return start.substr(0, start.size() - line.size());
}

}  // namespace latdb

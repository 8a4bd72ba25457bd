#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/input/quantity.hpp"

// Points in time, as seconds since 1970 UTC. A time without a zone is taken as UTC.
namespace latdb {

// Reads the date, with its time and zone if any, that `text` starts with, and removes it.
std::optional<double> take_timestamp(std::string_view& text);
// A date and time, and nothing else.
std::optional<double> parse_timestamp(std::string_view text);

// A numeric timestamp. Without a `unit`, only a value that falls in the years 2001 to 2286 in one
// of seconds, milliseconds, microseconds or nanoseconds is one; those ranges do not overlap.
std::optional<double> timestamp_from_number(Number value, std::optional<Unit> unit = std::nullopt);

// "2026-03-01T09:30:00.250Z", which sorts as text.
std::string format_timestamp(double seconds);
double current_time();

}  // namespace latdb

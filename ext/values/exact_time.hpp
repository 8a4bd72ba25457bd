#pragma once

#include <optional>

#include "ext/stats/numbers/int128.hpp"
#include "ext/values/cell.hpp"
#include "ext/values/timestamp.hpp"

// Sums and differences of times. A double holds a date only to a quarter of a microsecond, and
// makes 0.1 + 0.2 more than 0.3.
namespace latdb {

using Picoseconds = stats::Int128;

// Empty if it is too large.
std::optional<Picoseconds> to_picoseconds(Number microseconds);
Number in_microseconds(Picoseconds time);

// A reading of a clock: a date, a time with its unit, or a number in `unit`. Without a unit, a
// number must be Unix time as timestamp_from_number() knows it.
std::optional<Picoseconds> clock_reading(const Cell& cell, std::optional<Unit> unit,
                                         const DateRules& rules = {});

}  // namespace latdb

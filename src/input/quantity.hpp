#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "src/input/digits.hpp"
#include "src/text.hpp"

// Numbers and durations as files spell them. Conversion is exact in decimal: the result is an
// integer when it is whole, and otherwise the real nearest to the true value.
namespace latdb {

enum class Unit : std::uint8_t { ps, ns, us, ms, s, min, h };

// Reads "ms", "msec", "milliseconds", "µs" and the like, in any case.
std::optional<Unit> parse_unit(std::string_view text);
std::string_view unit_name(Unit unit);
// The n for which `unit` is 10^n microseconds, if there is one.
std::optional<int> power_of_ten(Unit unit);

// A finite decimal number, with an optional sign and exponent, and nothing else.
std::optional<Number> parse_number(std::string_view text);
// Such a number, if it is whole: "128" or "128.0".
std::optional<std::int64_t> parse_integer(std::string_view text);

// Microseconds from "12.5ms", "3 µs", "1m30.5s" or "0:01:30.5", or from a bare number in `unit`.
std::optional<Number> parse_duration(std::string_view text,
                                     std::optional<Unit> unit = std::nullopt);
// Microseconds from an `amount` of `unit`. A real is taken as its shortest decimal form. Empty if
// the result is not finite.
std::optional<Number> to_microseconds(Number amount, Unit unit);

}  // namespace latdb

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ext/base/text.hpp"
#include "ext/stats/numbers/decimal.hpp"
#include "ext/values/decimal.hpp"

// Numbers and durations as files spell them. Conversion is exact in decimal: the result is an
// integer when it is whole, and otherwise the real nearest to the true value.
namespace latdb {

enum class Unit : std::uint8_t { ps, ns, us, ms, s, min, h };

// A unit is factor * 10^exponent microseconds.
struct UnitScale {
  std::string_view name;
  unsigned factor;
  int exponent;
};
constexpr std::array<UnitScale, 7> unit_scales{{{"ps", 1, -6},
                                                {"ns", 1, -3},
                                                {"us", 1, 0},
                                                {"ms", 1, 3},
                                                {"s", 1, 6},
                                                {"min", 6, 7},
                                                {"h", 36, 8}}};

// Reads "ms", "msec", "milliseconds", "µs" and the like, in any case.
std::optional<Unit> parse_unit(std::string_view text);
inline std::string_view unit_name(Unit unit) {
  return unit_scales[static_cast<std::size_t>(unit)].name;
}

// The number digits * 10^exponent. Empty if it is not finite.
std::optional<Number> nearest_number(Decimal::Digits digits, int exponent, bool is_negative);

// Microseconds from an `amount` of `unit`. Empty if the result is not finite.
inline std::optional<Number> to_microseconds(const Decimal& amount, Unit unit) {
  const UnitScale& scale = unit_scales[static_cast<std::size_t>(unit)];
  const int exponent = amount.exponent + scale.exponent;
  const auto places = static_cast<std::size_t>(std::abs(exponent));
  const std::uint64_t digits = std::min(amount.digits, std::uint64_t{1} << 54) * scale.factor;
  if (digits <= std::uint64_t{1} << 53 && places <= most_exact_digits && !amount.is_negative) {
    std::int64_t whole = static_cast<std::int64_t>(digits);
    // Both operands are exact, so the quotient is correctly rounded, and whole only if it truly is.
    if (exponent < 0)
      return Number::narrowest(static_cast<double>(whole) / stats::exact_powers_of_ten[places]);
    if (!__builtin_mul_overflow(whole, whole_powers_of_ten[places], &whole))
      return Number::integer(whole);
  }
  return nearest_number(amount.all_digits() * scale.factor, exponent, amount.is_negative);
}

// A finite decimal number, with an optional sign and exponent, and nothing else.
std::optional<Number> parse_number(std::string_view text);
// Such a number, if it is whole: "128" or "128.0".
std::optional<std::int64_t> parse_integer(std::string_view text);

// Microseconds from "12.5ms", "3 µs", "1m30.5s" or "0:01:30.5", or from a bare number in `unit`.
std::optional<Number> parse_duration(std::string_view text,
                                     std::optional<Unit> unit = std::nullopt);
// As above, where a real is taken as its shortest decimal form.
std::optional<Number> to_microseconds(Number amount, Unit unit);
inline double microseconds_in(Unit unit) {
  return to_microseconds(Number::integer(1), unit).value_or(Number()).as_real();
}

}  // namespace latdb

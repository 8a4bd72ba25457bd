#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

// All the powers of ten that a double holds exactly.
constexpr std::array<double, 23> exact_powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// digits * 10^exponent.
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;

  // The shortest decimal that reads back as `value`.
  static Decimal shortest(double value);
  // An integer when whole and within 64 bits, else the nearest real. Nothing if out of range.
  std::optional<Number> to_number() const;
};

// The finite number that all of `text` spells, white space around it aside.
std::optional<Number> number_from_text(std::string_view text);
// The shortest text that reads back as `value`.
std::string number_to_text(Number value);

}  // namespace latdb::stats

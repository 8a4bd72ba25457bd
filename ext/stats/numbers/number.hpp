#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace latdb::stats {

// A 64-bit integer or a finite real, as SQLite stores them. Numbers compare by exact value, so
// 2^53 + 1 is above the real 2^53, and the integer 2 equals the real 2.0.
class Number {
 public:
  constexpr Number() = default;
  static constexpr Number integer(std::int64_t value) { return {value, true}; }
  static constexpr Number real(double value) { return {std::bit_cast<std::int64_t>(value), false}; }
  // An integer when `value` is whole and fits one, otherwise a real.
  static constexpr Number narrowest(double value) {
    if (value >= -0x1p63 && value < 0x1p63) {
      const auto whole = static_cast<std::int64_t>(value);
      if (static_cast<double>(whole) == value) return integer(whole);
    }
    return real(value);
  }

  constexpr bool is_integer() const { return is_integer_; }
  // Only for integers.
  constexpr std::int64_t as_integer() const { return bits_; }
  // Those of the integer or of the real.
  constexpr std::int64_t bits() const { return bits_; }
  // Rounds integers beyond 2^53.
  constexpr double as_real() const {
    return is_integer_ ? static_cast<double>(bits_) : std::bit_cast<double>(bits_);
  }

  friend std::weak_ordering operator<=>(Number a, Number b);
  friend bool operator==(Number a, Number b) { return std::is_eq(a <=> b); }

 private:
  constexpr Number(std::int64_t bits, bool is_integer) : bits_(bits), is_integer_(is_integer) {}

  std::int64_t bits_ = 0;
  bool is_integer_ = true;
};

}  // namespace latdb::stats

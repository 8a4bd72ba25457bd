#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "ext/stats/numbers/decimal.hpp"
#include "src/text.hpp"

// Runs of digits, which are most of a large file. So these are inline.
namespace latdb {

// As many as always fit a 64-bit integer, and as many as always survive being a double.
constexpr int most_whole_digits = 18;
constexpr int most_exact_digits = 15;

constexpr std::array<std::uint64_t, most_whole_digits + 1> whole_powers_of_ten = [] {
  std::array<std::uint64_t, most_whole_digits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Eight bytes, with the first as the lowest.
inline std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

// Reads the digits at `at`, moves past them and counts them. Returns 0 if there are too many. It
// takes eight at once, since a loop would end at a place that the processor cannot predict, and so
// may look at eight bytes past their end.
inline int take_digits(const char*& at, std::uint64_t& value) {
  std::uint64_t word = word_at(at) ^ 0x3030303030303030;
  // Adding 0x76 sets the top bit of any byte from 10 up.
  const std::uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
  int count = others == 0 ? 8 : std::countr_zero(others) / 8;
  if (count == 0) return 0;
  word <<= 64 - 8 * count;
  word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
  value = word * (std::uint64_t{10'000} << 32 | 1) >> 32;
  at += count;
  for (; others == 0 && is_digit(*at); ++at) {
    if (++count > most_whole_digits) return 0;
    value = value * 10 + static_cast<unsigned>(*at - '0');
  }
  return count;
}

// digits * 10^exponent, exactly as parse_number() would give it, or nothing if that takes more than
// one multiplication or division.
inline std::optional<Number> scale_quickly(std::uint64_t digits, int exponent) {
  if (digits >= whole_powers_of_ten[most_exact_digits] || exponent < -most_exact_digits) {
    return std::nullopt;
  }
  if (exponent < 0) {
    // Both operands are exact, so the quotient is correctly rounded, and whole only if it truly is.
    return Number::narrowest(static_cast<double>(static_cast<std::int64_t>(digits)) /
                             stats::exact_powers_of_ten[static_cast<std::size_t>(-exponent)]);
  }
  std::int64_t whole = 0;
  if (exponent > most_whole_digits ||
      __builtin_mul_overflow(digits, whole_powers_of_ten[static_cast<std::size_t>(exponent)],
                             &whole)) {
    return std::nullopt;
  }
  return Number::integer(whole);
}

// Up to 18 digits and nothing else.
inline std::optional<std::int64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.size() > most_whole_digits) return std::nullopt;
  std::int64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  return value;
}

}  // namespace latdb

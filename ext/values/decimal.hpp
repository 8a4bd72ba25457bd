#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "ext/base/text.hpp"

// The scanner behind every number that is read from text. Digits are most of a large file, so it is
// inline.
namespace latdb {

// As many as always fit a 64-bit integer, and as many as always survive being a double.
constexpr std::size_t most_whole_digits = 18;
constexpr std::size_t most_exact_digits = 15;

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

// Of eight digits, each from 0 to 9, as word_at() would give them.
inline std::uint64_t value_of_digits(std::uint64_t word) {
  word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
  return word * (std::uint64_t{10'000} << 32 | 1) >> 32;
}

// Sets the top bit of the first byte of `word` that is below `bound`, and perhaps of later ones.
constexpr std::uint64_t bytes_below(std::uint64_t word, unsigned bound) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  return (word - ones * bound) & ~word & ones << 7;
}
// The same for the first that is `wanted`.
constexpr std::uint64_t bytes_equal(std::uint64_t word, char wanted) {
  return bytes_below(word ^ 0x0101010101010101U * static_cast<unsigned char>(wanted), 1);
}

// all_digits() * 10^exponent, and how it was spelled.
struct Decimal {
  __extension__ using Digits = unsigned __int128;

  // Reads the number at `at` and moves past it, or returns false. The sign, either side of the
  // point and the exponent are each optional.
  bool take(const char*& at, const char* end) {
    const char* next = at;
    if (next != end && (*next == '-' || *next == '+')) is_negative = *next++ == '-';
    const char* const first = next;
    const std::size_t whole_digits = take_digits(next, end);
    is_json = whole_digits > 0 && *at != '+' && (*first != '0' || whole_digits == 1);
    const std::size_t places = next != end && *next == '.' ? take_fraction(next, end) : 0;
    is_json = is_json && (!has_point || places > 0);
    if (whole_digits + places == 0) return false;
    if (next != end && (*next == 'e' || *next == 'E')) take_exponent(next, end);
    at = next;
    return true;
  }

  // The steps of take(), for a caller that wants only some spellings.
  // Each returns how many digits it took. This takes up to eight at once, since a loop would end at
  // a place that the processor cannot predict.
  std::size_t take_digits(const char*& at, const char* end) {
    const char* const start = at;
    if (end - at >= 8 && digits < whole_powers_of_ten[most_whole_digits - 8]) {
      std::uint64_t word = word_at(at) ^ 0x3030303030303030;
      // Adding 0x76 sets the top bit of any byte from 10 up.
      const std::uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
      const auto count = static_cast<std::size_t>(std::countr_zero(others) / 8);
      if (count == 0) return 0;
      digits = digits * whole_powers_of_ten[count] + value_of_digits(word << (64 - 8 * count));
      at += count;
      if (others != 0) return count;
    }
    for (; at != end && is_digit(*at); ++at) {
      const auto digit = static_cast<unsigned>(*at - '0');
      if (digits < whole_powers_of_ten[most_whole_digits - 1]) {
        digits = digits * 10 + digit;
      } else if (later_count < 16) {
        later_digits = later_digits * 10 + digit;
        ++later_count;
      } else {
        ++exponent;
      }
    }
    return static_cast<std::size_t>(at - start);
  }

  // From the point on.
  std::size_t take_fraction(const char*& at, const char* end) {
    has_point = true;
    const std::size_t places = take_digits(++at, end);
    exponent -= static_cast<int>(places);
    return places;
  }

  Digits all_digits() const {
    return Digits{digits} * whole_powers_of_ten[later_count] + later_digits;
  }
  // Whether it is spelled as a whole number, and fits 64 bits.
  bool is_short_integer() const { return !has_point && !has_exponent && later_count == 0; }

  // The first 18 digits, and up to 16 more. Any others cannot change a double.
  std::uint64_t digits = 0;
  std::uint64_t later_digits = 0;
  std::size_t later_count = 0;
  int exponent = 0;
  bool is_negative = false;
  bool has_point = false;
  bool has_exponent = false;
  bool is_json = false;  // Not so "+1", "01", ".5" and "5.".

 private:
  void take_exponent(const char*& at, const char* end) {
    constexpr std::uint64_t largest = 100'000'000;
    const char* next = at + 1;
    const bool is_down = next != end && *next == '-';
    if (is_down || (next != end && *next == '+')) ++next;
    Decimal size;
    if (size.take_digits(next, end) == 0) return;
    exponent += (is_down ? -1 : 1) * static_cast<int>(std::min(size.digits, largest));
    has_exponent = true;
    at = next;
  }
};

// A number, and nothing else.
inline std::optional<Decimal> parse_decimal(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  Decimal decimal;
  return decimal.take(at, end) && at == end ? std::optional(decimal) : std::nullopt;
}

// Up to 18 digits and nothing else.
inline std::optional<std::int64_t> parse_digits(std::string_view text) {
  if (text.empty() || text.size() > most_whole_digits || !is_digit(text.front())) return {};
  const std::optional<Decimal> decimal = parse_decimal(text);
  if (!decimal || !decimal->is_short_integer()) return {};
  return static_cast<std::int64_t>(decimal->digits);
}

}  // namespace latdb

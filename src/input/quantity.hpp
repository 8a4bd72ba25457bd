#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "src/text.hpp"

// Numbers and durations as files spell them. Conversion is exact in decimal: the result is an
// integer when it is whole, and otherwise the real nearest to the true value.
namespace latdb {

enum class Unit : std::uint8_t { ps, ns, us, ms, s, min, h };

// Reads "ms", "msec", "milliseconds", "µs" and the like, in any case.
std::optional<Unit> parse_unit(std::string_view text);
std::string_view unit_name(Unit unit);

// Up to 18 digits and nothing else: nearly every cell of a large file, so inline.
inline std::optional<std::int64_t> parse_digits(std::string_view text) {
  const std::size_t size = text.size();
  if (size >= 4 && size <= 8 && std::endian::native == std::endian::little) {
    // All at once, since a loop would end at a place that the processor cannot predict. The two
    // halves overlap, and put the digits at the end of a word of zeros.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::memcpy(&first, text.data(), 4);
    std::memcpy(&last, text.data() + size - 4, 4);
    constexpr std::uint32_t zeros = 0x30303030;
    std::uint64_t word =
        std::uint64_t{first ^ zeros} << (8 * (8 - size)) | std::uint64_t{last ^ zeros} << 32;
    // Adding 0x76 sets the top bit of any byte from 10 up.
    if (((word | (word + 0x7676767676767676)) & 0x8080808080808080) != 0) return std::nullopt;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return static_cast<std::int64_t>((word * 10'000 + (word >> 32)) & 0xffffffff);
  }
  if (size == 0 || size > 18) return std::nullopt;
  std::int64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  return value;
}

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

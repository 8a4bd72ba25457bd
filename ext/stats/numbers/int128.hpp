#pragma once

#include <bit>
#include <cstdint>

namespace latdb::stats {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

constexpr std::uint64_t low_word(Uint128 value) { return static_cast<std::uint64_t>(value); }
constexpr std::uint64_t high_word(Uint128 value) { return low_word(value >> 64); }

constexpr int bit_length(std::uint64_t value) { return 64 - std::countl_zero(value); }

// The absolute value, which for -2^63 needs the unsigned type.
constexpr std::uint64_t magnitude(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? 0 - bits : bits;
}

}  // namespace latdb::stats

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {

class BlobReader;
class BlobWriter;

// The leading 128 bits of a non-negative number: bits * 2^exponent. The lowest bit is set when
// anything below it was dropped, so that rounding to a double goes the right way.
struct Leading {
  Uint128 bits = 0;
  int exponent = 0;

  Leading divided_by(std::uint64_t divisor) const;
  double to_double() const;
  // Finite even where the number itself is too large for a double.
  double square_root() const;
};

// A non-negative binary number wide enough to hold, without rounding, the square of a sum of 2^63
// doubles. Work is proportional to the words in use, which for ordinary data are two or three.
class FixedPoint {
 public:
  // Adds or subtracts value * 2^exponent. Subtraction must not go below zero.
  void add(Uint128 value, int exponent);
  void subtract(Uint128 value, int exponent);
  void add(const FixedPoint& other);
  void subtract(const FixedPoint& other);

  FixedPoint times(std::uint64_t factor) const;
  // Only for a sum of doubles.
  FixedPoint squared() const;

  bool is_whole() const { return low_ >= fraction_words; }
  bool is_less_than(const FixedPoint& other) const;
  Leading leading() const;
  // The number is these, the least significant first, times 2^lowest_word_exponent().
  std::span<const std::uint64_t> words_in_use() const {
    return {words_.data() + std::min(low_, high_), words_.data() + high_};
  }
  int lowest_word_exponent() const { return high_ == 0 ? 0 : 64 * (low_ - fraction_words); }

  // The number must be a sum of values raised to `power`, which is 1 or 2.
  static FixedPoint read(BlobReader& reader, int power);
  void write(BlobWriter& writer) const;

 private:
  static constexpr int fraction_words = 34;
  static constexpr int word_count = 72;

  std::uint64_t& word(int index) { return words_[static_cast<std::size_t>(index)]; }
  std::uint64_t word(int index) const { return words_[static_cast<std::size_t>(index)]; }
  template <bool subtracts>
  void apply(const std::uint64_t* words, int first, int end);
  template <bool subtracts>
  void apply(Uint128 value, int exponent);

  std::array<std::uint64_t, word_count> words_{};
  // The first non-zero word, and one past the last. For zero, `low_` is above `high_`.
  int low_ = word_count;
  int high_ = 0;
};

}  // namespace latdb::stats

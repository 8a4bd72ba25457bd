#include "ext/stats/numbers/fixed_point.hpp"

#include <algorithm>
#include <cmath>

#include "ext/stats/blob.hpp"

namespace latdb::stats {
namespace {

Leading normalised(Leading number) {
  if (number.bits == 0) return {};
  const int shift = high_word(number.bits) != 0 ? std::countl_zero(high_word(number.bits))
                                                : 64 + std::countl_zero(low_word(number.bits));
  return {number.bits << shift, number.exponent - shift};
}

}  // namespace

Leading Leading::divided_by(std::uint64_t divisor) const {
  const Leading dividend = normalised(*this);
  const Uint128 quotient = dividend.bits / divisor;
  return {quotient | (quotient * divisor != dividend.bits ? 1 : 0), dividend.exponent};
}

double Leading::to_double() const { return std::ldexp(static_cast<double>(bits), exponent); }

double Leading::square_root() const {
  const double even = static_cast<double>(bits) * ((exponent & 1) != 0 ? 2 : 1);
  return std::ldexp(std::sqrt(even), exponent >> 1);
}

// Adds or subtracts `words`, which belong at the indexes from `first` up to `end`.
template <bool subtracts>
void FixedPoint::apply(const std::uint64_t* words, int first, int end) {
  if (first >= end) return;
  std::uint64_t carry = 0;
  int index = first;
  for (; index < word_count && (index < end || carry != 0); ++index) {
    const Uint128 change = Uint128{index < end ? words[index - first] : 0} + carry;
    const Uint128 result = subtracts ? word(index) - change : word(index) + change;
    word(index) = low_word(result);
    carry = high_word(result) & 1;
  }
  low_ = std::min(low_, first);
  high_ = std::max(high_, index);
  while (high_ > low_ && word(high_ - 1) == 0) --high_;
  while (low_ < high_ && word(low_) == 0) ++low_;
  if (low_ == high_) {
    low_ = word_count;
    high_ = 0;
  }
}

template <bool subtracts>
void FixedPoint::apply(Uint128 value, int exponent) {
  if (value == 0) return;
  const int bit = exponent + 64 * fraction_words;
  const int shift = bit % 64;
  const std::array<std::uint64_t, 3> words{low_word(value << shift), high_word(value << shift),
                                           high_word(Uint128{high_word(value)} << shift)};
  apply<subtracts>(words.data(), bit / 64, bit / 64 + 3);
}

void FixedPoint::add(Uint128 value, int exponent) { apply<false>(value, exponent); }

void FixedPoint::subtract(Uint128 value, int exponent) { apply<true>(value, exponent); }

void FixedPoint::add(const FixedPoint& other) {
  apply<false>(other.words_.data() + other.low_, other.low_, other.high_);
}

void FixedPoint::subtract(const FixedPoint& other) {
  apply<true>(other.words_.data() + other.low_, other.low_, other.high_);
}

FixedPoint FixedPoint::times(std::uint64_t factor) const {
  FixedPoint product;
  for (int i = low_; i < high_; ++i) {
    product.add(Uint128{word(i)} * factor, 64 * (i - fraction_words));
  }
  return product;
}

FixedPoint FixedPoint::squared() const {
  FixedPoint square;
  for (int i = low_; i < high_; ++i) {
    for (int j = i; j < high_; ++j) {
      square.add(Uint128{word(i)} * word(j), 64 * (i + j - 2 * fraction_words) + (i == j ? 0 : 1));
    }
  }
  return square;
}

bool FixedPoint::is_less_than(const FixedPoint& other) const {
  if (high_ != other.high_) return high_ < other.high_;
  for (int i = high_ - 1; i >= std::min(low_, other.low_); --i) {
    if (word(i) != other.word(i)) return word(i) < other.word(i);
  }
  return false;
}

Leading FixedPoint::leading() const {
  if (high_ == 0) return {};
  const auto from_top = [&](int depth) { return high_ >= depth ? word(high_ - depth) : 0; };
  const int shift = std::countl_zero(from_top(1));
  const Uint128 third = Uint128{from_top(3)} << shift;
  const bool dropped = low_word(third) != 0 || low_ < high_ - 3;
  const Uint128 top = (Uint128{from_top(1)} << 64 | from_top(2)) << shift;
  return {top | high_word(third) | (dropped ? 1 : 0), 64 * (high_ - 2 - fraction_words) - shift};
}

FixedPoint FixedPoint::read(BlobReader& reader, int power) {
  FixedPoint number;
  const auto size = static_cast<int>(reader.varint(word_count));
  if (size == 0) return number;
  const int reach = fraction_words / 2 * power;
  const std::int64_t first = reader.signed_varint();
  reader.require(first >= -reach && first <= reach - size);
  number.low_ = static_cast<int>(first) + fraction_words;
  number.high_ = number.low_ + size;
  for (int i = number.low_; i < number.high_; ++i) number.word(i) = reader.word();
  reader.require(number.word(number.low_) != 0 && number.word(number.high_ - 1) != 0);
  return number;
}

void FixedPoint::write(BlobWriter& writer) const {
  writer.varint(high_ == 0 ? 0 : static_cast<std::uint64_t>(high_ - low_));
  if (high_ == 0) return;
  writer.signed_varint(low_ - fraction_words);
  for (int i = low_; i < high_; ++i) writer.word(word(i));
}

}  // namespace latdb::stats

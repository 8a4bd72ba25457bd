#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "ext/stats/numbers/decimal.hpp"
#include "ext/stats/numbers/value_list.hpp"

namespace latdb::stats {

// The p of a percentile, from 0 to 1.
class Fraction {
 public:
  explicit Fraction(double p) : p_(p), decimal_(Decimal::shortest(p)) {}

  double value() const { return p_; }

  // max(1, ceil(p * n)), for n of at least 1. A p of up to 15 digits counts as the decimal that was
  // typed. A longer one was computed, like 2.0 / 3, and hits a whole rank within its rounding.
  std::uint64_t nearest_rank(std::uint64_t n) const;

 private:
  double p_;
  Decimal decimal_;
};

// How many of the ascending `fractions` a plot of `n` values needs: up to the first, from the
// median on, that is their maximum.
inline std::size_t points_to_maximum(std::span<const double> fractions, std::uint64_t n) {
  std::size_t points = 0;
  while (n > 0 && points < fractions.size()) {
    const double p = fractions[points++];
    if (p >= 0.5 && Fraction(p).nearest_rank(n) == n) break;
  }
  return points;
}

// These take any non-empty `values` with count() and at_rank(), such as a Pool.
template <class Values>
Number nearest_percentile(Values& values, const Fraction& p) {
  return values.at_rank(p.nearest_rank(values.count()));
}

// Interpolates at (n - 1) * p. A real, unless it is one of the values and a wide integer.
template <class Values>
Number linear_percentile(Values& values, const Fraction& p) {
  const std::uint64_t last = values.count() - 1;
  const double place = static_cast<double>(last) * p.value();
  const double floor = std::floor(place);
  const std::uint64_t index = std::min(static_cast<std::uint64_t>(floor), last);
  const Number below = values.at_rank(index + 1);
  const Number above = place == floor ? below : values.at_rank(index + 2);
  if (!(below < above)) return is_wide(below) ? below : Number::real(below.as_real());
  // Other forms of this sum round differently from the column log's summary.
  const double blend = below.as_real() * (floor + 1 - place) + above.as_real() * (place - floor);
  return Number::real(std::clamp(blend, below.as_real(), above.as_real()));
}

}  // namespace latdb::stats

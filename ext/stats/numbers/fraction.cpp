#include "ext/stats/numbers/fraction.hpp"

#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {

std::uint64_t Fraction::nearest_rank(std::uint64_t n) const {
  constexpr std::int64_t least_of_12_digits = 100'000'000'000;
  constexpr std::int64_t least_of_16_digits = 1'000'000'000'000'000;
  constexpr int max_places = 38;  // 10^38 fits 128 bits and exceeds any product below.
  if (decimal_.digits == 0 || -decimal_.exponent > max_places) return 1;

  Uint128 denominator = 1;
  for (int i = decimal_.exponent; i < 0; ++i) denominator *= 10;
  const Uint128 product = Uint128{magnitude(decimal_.digits)} * n;
  const std::uint64_t whole = low_word(product / denominator);
  if (whole == 0) return 1;
  if (whole * denominator == product) return whole;

  const double excess = p_ - static_cast<double>(whole) / static_cast<double>(n);
  if (decimal_.digits >= least_of_16_digits) {
    const double ulp = std::nextafter(p_, 2.0) - p_;
    return excess <= 2 * ulp ? whole : whole + 1;
  }
  // About one quotient in ten prints with 15 digits or fewer by chance.
  return decimal_.digits >= least_of_12_digits && excess == 0 ? whole : whole + 1;
}

}  // namespace latdb::stats

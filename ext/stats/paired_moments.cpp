#include "ext/stats/paired_moments.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace latdb::stats {

using WideInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                  boost::multiprecision::et_off>;

// digits * 2^exponent, of any length. An intercept multiplies three sums, which FixedPoint cannot.
struct WideNumber {
  static WideNumber of(const FixedPoint& number) {
    WideNumber wide{0, number.lowest_word_exponent()};
    const std::span<const std::uint64_t> words = number.words_in_use();
    if (!words.empty())
      import_bits(wide.digits, words.begin(), words.end(), 64, /*msv_first=*/false);
    return wide;
  }

  WideNumber operator*(const WideNumber& other) const {
    return {digits * other.digits, exponent + other.exponent};
  }
  WideNumber operator-(const WideNumber& other) const {
    const int least = std::min(exponent, other.exponent);
    const auto scaled = [&](const WideNumber& each) {
      return each.digits * (WideInteger(1) << (each.exponent - least));
    };
    return {scaled(*this) - scaled(other), least};
  }

  WideInteger digits;
  int exponent = 0;
};

namespace {

// The size of the quotient. `below` is positive.
Leading leading_quotient(const WideNumber& above, const WideNumber& below) {
  if (above.digits == 0) return {};
  const WideInteger size = abs(above.digits);
  const int shift = 100 + static_cast<int>(msb(below.digits)) - static_cast<int>(msb(size));
  WideInteger quotient;
  WideInteger rest;
  divide_qr(size << std::max(shift, 0), below.digits << std::max(-shift, 0), quotient, rest);
  const Uint128 bits = Uint128{static_cast<std::uint64_t>(quotient >> 64)} << 64 |
                       static_cast<std::uint64_t>(quotient & UINT64_MAX);
  return {bits | (rest != 0 ? 1 : 0), above.exponent - below.exponent - shift};
}

std::optional<double> rounded_quotient(const WideNumber& above, const WideNumber& below) {
  if (below.digits <= 0) return std::nullopt;
  const double size = leading_quotient(above, below).to_double();
  return above.digits < 0 ? -size : size;
}

}  // namespace

struct PairedMoments::Totals {
  explicit Totals(const PairedMoments& sums)
      : n{sums.count_},
        y(net(sums.y_)),
        x(net(sums.x_)),
        x_spread(n * net(sums.xx_) - x * x),
        y_spread(n * net(sums.yy_) - y * y),
        joint_spread(n * net(sums.xy_) - x * y) {}

  static WideNumber net(const Sum& sum) {
    return WideNumber::of(sum.gains) - WideNumber::of(sum.losses);
  }

  WideNumber n, y, x;
  // The population's variances and covariance, each times n squared.
  WideNumber x_spread, y_spread, joint_spread;
};

void PairedMoments::add_to_sums(Number y, Number x, bool is_negated) {
  const auto add_product = [&](Sum& sum, Moments::Term a, Moments::Term b) {
    const bool is_loss = (a.unit.is_negative() != b.unit.is_negative()) != is_negated;
    (is_loss ? sum.losses : sum.gains)
        .add(Uint128{a.digits} * b.digits, a.unit.exponent() + b.unit.exponent());
  };
  const Moments::Term one(Number::integer(1));
  const Moments::Term of_y(y);
  const Moments::Term of_x(x);
  count_ = is_negated ? count_ - 1 : count_ + 1;
  add_product(y_, of_y, one);
  add_product(x_, of_x, one);
  add_product(yy_, of_y, of_y);
  add_product(xx_, of_x, of_x);
  add_product(xy_, of_x, of_y);
}

std::optional<double> PairedMoments::population_covariance() const {
  const Totals all(*this);
  return rounded_quotient(all.joint_spread, all.n * all.n);
}

std::optional<double> PairedMoments::sample_covariance() const {
  const Totals all(*this);
  return rounded_quotient(all.joint_spread, all.n * all.n - all.n);
}

std::optional<double> PairedMoments::slope() const {
  const Totals all(*this);
  return rounded_quotient(all.joint_spread, all.x_spread);
}

std::optional<double> PairedMoments::intercept() const {
  const Totals all(*this);
  return rounded_quotient(all.y * all.x_spread - all.x * all.joint_spread, all.n * all.x_spread);
}

std::optional<double> PairedMoments::correlation() const {
  const Totals all(*this);
  const WideNumber spreads = all.x_spread * all.y_spread;
  if (spreads.digits == 0) return std::nullopt;
  const double size = leading_quotient(all.joint_spread * all.joint_spread, spreads).square_root();
  return all.joint_spread.digits < 0 ? -size : size;
}

std::optional<double> PairedMoments::explained_share() const {
  const Totals all(*this);
  if (all.x_spread.digits != 0 && all.y_spread.digits == 0) return 1;
  return rounded_quotient(all.joint_spread * all.joint_spread, all.x_spread * all.y_spread);
}

}  // namespace latdb::stats

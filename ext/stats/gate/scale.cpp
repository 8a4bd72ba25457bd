#include "ext/stats/gate/scale.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace latdb::stats {

double without_rounding_error(double value) {
  std::array<char, 32> text{};
  char* const first = text.data();
  constexpr int digits = 13;
  std::from_chars(
      first,
      std::to_chars(first, first + text.size(), value, std::chars_format::general, digits).ptr,
      value);
  return value;
}

bool exceeds(double value, double bound) {
  return value > bound * (1 + std::copysign(1e-9, bound));
}

double Scale::scaled(double value) const {
  return metric.sign() * (is_logarithmic ? std::log(std::max(value, 0.0)) : value);
}

double Scale::unscaled(double scaled_value) const {
  const double value = metric.sign() * scaled_value;
  return is_logarithmic ? std::exp(value) : value;
}

double Scale::percent(double shift) const {
  if (shift == 0) return 0;
  shift *= metric.sign();
  if (std::isinf(shift)) return shift;
  if (is_logarithmic) return std::expm1(shift) * 100;
  return base == 0 ? std::numeric_limits<double>::quiet_NaN() : shift * 100 / std::abs(base);
}

double Scale::allowed_shift(Budget budget) const {
  const bool is_percent = budget.kind == Budget::Kind::percent;
  const double amount = is_percent ? budget.amount : budget.amount_in(metric);
  if (!is_logarithmic) return is_percent ? std::abs(base) * amount / 100 : amount;
  const double share = amount / (is_percent ? 100 : std::abs(base));
  return metric.prefers_higher() ? -std::log1p(-std::min(share, 1.0)) : std::log1p(share);
}

void Scale::describe(Interval shift, Change& change) const {
  change.base.value = without_rounding_error(base);
  change.head.value = without_rounding_error(unscaled(scaled(base) + shift.estimate));
  change.delta_pct = percent(shift.estimate);
  if (metric.prefers_higher()) std::swap(shift.low, shift.high);
  change.low_pct = percent(shift.low);
  change.high_pct = percent(shift.high);
}

void Scale::describe_to(double head, Interval shift, Change& change) const {
  const double estimate = scaled(head) - scaled(base);
  describe({estimate, std::min(shift.low, estimate), std::max(shift.high, estimate)}, change);
  change.base.value = base;
  change.head.value = head;
}

std::string count_text(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string rough_count_text(double count) {
  const double unit = std::pow(10.0, std::max(0.0, std::floor(std::log10(count)) - 1));
  return count_text(static_cast<std::uint64_t>(std::min(std::ceil(count / unit) * unit, 1e18)));
}

std::string coarse_clock_note(double tick) {
  return "needs a finer clock: one tick, " + duration_text(tick) + ", is over budget";
}

std::string broken_limit_text(Budget limit, const Metric& metric) {
  return (metric.prefers_higher() ? "under the limit of " : "over the limit of ") + limit.text();
}

std::string broken_limit_note(Budget limit, const Scale& scale) {
  const bool was_broken = scale.scaled(scale.base) > scale.scaled(limit.amount_in(scale.metric));
  return broken_limit_text(limit, scale.metric) + (was_broken ? ", as base was" : "");
}

std::string near_budget_note(const std::string& stat) {
  return stat + " is too near its budget for this much noise";
}

}  // namespace latdb::stats

#include "ext/stats/gate/scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace latdb::stats {

bool exceeds(double value, double bound) {
  return value > bound * (1 + std::copysign(1e-9, bound));
}

double Scale::scaled(double time) const {
  return is_logarithmic ? std::log(std::max(time, 0.0)) : time;
}

double Scale::unscaled(double value) const { return is_logarithmic ? std::exp(value) : value; }

double Scale::percent(double shift) const {
  if (shift == 0 || std::isinf(shift)) return shift;
  if (is_logarithmic) return std::expm1(shift) * 100;
  return base == 0 ? std::numeric_limits<double>::quiet_NaN() : shift * 100 / std::abs(base);
}

double Scale::allowed_shift(Budget budget) const {
  const bool is_percent = budget.kind == Budget::Kind::percent;
  if (is_logarithmic) return std::log1p(budget.amount / (is_percent ? 100 : std::abs(base)));
  return is_percent ? std::abs(base) * budget.amount / 100 : budget.amount;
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

std::string over_limit_note(Budget limit, double base) {
  return "over the limit of " + limit.text() + (base > limit.amount ? ", as base was" : "");
}

std::string near_budget_note(const std::string& stat) {
  return stat + " is too near its budget for this much noise";
}

}  // namespace latdb::stats

#include "ext/stats/gate/peaks.hpp"

#include <algorithm>
#include <cmath>

namespace latdb::stats {
namespace {

double lower_middle(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// With fewer samples a p99 is only the maximum.
bool has_a_tail(const WindowTail& window) { return window.n >= 100 && window.p95 > 0; }

}  // namespace

std::vector<double> stand_out_ratios(std::span<const WindowTail> windows) {
  constexpr double least_ratio = 1.25;
  constexpr double deviations = 4;
  constexpr double sigma_by_mad = 1.4826;
  // Of log-normal times: the standard error of ln p99, times the root of n, over ln(p99 / p95).
  constexpr double error_by_tail_width = 5.5;

  std::vector<double> ratios(windows.size());
  std::vector<double> levels;
  std::vector<double> widths;
  for (const WindowTail& window : windows) {
    if (!has_a_tail(window)) continue;
    levels.push_back(std::log(window.p99));
    widths.push_back(std::log(window.p99 / window.p95));
  }
  if (levels.size() < 3) return ratios;
  const double usual = lower_middle(levels);
  for (double& level : levels) level = std::abs(level - usual);
  const double scatter = sigma_by_mad * lower_middle(levels);
  const double width = lower_middle(widths);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (!has_a_tail(windows[i])) continue;
    const double error = error_by_tail_width * width / std::sqrt(static_cast<double>(windows[i].n));
    const double excess = std::log(windows[i].p99) - usual;
    if (excess > std::max(std::log(least_ratio), deviations * std::max(scatter, error)))
      ratios[i] = std::exp(excess);
  }
  return ratios;
}

}  // namespace latdb::stats

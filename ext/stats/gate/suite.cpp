#include "ext/stats/gate/suite.hpp"

#include <algorithm>
#include <cmath>

namespace latdb::stats {
namespace {

// Of positive values in ascending order.
double median_in_logarithms(std::span<const double> values) {
  if (values.empty()) return 0;
  const double low = values[(values.size() - 1) / 2];
  return low * std::sqrt(values[values.size() / 2] / low);
}

}  // namespace

double usual_level(std::span<const double> times) {
  constexpr std::size_t most_runs = 32;
  std::vector<double> latest;
  for (auto time = times.rbegin(); time != times.rend() && latest.size() < most_runs; ++time) {
    if (*time > 0) latest.push_back(*time);
  }
  std::ranges::sort(latest);
  return median_in_logarithms(latest);
}

SuiteMiddle SuiteMiddle::of(std::vector<double> all) {
  SuiteMiddle middle;
  if (all.size() < 2) return middle;
  std::ranges::sort(all);
  const std::ptrdiff_t outer = std::ssize(all) / 2 - 1;
  std::copy(all.begin() + outer, all.end() - outer, middle.ratios.begin());
  return middle;
}

double SuiteMiddle::level(double own) const {
  std::array<double, 3> copy = ratios;
  std::span<double> kept(copy.begin(), std::ranges::find(copy, 0.0));
  if (own > 0 && !kept.empty()) {
    // Leaving out a ratio beyond the middle has the same effect as leaving out the nearest in it.
    const double nearest = std::min(std::max(own, kept.front()), kept.back());
    const auto left_out =
        std::ranges::min_element(kept, {}, [&](double ratio) { return std::abs(ratio - nearest); });
    std::rotate(left_out, left_out + 1, kept.end());
    kept = kept.first(kept.size() - 1);
  }
  return median_in_logarithms(kept);
}

}  // namespace latdb::stats

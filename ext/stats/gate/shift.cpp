#include "ext/stats/gate/shift.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/quantile_interval.hpp"

namespace latdb::stats {
namespace {

double group_size(std::span<const double> values) { return static_cast<double>(values.size()); }

Interval student_interval(double estimate, double variance, double degrees, double alpha) {
  const double reach =
      variance > 0 ? student_critical(alpha / 2, degrees) * std::sqrt(variance) : 0;
  return {estimate, estimate - reach, estimate + reach};
}

// The `rank`-th smallest difference, by bisection, so that the differences are never listed.
double ranked_difference(std::span<const double> base, std::span<const double> head,
                         std::uint64_t rank) {
  double least = head.front() - base.back();
  double most = head.back() - base.front();
  while (least < most) {
    const double middle = std::min(std::midpoint(least, most), std::nextafter(most, least));
    std::uint64_t at_or_below = 0;
    double nearest_below = least;
    double nearest_above = most;
    std::size_t split = 0;
    for (const double from : base) {
      while (split < head.size() && head[split] - from <= middle) ++split;
      at_or_below += split;
      if (split > 0) nearest_below = std::max(nearest_below, head[split - 1] - from);
      if (split < head.size()) nearest_above = std::min(nearest_above, head[split] - from);
    }
    if (at_or_below >= rank) {
      most = nearest_below;
    } else {
      least = nearest_above;
    }
  }
  return least;
}

// Yuen's standard error for a mean of `kept` differences. In `capped`, the others are drawn in to
// the nearest that was kept.
PairShift with_error(PairShift shift, std::span<const double> capped, double kept) {
  const double squares = sample_variance(capped) * (group_size(capped) - 1);
  shift.error = kept > 1 ? std::sqrt(squares / (kept * (kept - 1))) : 0;
  shift.degrees = kept - 1;
  return shift;
}

}  // namespace

std::vector<double> in_order(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

double sorted_median(std::span<const double> values) {
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double mean_of(std::span<const double> values) {
  double excess = 0;
  for (const double value : values) excess += value - values.front();
  return values.front() + excess / group_size(values);
}

double sample_variance(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return values.size() > 1 ? squares / (group_size(values) - 1) : 0;
}

bool ranks_suffice(std::size_t base_size, std::size_t head_size, double alpha) {
  return mann_whitney_critical(alpha / 2, base_size, head_size) > 0;
}

Interval hodges_lehmann(std::span<const double> base, std::span<const double> head, double alpha) {
  const std::uint64_t pairs = base.size() * head.size();
  const std::uint64_t rank = mann_whitney_critical(alpha / 2, base.size(), head.size());
  const auto at = [&](std::uint64_t place) { return ranked_difference(base, head, place); };
  return {std::midpoint(at((pairs + 1) / 2), at(pairs / 2 + 1)), at(rank), at(pairs + 1 - rank)};
}

Interval welch(std::span<const double> base, std::span<const double> head, double alpha) {
  const double estimate = mean_of(head) - mean_of(base);
  if (base.size() == 1 || head.size() == 1) {
    const std::span<const double> several = base.size() == 1 ? head : base;
    const double size = group_size(several);
    return student_interval(estimate, sample_variance(several) * (1 + 1 / size), size - 1, alpha);
  }
  const double of_base = sample_variance(base) / group_size(base);
  const double variance = of_base + sample_variance(head) / group_size(head);
  const double share = variance > 0 ? of_base / variance : 0;
  const double degrees = 1 / (share * share / (group_size(base) - 1) +
                              (1 - share) * (1 - share) / (group_size(head) - 1));
  return student_interval(estimate, variance, degrees, alpha);
}

Interval median_interval(std::span<const double> values, double median, double alpha) {
  if (const RankInterval ranks = quantile_ranks(values.size(), Fraction(0.5), alpha);
      ranks.low && ranks.high) {
    return {median, values[*ranks.low - 1], values[*ranks.high - 1]};
  }
  const double size = group_size(values);
  const Interval around =
      student_interval(mean_of(values), sample_variance(values) / size, size - 1, alpha);
  return {median, std::min(around.low, median), std::max(around.high, median)};
}

Interval difference(Interval base, Interval head) {
  const double estimate = head.estimate - base.estimate;
  return {estimate, estimate - std::hypot(head.estimate - head.low, base.high - base.estimate),
          estimate + std::hypot(head.high - head.estimate, base.estimate - base.low)};
}

PairShift faster_half_shift(std::span<const double> base, std::span<const double> head) {
  const auto smaller_half = [](std::span<const double> values) {
    std::vector<double> half = in_order(values);
    half.resize((values.size() + 1) / 2);
    return half;
  };
  const std::vector<double> of_base = smaller_half(base);
  const std::vector<double> of_head = smaller_half(head);
  std::vector<double> capped(base.size());
  for (std::size_t i = 0; i < capped.size(); ++i) {
    capped[i] = std::min(head[i], of_head.back()) - std::min(base[i], of_base.back());
  }
  return with_error({mean_of(of_base), mean_of(of_head)}, capped, group_size(of_base));
}

PairShift difference_shift(std::span<const double> base, std::span<const double> head,
                           std::size_t trimmed) {
  std::vector<double> differences(base.size());
  std::ranges::transform(head, base, differences.begin(), std::minus());
  std::ranges::sort(differences);
  const auto middle = std::span(differences).subspan(trimmed, differences.size() - 2 * trimmed);
  for (double& each : differences) each = std::clamp(each, middle.front(), middle.back());
  const double from = median_of(base);
  return with_error({from, from + mean_of(middle)}, differences, group_size(middle));
}

}  // namespace latdb::stats

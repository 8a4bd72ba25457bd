// Confidence intervals for how far one group of values lies above another. Each misses the true
// shift with a probability of `alpha`.
#pragma once

#include <span>
#include <vector>

namespace latdb::stats {

// An end that is unbounded is infinite.
struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

std::vector<double> in_order(std::span<const double> values);
// Of values in ascending order.
double sorted_median(std::span<const double> values);
inline double median_of(std::span<const double> values) { return sorted_median(in_order(values)); }
// Exact if the values are all the same.
double mean_of(std::span<const double> values);
// 0 for one value.
double sample_variance(std::span<const double> values);

// Whether groups of these sizes have enough arrangements for hodges_lehmann().
bool ranks_suffice(std::size_t base_size, std::size_t head_size, double alpha);
// The median of all head-minus-base differences. Both groups are in ascending order.
Interval hodges_lehmann(std::span<const double> base, std::span<const double> head, double alpha);
// The difference of the means. If one group is a single value, it is taken to be as noisy as the
// other, which makes this a prediction interval.
Interval welch(std::span<const double> base, std::span<const double> head, double alpha);
// For the `median` of two or more values in ascending order: between two of them if they are
// enough, else Student's interval for their mean, stretched to hold it.
Interval median_interval(std::span<const double> values, double median, double alpha);
// The difference of two independent estimates, from their own intervals (MOVER).
Interval difference(Interval base, Interval head);

// The typical values of two sides whose executions come in pairs.
struct PairShift {
  double base = 0;
  double head = 0;
  double error = 0;    // The standard error of the estimate,
  double degrees = 0;  // and its degrees of freedom. Both are 0 if the pairs are too few.

  double estimate() const { return head - base; }
};

// In these, each of `head` belongs to the value of `base` in the same place.
// The means of each side's smaller half, which a busy machine disturbs least.
PairShift faster_half_shift(std::span<const double> base, std::span<const double> head);
// The median of base, and that moved by the mean difference. The `trimmed` smallest differences are
// left out, and as many of the largest.
PairShift difference_shift(std::span<const double> base, std::span<const double> head,
                           std::size_t trimmed);

}  // namespace latdb::stats

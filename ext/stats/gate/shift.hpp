// Confidence intervals for how far one group of values lies above another. Each misses the true
// shift with a probability of `alpha`.
#pragma once

#include <span>

namespace latdb::stats {

// An end that is unbounded is infinite.
struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

// Of values in ascending order.
double sorted_median(std::span<const double> values);
// 0 for one value.
double sample_variance(std::span<const double> values);

// Whether groups of these sizes have enough arrangements for hodges_lehmann().
bool ranks_suffice(std::size_t base_size, std::size_t head_size, double alpha);
// The median of all head-minus-base differences. Both groups are in ascending order.
Interval hodges_lehmann(std::span<const double> base, std::span<const double> head, double alpha);
// The difference of the means. If one group is a single value, it is taken to be as noisy as the
// other, which makes this a prediction interval.
Interval welch(std::span<const double> base, std::span<const double> head, double alpha);
// Student's interval for the mean of two or more values.
Interval mean_interval(std::span<const double> values, double alpha);
// The difference of two independent estimates, from their own intervals (MOVER).
Interval difference(Interval base, Interval head);

}  // namespace latdb::stats

// The arguments that the functions of the gate and of histories share.
#pragma once

#include "ext/functions/function.hpp"
#include "ext/stats/gate/budget.hpp"

namespace latdb::ext {

// A time, unless it is given.
inline stats::Metric metric_argument(const Arguments& arguments, int index) {
  const auto metric =
      arguments.has(index) ? stats::Metric::parse(arguments.text(index)) : stats::Metric();
  if (!metric) arguments.reject(index, "such as 'time', 'count', 'KiB', 'rate' or 'number:higher'");
  return *metric;
}

// The default for the percentile `p`, unless it is given.
inline stats::Budget budget_argument(const Arguments& arguments, int index, double p,
                                     const stats::Metric& metric) {
  const auto budget = arguments.size() > index ? stats::Budget::parse(arguments.text(index))
                                               : stats::Budget::default_for(p, metric);
  if (!budget || !budget->suits(metric)) {
    arguments.reject(index, metric.is_time() ? "such as '10%', '+5ms' or '250ms'"
                                             : "such as '10%', '+5' or '250'");
  }
  return *budget;
}

}  // namespace latdb::ext

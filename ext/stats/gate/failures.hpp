// What failed samples mean for a verdict.
#pragma once

#include "ext/stats/gate/change.hpp"

namespace latdb::stats {

// A percentile held to a limit, with every failed sample counted as beyond it.
struct LimitTally {
  std::uint64_t total = 0;
  std::uint64_t beyond = 0;
  bool is_broken = false;

  // `succeeded` has the values of the samples that did not fail.
  static LimitTally of(Pool& succeeded, std::uint64_t n_failed, double p, Budget limit,
                       const Metric& metric);
};

// Overrules the verdict on the values alone, where head's failures call for that.
void weigh_failures(Change& change, const std::optional<Evidence>& base, const Evidence& head,
                    const Rules& rules);

}  // namespace latdb::stats

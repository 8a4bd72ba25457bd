// One look at the rounds of a race so far: what they prove about one statistic.
#pragma once

#include <span>
#include <string>

#include "ext/stats/gate/change.hpp"

namespace latdb::stats {

struct LookRules {
  std::string stat;  // As notes name it.
  Budget budget;
  Budget gain;       // What counts as an improvement. Not a limit.
  double tick = 0;   // A change has to exceed it.
  double alpha = 0;  // The chance of error that is this comparison's share, over all its looks.
  double looks = 1;  // How many the race planned.
  Metric metric{};
  bool are_duets = false;  // Each pair met the same machine, so its difference is the evidence.
};

// `base` and `head` hold the statistic, round by round. Of its sides the result has only the
// values. Its verdict is inconclusive or too_few_samples if nothing is decided.
Change look_at(std::span<const double> base, std::span<const double> head, const LookRules& rules);

}  // namespace latdb::stats

// The figures of a series that are about its traffic rather than its times, and their budgets.
#pragma once

#include <vector>

#include "ext/stats/gate/change.hpp"

namespace latdb::stats {

// As budgets name them. The first is a share in percent, and the others are so many a second.
constexpr std::string_view met_name = "met";
constexpr std::string_view per_s_name = "per_s";
constexpr std::string_view goodput_name = "goodput_per_s";
constexpr std::string_view tokens_name = "output_tokens_per_s";
inline constexpr std::array rate_names{met_name, per_s_name, goodput_name, tokens_name};

constexpr bool is_rate(std::string_view stat) {
  return stat == met_name || stat == per_s_name || stat == goodput_name || stat == tokens_name;
}

// Whether the budget is the least that the rate may be. Otherwise it is how far that may fall.
inline bool is_floor(std::string_view stat, const Budget& budget) {
  return stat == met_name || budget.is_limit();
}

// A rate in one run.
struct CountedRate {
  double value = 0;
  double requests = 0;                 // How many it was worked out from.
  std::vector<double> by_execution{};  // Its value in each.
};

// Holds head to `floor` by the figure that was seen. Base may be missing.
Change judge_floor(const std::optional<CountedRate>& base, const CountedRate& head, double floor);
// Holds head to a fall of `most_pct`. With under three executions a side, head's share of both
// runs' requests is taken as binomial, and its exact 95% interval gives that of the ratio.
Change judge_fall(const CountedRate& base, const CountedRate& head, double most_pct,
                  std::optional<double> noise_pct);

}  // namespace latdb::stats

// Alerts against the level that a series' history has been accepted at. docs/trends.md explains the
// method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "ext/stats/gate/budget.hpp"

namespace latdb::stats {

// Fewer runs measure their own noise too poorly to keep false alerts under 5%.
constexpr std::size_t shortest_history = 20;

struct HistoryRun {
  double value = 0;
  double others = 0;  // The median of the other series' values over their usual ones; 0 for none.
  bool is_accepted = false;
};

struct HistoryCheck {
  double level = 0;  // The accepted one.
  // What two runs must pass to raise an alert, or during one, what a run must be within to end it.
  double limit = 0;
  std::optional<std::size_t> since{};  // During an alert, the index of the first run at its level.
  bool is_with_suite = false;          // The other series are as much worse.
};

// For each of the `runs`, which are in time order: what it and those before it say. Nothing where
// they are too few. `budget` suits the metric.
std::vector<std::optional<HistoryCheck>> check_history(std::span<const HistoryRun> runs,
                                                       Budget budget, const Metric& metric = {});

}  // namespace latdb::stats

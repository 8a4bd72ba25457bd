// Alerts against a series' own history. docs/trends.md explains the method.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "ext/stats/gate/budget.hpp"

namespace latdb::stats {

// The latest two runs are judged against the rest.
constexpr std::size_t shortest_history = 5 + 2;
constexpr std::size_t longest_history = 30 + 2;

struct HistoryRun {
  double time = 0;
  // Medians of time over usual time in this run: of the other series, and of all. 0 if it has no
  // other series.
  double others = 0;
  double suite = 0;
};

// Of the latest run.
struct HistoryCheck {
  double level = 0;  // What it would take if nothing had changed.
  double limit = 0;
  std::size_t runs_over = 0;  // For an alert, how many of the latest are at the new level; else 0.
  bool is_by_suite = false;   // The alert comes from the suite's own level.
};

// `runs` are in time order, and at most `longest_history`. Nothing if they are too few.
std::optional<HistoryCheck> check_history(std::span<const HistoryRun> runs, Budget budget);

}  // namespace latdb::stats

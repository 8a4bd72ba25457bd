#pragma once

// Which statistics of which metrics one command judges, and by what budgets.

#include "src/query/groups.hpp"
#include "src/store/budgets.hpp"

namespace latdb {

struct GateRules {
  // A metric that nobody asked for takes fewer of the budgets that name no metric. Where it is left
  // without one, its row has an empty budget.
  enum class Inherits : std::uint8_t { all, changes, nothing };

  std::vector<StatBudget> budgets{};  // For every series. They beat the stored ones.
  std::vector<double> fractions{};    // If any, these are judged instead of the usual statistics.
  std::optional<double> noise_pct{};
  bool has_base = true;  // Without one, only limits and budgets for failures apply.
  bool is_gate = false;
  Inherits inherits = Inherits::all;  // `changes` are all but the limits.
};

// Whether `typed` is the metric that a budget calls `named`, in whatever unit or spelling.
bool is_same_metric(const std::string& typed, const std::string& named);

// Makes the gate's views follow `rules` for the metrics of `groups`, on this connection only.
// Throws if a budget suits none of the metrics that it is for.
void apply_gate_rules(Database& database, const GateRules& rules, const Groups& groups);

// The stored budgets that match a series of `run`, but whose statistic the gate no longer judges.
// Each is as "p99=25ms for 'dec*'".
std::vector<std::string> budgets_left_out(Database& database, const std::string& run);

}  // namespace latdb

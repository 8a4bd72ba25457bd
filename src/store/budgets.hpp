#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

// A statistic and its budget, each in its one spelling: "p99" and "250ms".
struct StatBudget {
  std::string stat;
  std::string budget;

  // The one spelling of a percentile, or of slow. Nothing if `text` is neither.
  static std::optional<std::string> parse_stat(std::string_view text);
  // Reads "p99=250ms", or several between commas. Throws if `text` is anything else.
  static std::vector<StatBudget> parse(std::string_view text);
};

// Replaces any that `pattern` has for the same statistic.
void store_budget(Database& database, const std::string& pattern, const StatBudget& budget);
// Removes the budget of `pattern` for `stat`, or all of them if that is empty. Returns how many.
std::size_t remove_budgets(Database& database, const std::string& pattern, const std::string& stat);
// Where both have a budget for a pattern and statistic, that of `to` stays.
void copy_budgets(Database& from, Database& to);

// Makes latency_gate, on this connection only, judge `fractions` instead of its usual statistics,
// unless that is empty, and apply `budgets` to every series. Writes nothing to the file.
void override_gate(Database& database, const std::vector<double>& fractions,
                   const std::vector<StatBudget>& budgets);
// The stored budgets that match a series of `run`, but whose statistic the gate no longer judges.
// Each is as "p99=25ms for 'dec*'".
std::vector<std::string> budgets_left_out(Database& database, const std::string& run);

}  // namespace latdb

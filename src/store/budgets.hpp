#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/gate/rates.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// A statistic and its budget, each in its one spelling: "p99" or "ttft:p99", and "250ms".
struct StatBudget {
  std::string stat;
  std::string budget;

  // The one spelling of a statistic. Nothing if `text` is none.
  static std::optional<std::string> parse_stat(std::string_view text);
  // Reads "p99=250ms", or several between commas. Throws if `text` is anything else.
  static std::vector<StatBudget> parse(std::string_view text);
  // Adds those of `text`. Throws if a statistic would have two, of which only one could hold.
  static void add(std::vector<StatBudget>& budgets, std::string_view text);

  // The two parts of `stat`. The metric is empty if the budget is for any that it suits.
  std::string metric() const;
  std::string figure() const { return stat.substr(stat.find(':') + 1); }
  stats::Budget parsed() const { return stats::Budget::parse(budget).value_or(stats::Budget()); }
  // Whether one run can be held to it.
  bool needs_no_base() const {
    return parsed().is_limit() || stat == stats::failed_name || stat == stats::met_name;
  }
  bool is_for_rate() const { return stats::is_rate(stat); }
  std::string text() const { return stat + '=' + budget; }
};

// Replaces any that `pattern` has for the same statistic. Throws if the budget is a count or a
// size, and does not say of what.
void store_budget(Database& database, const std::string& pattern, const StatBudget& budget);
// Removes the budget of `pattern` for `stat`, or all of them if that is empty. Returns how many.
std::size_t remove_budgets(Database& database, const std::string& pattern, const std::string& stat);
// Where both have a budget for a pattern and statistic, that of `to` stays.
void copy_budgets(Database& from, Database& to);
// Those whose pattern matches a series of `run`, or without a run all.
std::vector<StatBudget> stored_budgets(Database& database,
                                       const std::optional<std::string>& run = {});

}  // namespace latdb

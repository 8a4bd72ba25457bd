#pragma once

// Holding one run to the budgets that need no other: limits in time, and a share of met requests.

#include "src/query/groups.hpp"
#include "src/store/budgets.hpp"

namespace latdb {

struct LimitRequest {
  // Takes the text of --budget. Throws at a budget that needs a base.
  void add(std::string_view text);
  bool is_empty() const { return given.empty() && !least_met_pct; }

  std::vector<StatBudget> given;
  std::optional<double> least_met_pct;
};

class RunLimits {
 public:
  struct Limit {
    double fraction;
    double most_us;
    std::string text;  // "p99=200ms".
  };

  // Of the stored limits, a series has the most particular for each percentile, unless `request`
  // gives one. This hides latdb_budget for the connection.
  RunLimits(Database& database, const std::string& run, const LimitRequest& request);

  // The percentiles that some series has a limit for.
  const std::vector<double>& fractions() const { return fractions_; }
  std::optional<double> least_met_pct() const { return least_met_pct_; }
  // For a row with the columns name, seq_len and labels.
  std::span<const Limit> of(const Row& row) const;

 private:
  std::map<std::array<std::string, 3>, std::vector<Limit>> limits_;
  std::vector<double> fractions_;
  std::optional<double> least_met_pct_;
};

}  // namespace latdb

#include "src/store/budgets.hpp"

#include <map>

#include "ext/stats/gate/budget.hpp"
#include "src/error.hpp"
#include "src/store/file/views.hpp"
#include "src/text.hpp"

namespace latdb {

std::optional<std::string> StatBudget::parse_stat(std::string_view text) {
  if (text == stats::slow_name) return std::string(text);
  const std::optional<double> p = stats::parse_stat(text);
  return p ? std::optional(stats::stat_name(*p)) : std::nullopt;
}

std::vector<StatBudget> StatBudget::parse(std::string_view text) {
  std::vector<StatBudget> budgets;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> parts = split(item, '=');
    const std::optional<std::string> stat = parse_stat(trim(parts.front()));
    const auto budget = stats::Budget::parse(trim(parts.back()));
    if (parts.size() != 2 || !stat || !budget) {
      throw Error(
          "{} is not a budget; write p99=10% or p99=+5ms for how much slower head may be, or "
          "p99=250ms for how long it may take (in ns, us, ms or s)",
          in_quotes(item));
    }
    if (*stat == stats::slow_name && budget->kind != stats::Budget::Kind::percent) {
      throw Error("{} is not a budget: slow is a count, so its budget is in percent",
                  in_quotes(item));
    }
    budgets.push_back({*stat, budget->text()});
  }
  return budgets;
}

void store_budget(Database& database, const std::string& pattern, const StatBudget& budget) {
  database.execute("REPLACE INTO latdb_budget (pattern, stat, budget) VALUES (?1, ?2, ?3)",
                   {pattern, budget.stat, budget.budget});
}

std::size_t remove_budgets(Database& database, const std::string& pattern,
                           const std::string& stat) {
  return database
      .query("DELETE FROM latdb_budget WHERE pattern = ?1 AND ?2 IN (stat, '') RETURNING id",
             {pattern, stat})
      .size();
}

void copy_budgets(Database& from, Database& to) {
  for (const Row& row : from.query("SELECT pattern, stat, budget FROM latdb_budget ORDER BY id")) {
    to.execute("INSERT OR IGNORE INTO latdb_budget (pattern, stat, budget) VALUES (?1, ?2, ?3)",
               {row.values().begin(), row.values().end()});
  }
}

void override_gate(Database& database, const std::vector<double>& fractions,
                   const std::vector<StatBudget>& budgets) {
  if (fractions.empty() && budgets.empty()) return;
  struct Budgets {
    Value forced;
    Value by_default;
  };
  std::map<std::string, Budgets> gated;
  for (const double p : fractions) {
    gated[stats::stat_name(p)].by_default = stats::Budget::default_for(p).text();
  }
  if (fractions.empty()) {
    for (const Row& row : database.query("SELECT * FROM latdb_gate_stat")) {
      gated[row["stat"].text()].by_default = row["default_budget"];
    }
  }
  for (const StatBudget& budget : budgets) gated[budget.stat].forced = budget.budget;
  // Slow goes with p99.
  if (const auto p99 = gated.find("p99"); p99 != gated.end()) {
    Budgets& slow = gated[std::string(stats::slow_name)];
    slow = {slow.forced.is_null() ? p99->second.forced : slow.forced, p99->second.by_default};
  }

  hide_with_table(database, "latdb_gate_stat", "stat TEXT, forced_budget TEXT, default_budget TEXT",
                  {"latdb_gate_budget", "latdb_gate_pair", "latency_gate", "latency_trend"});
  for (const auto& [stat, budget] : gated) {
    database.execute("INSERT INTO temp.latdb_gate_stat VALUES (?1, ?2, ?3)",
                     {stat, budget.forced, budget.by_default});
  }
}

std::vector<std::string> budgets_left_out(Database& database, const std::string& run) {
  return database.texts(
      "SELECT stat || '=' || budget || ' for ' || quote(pattern) FROM latdb_budget "
      "WHERE stat NOT IN (SELECT stat FROM latdb_gate_stat) AND EXISTS (SELECT 1 FROM latdb_series "
      "  WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND name GLOB as_glob) ORDER BY "
      "id",
      {run});
}

}  // namespace latdb

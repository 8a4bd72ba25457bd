#include "src/store/budgets.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {

std::optional<std::string> StatBudget::parse_stat(std::string_view text) {
  if (text == stats::failed_name || stats::is_rate(text)) return std::string(text);
  // As a report's columns and its table have them.
  if (is_one_of(text, {"failed_pct", "met_pct"}))
    return std::string(text.substr(0, text.find('_')));
  if (text == "goodput") return std::string(stats::goodput_name);
  if (is_one_of(text, {"cpu_time", "peak_memory"})) return std::string(text) + ":p50";
  if (text == "tokens") return std::string(stats::tokens_name);
  const std::size_t figure_start = text.rfind(':') + 1;
  const std::string_view figure = trim(text.substr(figure_start));
  std::string prefix;
  if (figure_start > 0) {
    // A field is found whatever stands between its words.
    prefix = trim(text.substr(0, figure_start - 1));
    if (prefix.empty()) return std::nullopt;
    std::ranges::replace_if(
        prefix, [](char c) { return c == ' ' || c == ':'; }, '_');
    prefix += ':';
  }
  if (figure == stats::slow_name) return prefix.append(figure);
  const std::optional<double> p = stats::parse_stat(figure);
  return p ? std::optional(prefix + stats::stat_name(*p)) : std::nullopt;
}

std::vector<StatBudget> StatBudget::parse(std::string_view text) {
  std::vector<StatBudget> budgets;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> parts = split(item, '=');
    const std::optional<std::string> stat = parse_stat(trim(parts.front()));
    const auto budget = stats::Budget::parse(trim(parts.back()));
    if (parts.size() != 2 || !stat || !budget) {
      throw Error(
          "{} is not a budget; write p99=10% or p99=+5ms for how much slower head may be, "
          "p99=250ms for how long it may take (in ns, us, ms or s), allocs:p50=+2 or "
          "rss_bytes:p99=64MiB for another metric, failed=1%, met=99%, or goodput_per_s=10 for the "
          "least that a rate may be",
          in_quotes(item));
    }
    const std::string figure = budgets.emplace_back(StatBudget{*stat, budget->text()}).figure();
    const bool is_percent = budget->kind == stats::Budget::Kind::percent;
    if (figure.ends_with(stats::per_s_name)) {
      if (is_percent || (budget->is_limit() && budget->unit == stats::Budget::Unit::none)) continue;
      throw Error(
          "{0} is not a budget: write {1}=10 for the least that it may be, or {1}=10% for how far "
          "it may fall",
          in_quotes(item), figure);
    }
    if (!figure.starts_with('p') && !is_percent)
      throw Error("{} is not a budget: that of {} is in percent", in_quotes(item), figure);
    if (is_one_of(figure, {stats::failed_name, stats::met_name}) && budget->amount > 100)
      throw Error("{} is not a budget: at most 100% can {}", in_quotes(item),
                  figure == stats::met_name ? "meet the objective" : "fail");
  }
  return budgets;
}

void StatBudget::add(std::vector<StatBudget>& budgets, std::string_view text) {
  for (StatBudget& budget : parse(text)) {
    const auto other = std::ranges::find(budgets, budget.stat, &StatBudget::stat);
    if (other != budgets.end() && other->budget != budget.budget) {
      throw Error("{} has one budget at a time, not both {} and {}; run a gate for each",
                  budget.stat, other->budget, budget.budget);
    }
    budgets.push_back(std::move(budget));
  }
}

std::string StatBudget::metric() const {
  const std::size_t colon = stat.find(':');
  return colon == std::string::npos ? "" : stat.substr(0, colon);
}

void store_budget(Database& database, const std::string& pattern, const StatBudget& budget) {
  if (budget.metric().empty() && !budget.is_for_rate() && !budget.parsed().suits({})) {
    throw Error(
        "{} is not a budget for a time; give it a unit such as ms, or name its metric, as in "
        "allocs:{}",
        in_quotes(budget.text()), budget.text());
  }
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

std::vector<StatBudget> stored_budgets(Database& database, const std::optional<std::string>& run) {
  std::vector<StatBudget> budgets;
  for (const Row& row :
       database.query("SELECT stat, budget FROM latdb_budget WHERE ?1 IS NULL OR EXISTS ("
                      "  SELECT 1 FROM latdb_series WHERE name GLOB as_glob "
                      "  AND run_id = (SELECT id FROM latdb_run WHERE name = ?1)) ORDER BY id",
                      {run})) {
    budgets.push_back({row["stat"].text(), row["budget"].text()});
  }
  return budgets;
}

}  // namespace latdb

#include "src/query/limits.hpp"

#include "ext/stats/gate/budget.hpp"
#include "src/error.hpp"
#include "src/store/file/views.hpp"

namespace latdb {
namespace {

std::optional<double> limit_in(std::string_view budget) {
  const std::optional<stats::Budget> parsed = stats::Budget::parse(budget);
  return parsed && parsed->kind == stats::Budget::Kind::limit ? std::optional(parsed->amount)
                                                              : std::nullopt;
}

std::array<std::string, 3> series_key_of(const Row& row) {
  return {row["name"].text(), row["seq_len"].to_string(), row["labels"].text()};
}

}  // namespace

void LimitRequest::add(std::string_view text) {
  for (std::string_view item : split(text, ',')) {
    item = trim(item);
    if (constexpr std::string_view met = "met="; item.starts_with(met)) {
      const std::optional<stats::Budget> share = stats::Budget::parse(item.substr(met.size()));
      if (!share || share->kind != stats::Budget::Kind::percent || share->amount > 100)
        throw Error("--budget takes a share up to 100% for met, as met=99.9%, not {}",
                    in_quotes(item));
      least_met_pct = share->amount;
      continue;
    }
    given.push_back(StatBudget::parse(item).front());
    if (!limit_in(given.back().budget)) {
      throw Error(
          "--budget {} needs a base to compare with, as in latdb diff; a report takes a limit such "
          "as p99=200ms",
          item);
    }
  }
}

RunLimits::RunLimits(Database& database, const std::string& run, const LimitRequest& request)
    : least_met_pct_(request.least_met_pct) {
  const Rows stored = database.query("SELECT id, pattern, stat, budget, as_glob FROM latdb_budget");
  hide_with_table(database, "latdb_budget", "id, pattern, stat, budget, as_glob",
                  {"latdb_gate_stat", "latdb_gate_budget"});
  for (const Row& budget : stored) {
    if (!limit_in(budget["budget"].text())) continue;
    database.execute("INSERT INTO temp.latdb_budget VALUES (?, ?, ?, ?, ?)",
                     {budget.values().begin(), budget.values().end()});
  }
  override_gate(database, {}, request.given);
  for (const Row& row :
       database.query("SELECT series.name, seq_len, labels, stat, budget FROM latdb_run AS run "
                      "CROSS JOIN latdb_series AS series ON run_id = run.id "
                      "CROSS JOIN latdb_gate_budget ON series_id = series.id WHERE run.name = ?1",
                      {run})) {
    const std::optional<double> fraction = stats::parse_stat(row["stat"].text());
    const std::optional<double> most_us = limit_in(row["budget"].text());
    if (!fraction || !most_us) continue;
    limits_[series_key_of(row)].push_back(
        {*fraction, *most_us, row["stat"].text() + '=' + row["budget"].text()});
    if (std::ranges::count(fractions_, *fraction) == 0) fractions_.push_back(*fraction);
  }
}

std::span<const RunLimits::Limit> RunLimits::of(const Row& row) const {
  const auto found = limits_.find(series_key_of(row));
  return found == limits_.end() ? std::span<const Limit>() : found->second;
}

}  // namespace latdb

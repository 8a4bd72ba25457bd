#include "src/query/limits.hpp"

#include "ext/base/error.hpp"
#include "ext/stats/gate/failures.hpp"
#include "ext/stats/gate/scale.hpp"

namespace latdb {
namespace {

std::array<std::string, 3> series_key_of(const Row& row) {
  return {row["name"].text(), row["seq_len"].to_string(), row["labels"].text()};
}

}  // namespace

void LimitRequest::add(std::string_view text) {
  for (std::string_view item : split(text, ',')) {
    item = trim(item);
    StatBudget::add(given, item);
    if (!given.back().needs_no_base()) {
      throw Error(
          "--budget {} needs a base to compare with, as in latdb diff; a report takes a limit such "
          "as p99=200ms",
          item);
    }
  }
}

std::string column_for(double fraction) {
  std::string column = stats::stat_name(fraction) + "_us";
  std::ranges::replace(column, '.', '_');
  return column;
}

bool is_figure_beyond(const Row& row, const StatBudget& limit, const stats::Metric& metric) {
  const Value& figure = row[column_for(stats::parse_stat(limit.stat).value_or(0.5))];
  return !figure.is_null() &&
         metric.sign() * figure.real() > metric.sign() * limit.parsed().amount_in(metric);
}

RunLimits::RunLimits(Database& database, const std::string& run, const LimitRequest& request,
                     const Groups& groups)
    : database_(database),
      groups_(groups),
      floors_(database, {.budgets = request.given, .has_base = false, .is_gate = request.is_gate},
              groups) {
  if (has_rate_budget(database, request.given)) tallies_.emplace(database, run, groups);
  apply_gate_rules(database, {.budgets = request.given, .has_base = false}, groups);
  for (const Row& row : database.query(
           "SELECT series.name, seq_len, labels, series_id, stat, budget FROM latdb_run AS run "
           "CROSS JOIN latdb_series AS series ON run_id = run.id "
           "CROSS JOIN latdb_gate_budget ON series_id = series.id WHERE run.name = ?1",
           {run})) {
    Series& series = series_[series_key_of(row)];
    series.id = row["series_id"].integer();
    series.limits.push_back({row["stat"].text(), row["budget"].text()});
    const std::optional<double> fraction = stats::parse_stat(row["stat"].text());
    if (fraction && std::ranges::count(fractions_, *fraction) == 0) fractions_.push_back(*fraction);
  }
}

bool RunLimits::breaks(const Row& row, const Series& series, const StatBudget& limit) const {
  const stats::Budget budget = limit.parsed();
  const std::int64_t n_failed = row["n_failed"].integer();
  const std::optional<double> p = stats::parse_stat(limit.stat);
  if (!p) {
    const Value samples =
        database_.value("SELECT sum(n_samples) FROM latdb_piece WHERE series_id = ?1", {series.id});
    return stats::exceeds(static_cast<double>(n_failed) * 100 / samples.real(), budget.amount);
  }
  const stats::Metric& metric = groups_.metrics()[groups_.metric_of(row)].kind;
  if (n_failed == 0 || std::ranges::count(series.limits, stats::failed_name, &StatBudget::stat) > 0)
    return is_figure_beyond(row, limit, metric);
  stats::Pool succeeded;
  for (const Row& piece : database_.query(
           "SELECT wall_dist FROM latdb_success WHERE series_id = ?1 AND wall_dist NOT NULL",
           {series.id}))
    succeeded.add_distribution(piece.at(0).text());
  return stats::LimitTally::of(succeeded, static_cast<std::uint64_t>(n_failed), *p, budget, metric)
      .is_broken;
}

std::optional<std::vector<std::string>> RunLimits::broken_by(const Row& row) const {
  const auto series = series_.find(series_key_of(row));
  const bool has_limits =
      series != series_.end() && row["n"].integer() + row["n_failed"].integer() > 0;
  bool is_judged = has_limits;
  std::vector<std::string> broken;
  for (const StatBudget& limit : has_limits ? series->second.limits : std::vector<StatBudget>()) {
    if (breaks(row, series->second, limit)) broken.push_back(limit.text());
  }
  static const Tally none;
  const Tally& tally = tallies_ ? tallies_->of(row) : none;
  for (const StatBudget& floor : floors_.of(row, {&tally})) {
    if (floor.stat == stats::met_name && tally.n_samples == 0) continue;
    const bool is_under = tally.held_rate(floor.stat) < floor.parsed().amount;
    if (is_under && tally.is_partial() && floor.stat != stats::met_name) continue;
    is_judged = true;
    if (is_under) broken.push_back(floor.text());
  }
  return is_judged ? std::optional(broken) : std::nullopt;
}

std::vector<std::string> RunLimits::broken_by_silence(const Row& row) const {
  std::vector<std::string> broken;
  for (const StatBudget& floor : floors_.of(row, {})) {
    if (floor.stat != stats::met_name && floor.parsed().amount > 0) broken.push_back(floor.text());
  }
  return broken;
}

}  // namespace latdb

#include "src/query/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace latdb {

namespace {

// The row's `verdict` and `broken`.
std::array<Value, 2> judge_row(const Row& row, const RunLimits& limits) {
  const std::optional<std::vector<std::string>> broken = limits.broken_by(row);
  if (!broken) return {};
  if (broken->empty()) return {"ok", Value()};
  return {"broken", join(*broken, " ")};
}

// The rows as they are printed, and then met_pct and the verdict as far as they apply.
Rows with_objectives(Rows rows, const Groups& groups, const RunLimits* limits) {
  const Rows of_view = groups.has_objective() || limits != nullptr ? rows : Rows();
  rows = groups.present(std::move(rows));
  ColumnNames added;
  if (groups.has_objective()) added.emplace_back("met_pct");
  if (limits != nullptr) added.insert(added.end(), {"verdict", "broken"});
  for (std::string& column : rows.columns) {
    if (std::ranges::count(added, column) > 0) column.insert(0, "by_");
  }
  rows.columns.insert(rows.columns.end(), added.begin(), added.end());
  const auto columns = std::make_shared<const ColumnNames>(rows.columns);
  for (std::size_t i = 0; i < of_view.size(); ++i) {
    std::vector<Value> values(rows.rows[i].values().begin(), rows.rows[i].values().end());
    if (groups.has_objective()) values.emplace_back(groups.met_pct(of_view.rows[i]));
    if (limits != nullptr)
      std::ranges::move(judge_row(of_view.rows[i], *limits), std::back_inserter(values));
    rows.rows[i] = Row(columns, std::move(values));
  }
  return rows;
}

}  // namespace

Report query_report(Database& database, const std::string& run, const Groups& groups,
                    std::vector<double> fractions, const RunLimits* limits) {
  if (limits != nullptr) std::ranges::copy(limits->fractions(), std::back_inserter(fractions));
  ReportLayout layout;
  layout.percentiles = {{0.5, "p50_us"}, {0.95, "p95_us"}, {0.99, "p99_us"}};
  Parameters parameters{run};
  std::string added;
  for (const double fraction : fractions) {
    const std::string column = column_for(fraction);
    if (std::ranges::count(layout.percentiles, column, &ReportLayout::Percentile::column) > 0)
      continue;
    layout.percentiles.push_back({fraction, column});
    parameters.emplace_back(fraction);
    added += fmt::format(
        ", (SELECT quantile(wall_dist, ?{}) FROM distributions AS d WHERE d.run = ?1 AND "
        "d.name = r.name AND d.seq_len IS r.seq_len AND d.labels = r.labels) AS {}",
        parameters.size(), quote_identifier(column));
  }
  std::ranges::sort(layout.percentiles, {}, &ReportLayout::Percentile::fraction);
  Rows rows =
      database.query(fmt::format("SELECT r.*{} FROM latency_report AS r WHERE run = ?1 ORDER BY {}",
                                 added, groups.order()),
                     parameters);
  std::vector<std::size_t> metrics;
  for (const Row& row : rows)
    layout.kinds.push_back(groups.metrics()[metrics.emplace_back(groups.metric_of(row))].kind);
  const std::size_t width = groups.columns(rows.columns).size();
  rows = with_objectives(std::move(rows), groups, limits);
  layout.has_objective = groups.has_objective();
  layout.has_verdicts = limits != nullptr;
  const std::span columns = std::span(rows.columns).first(width);
  for (const auto keys :
       {columns.subspan(1, groups.fields().size()), columns.last(groups.last_columns().size())}) {
    layout.keys.insert(layout.keys.end(), keys.begin(), keys.end());
  }
  layout.has_windows = std::ranges::count(groups.last_columns(), "window_start") > 0;
  return {std::move(rows), std::move(layout), std::move(metrics)};
}

void for_each_distribution(Database& database, const std::vector<std::string>& runs,
                           const Groups& groups, const SqlCondition& condition,
                           const std::function<void(const Row&)>& use) {
  std::string sides;
  for (std::size_t side = 1; side <= runs.size(); ++side) {
    sides += fmt::format(", distribution(wall_dist) FILTER (WHERE run = ?{})", side);
  }
  std::shared_ptr<const ColumnNames> columns;
  database.stream(
      fmt::format(
          "SELECT name, seq_len, labels{}{} FROM distributions WHERE run IN (?1, ?2) AND {} "
          "GROUP BY name, seq_len, labels ORDER BY {}",
          sides, groups.kind_column(), condition.sql, groups.order()),
      condition.after({runs.front(), runs.back()}),
      {[&](const ColumnNames& names) { columns = std::make_shared<ColumnNames>(names); },
       [&](std::span<const Value> values) {
         use(Row(columns, {values.begin(), values.end()}));
       },
       {}});
}

}  // namespace latdb

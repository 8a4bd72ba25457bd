#include "src/query/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/stats/gate/budget.hpp"
#include "src/render/readable.hpp"

namespace latdb {

Report query_report(Database& database, const std::string& run, const Groups& groups,
                    const std::vector<double>& fractions) {
  ReportLayout layout;
  layout.percentiles = {{0.5, "p50_us"}, {0.95, "p95_us"}, {0.99, "p99_us"}};
  Parameters parameters{run};
  std::string added;
  for (const double fraction : fractions) {
    // 0.999 is the column p99_9_us.
    std::string column = stats::stat_name(fraction) + "_us";
    std::ranges::replace(column, '.', '_');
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
  Rows rows = database.query(
      fmt::format("SELECT r.*{}{} FROM latency_report AS r WHERE run = ?1 ORDER BY {}", added,
                  groups.is_time_column(), groups.order()),
      parameters);
  for (const Row& row : rows) layout.is_time.push_back(shows_times(row));
  rows = groups.present(std::move(rows));
  const std::span columns(rows.columns);
  for (const auto keys :
       {columns.subspan(1, groups.fields().size()), columns.last(groups.last_columns().size())}) {
    layout.keys.insert(layout.keys.end(), keys.begin(), keys.end());
  }
  layout.has_windows = std::ranges::count(groups.last_columns(), "window_start") > 0;
  return {std::move(rows), std::move(layout)};
}

void for_each_distribution(Database& database, const std::vector<std::string>& runs,
                           const Groups& groups, const std::string& condition,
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
          sides, groups.is_time_column(), condition, groups.order()),
      {runs.front(), runs.back()},
      {[&](const ColumnNames& names) { columns = std::make_shared<ColumnNames>(names); },
       [&](std::span<const Value> values) {
         use(Row(columns, {values.begin(), values.end()}));
       },
       {}});
}

}  // namespace latdb

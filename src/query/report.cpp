#include "src/query/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/stats/gate/budget.hpp"
#include "src/query/fields.hpp"
#include "src/query/metric.hpp"
#include "src/text.hpp"

namespace latdb {
namespace {

class ReportQuery {
 public:
  explicit ReportQuery(const ReportRequest& request)
      : by_(request.by), fractions_(request.fractions), metric_(request.metric) {}

  Report run(Database& database, const std::string& run) {
    lay_out();
    Rows rows =
        by_.empty() && metric_.empty() ? query_view(database, run) : query_regrouped(database, run);
    return {std::move(rows), layout_};
  }

 private:
  // 0.999 is the column p99_9_us.
  void lay_out() {
    layout_.percentiles = {{0.5, "p50_us"}, {0.95, "p95_us"}, {0.99, "p99_us"}};
    for (const double fraction : fractions_) {
      std::string column = stats::stat_name(fraction) + "_us";
      std::replace(column.begin(), column.end(), '.', '_');
      if (std::none_of(layout_.percentiles.begin(), layout_.percentiles.end(),
                       [&](const auto& other) { return other.column == column; })) {
        layout_.percentiles.push_back({fraction, column});
        added_.push_back({fraction, column});
      }
    }
    std::sort(layout_.percentiles.begin(), layout_.percentiles.end(),
              [](const auto& a, const auto& b) { return a.fraction < b.fraction; });

    ColumnNames taken{"run", "n", "n_failed", "min_us", "max_us", "mean_us", "std_us"};
    for (const auto& percentile : layout_.percentiles) taken.push_back(percentile.column);
    if (!metric_.empty()) taken.emplace_back("metric");
    fields_ = by_.empty() ? ColumnNames{"name", "seq_len", "labels"} : distinct_fields(by_);
    layout_.keys = field_columns(fields_, taken);
  }

  // The run is ?1, and the added percentiles follow.
  Parameters parameters(const std::string& run) const {
    Parameters values{run};
    for (const ReportLayout::Percentile& percentile : added_)
      values.emplace_back(percentile.fraction);
    return values;
  }

  Rows query_view(Database& database, const std::string& run) const {
    std::string added;
    for (std::size_t i = 0; i < added_.size(); ++i) {
      added += fmt::format(
          ", (SELECT quantile(wall_dist, ?{}) FROM distributions AS d WHERE d.run = ?1 AND "
          "d.name = r.name AND d.seq_len IS r.seq_len AND d.labels = r.labels) AS {}",
          i + 2, quote_identifier(added_[i].column));
    }
    return database.query(fmt::format("SELECT r.*{} FROM latency_report AS r WHERE run = ?1 "
                                      "ORDER BY name, seq_len, labels",
                                      added),
                          parameters(run));
  }

  // latency_report's columns from the same aggregate, for other groups or another value.
  Rows query_regrouped(Database& database, const std::string& run) {
    std::vector<std::string> keys;
    std::vector<std::string> groups;
    std::vector<std::string> order;
    std::string titles;
    bool from_distributions = metric_.empty();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const FieldSql field = resolve_field(database, {run}, "--by", fields_[i]);
      from_distributions = from_distributions && field.is_per_source;
      keys.push_back(
          fmt::format("{0} AS key{2}, {1} AS order{2}", field.to_show(), field.expression, i));
      groups.push_back(field.grouping());
      order.push_back(fmt::format("order{0}, key{0}", i));
      titles += fmt::format(", key{} AS {}", i, quote_identifier(layout_.keys[i]));
    }
    const Metric metric = metric_.empty() ? Metric{from_distributions ? "wall_dist" : "wall_us"}
                                          : resolve_metric(database, run, metric_);
    layout_.is_time = metric.is_time;

    std::string fractions;
    std::string added;
    for (std::size_t i = 0; i < added_.size(); ++i) {
      fractions += fmt::format(", ?{}", i + 2);
      added +=
          fmt::format(", summary_value(s, ?{}) AS {}", i + 2, quote_identifier(added_[i].column));
    }
    if (!metric_.empty()) added += fmt::format(", {} AS metric", quote_text(metric_));
    return database.query(
        fmt::format(
            "SELECT ?1 AS run{0}, summary_value(s, 'n') AS n, n_failed, "
            "summary_value(s, 'min') AS min_us, summary_value(s, 0.5) AS p50_us, "
            "summary_value(s, 0.95) AS p95_us, summary_value(s, 0.99) AS p99_us, "
            "summary_value(s, 'max') AS max_us, summary_value(s, 'mean') AS mean_us, "
            "summary_value(s, 'std') AS std_us{1} "
            "FROM (SELECT {2}, sum({3}) AS n_failed, summarize({4}, 0.5, 0.95, 0.99{5}) AS s "
            "      FROM {6} WHERE run = ?1 GROUP BY {7}) ORDER BY {8}",
            titles, added, join(keys, ", "), from_distributions ? "n_failed" : "failed",
            metric.expression, fractions, from_distributions ? "distributions" : "samples",
            join(groups, ", "), join(order, ", ")),
        parameters(run));
  }

  const std::vector<std::string>& by_;
  const std::vector<double>& fractions_;
  const std::string& metric_;
  std::vector<std::string> fields_;  // Those that the keys of `layout_` show.
  ReportLayout layout_;
  std::vector<ReportLayout::Percentile> added_;
};

}  // namespace

Report query_report(Database& database, const std::string& run, const ReportRequest& request) {
  return ReportQuery(request).run(database, run);
}

void for_each_group(Database& database, const std::vector<std::string>& runs,
                    const std::vector<std::string>& fields, const std::string& condition,
                    std::function<void(std::span<const Value>)> use) {
  std::vector<std::string> columns;
  std::vector<std::string> groups;
  bool is_per_source = true;
  for (const std::string& key : fields) {
    const FieldSql field = resolve_field(database, runs, "--by", key);
    is_per_source = is_per_source && field.is_per_source;
    columns.push_back(field.to_show());
    groups.push_back(field.grouping());
  }
  for (std::size_t side = 1; side <= runs.size(); ++side) {
    columns.push_back(fmt::format("distribution({}) FILTER (WHERE run = ?{})",
                                  is_per_source ? "wall_dist" : "wall_us", side));
  }
  const std::string sql =
      fmt::format("SELECT {0} FROM {1} WHERE run IN (?1, ?2) AND {2} GROUP BY {3} ORDER BY {3}",
                  join(columns, ", "), is_per_source ? "distributions" : "samples", condition,
                  join(groups, ", "));
  database.for_each(sql, {runs.front(), runs.back()}, std::move(use));
}

}  // namespace latdb

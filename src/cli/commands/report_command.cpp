#include <algorithm>

#include "src/cli/reading_files.hpp"
#include "src/cli/workspace.hpp"
#include "src/query/fields.hpp"
#include "src/render/readable.hpp"
#include "src/render/report_table.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

class ReportCommand final : public Command {
 public:
  Help help() const override {
    return {"report", "Percentiles for each series of a run",
            "latdb report\n"
            "latdb report base --by name -p 0.999\n"
            "latdb report run.log --metric kernel_us --format csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", runs_, "A run, a KEY=VALUE tag or a file; else the latest run");
    arguments.list("--by", "FIELD", by_,
                   "Group by name, seq_len, source, a label or an extra field; repeatable");
    arguments.percentiles(fractions_, "Add a percentile, as a fraction; repeatable");
    arguments.text("--metric", "FIELD", metric_, "Report on this field instead of wall_us");
    arguments.flag("--jobs", jobs_, "Print the summary of a column log");
    arguments.output_format(format_);
    declare_read_options(arguments, options_);
  }

  int run(const Session& session) override {
    if (jobs_) return report_jobs(session);
    if (metric_ == "wall_us") metric_.clear();
    const bool needs_samples =
        !metric_.empty() || !std::all_of(by_.begin(), by_.end(), is_series_column);
    Workspace workspace(session, runs_, 1, options_,
                        needs_samples ? Detail::samples : Detail::distributions);
    const std::string& run = workspace.runs().front();
    lay_out();
    const Rows rows = by_.empty() && metric_.empty() ? query_view(workspace.database(), run)
                                                     : query_regrouped(workspace.database(), run);
    if (rows.empty()) {
      tell(fmt::format("run {} has no samples{}", in_quotes(run),
                       has_profile(workspace.database(), run)
                           ? ", only a profile; latdb profile report shows it"
                           : ""));
    }
    if (is_for_people(format_)) {
      write_report(session.out, format_, rows, layout_);
    } else {
      write_rows(session.out, format_, rows);
    }
    return exit_success;
  }

 private:
  // 0.999 is the column p99_9_us.
  void lay_out() {
    layout_.percentiles = {{0.5, "p50_us"}, {0.95, "p95_us"}, {0.99, "p99_us"}};
    for (const double fraction : fractions_) {
      std::string column = percentile_name(fraction) + "_us";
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
    std::vector<std::string> aliases;
    std::string titles;
    bool from_distributions = metric_.empty();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const FieldSql field = resolve_field(database, {run}, "--by", fields_[i]);
      from_distributions = from_distributions && field.is_per_source;
      aliases.push_back(fmt::format("key{}", i));
      keys.push_back(fmt::format("{} AS {}", field.expression, aliases.back()));
      titles += fmt::format(", {} AS {}", aliases.back(), quote_identifier(layout_.keys[i]));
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
            "      FROM {6} WHERE run = ?1 GROUP BY {7}) ORDER BY {7}",
            titles, added, join(keys, ", "), from_distributions ? "n_failed" : "failed",
            metric.expression, fractions, from_distributions ? "distributions" : "samples",
            join(aliases, ", ")),
        parameters(run));
  }

  int report_jobs(const Session& session) const {
    if (!by_.empty() || !fractions_.empty() || !metric_.empty()) {
      throw Error("--jobs prints a fixed summary, and takes no --by, -p or --metric");
    }
    Rows rows;
    try {
      Workspace workspace(session, runs_, 1, options_, Detail::distributions);
      rows =
          workspace.database().query("SELECT * FROM job_report WHERE run = ?1 ORDER BY first_seen",
                                     {workspace.runs().front()});
    } catch (const EmptyFile& empty) {
      tell(empty.what());  // The log's own script prints the heading alone.
    }
    for (const Row& row : rows) {
      const std::string name = in_quotes(row["name"].text());
      const Value& jobs = row["jobs"];
      if (jobs.is_null() || jobs.integer() == row["n"].integer()) continue;
      if (jobs.integer() == 0) {
        throw Error("{} declares 0 jobs on its first line, so it has no average per job", name);
      }
      tell(fmt::format("warning: {} has {} but declares {}, so its memory averages are not means",
                       name, counted(row["n"].integer(), "sample"),
                       counted(jobs.integer(), "job")));
    }
    format_ == OutputFormat::table ? write_job_summary(session.out, rows)
                                   : write_rows(session.out, format_, rows);
    return exit_success;
  }

  std::vector<std::string> runs_;
  std::vector<std::string> by_;
  std::vector<double> fractions_;
  std::string metric_;
  bool jobs_ = false;
  OutputFormat format_ = OutputFormat::table;
  ReadOptions options_;
  std::vector<std::string> fields_;  // Those that the keys of `layout_` show.
  ReportLayout layout_;
  std::vector<ReportLayout::Percentile> added_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace latdb

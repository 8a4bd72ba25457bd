#include "src/query/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ext/base/error.hpp"
#include "src/query/report_lines.hpp"

namespace latdb {
namespace {

// Columns are printed in the order in which releases added them. So these three, which end the
// view, follow the percentiles, the windows and the verdict.
constexpr std::array<std::string_view, 3> late_columns{"total_us", "per_s", "failed_pct"};

void read_view(ReportDraft& draft, std::span<const double> fractions) {
  draft.percentiles = {{0.5, "p50_us"}, {0.95, "p95_us"}, {0.99, "p99_us"}};
  Parameters parameters{draft.run};
  std::string added;
  for (const double fraction : fractions) {
    const std::string column = column_for(fraction);
    if (std::ranges::count(draft.percentiles, column, &ReportLayout::Percentile::column) > 0)
      continue;
    draft.percentiles.push_back({fraction, column});
    parameters.emplace_back(fraction);
    added += fmt::format(
        ", (SELECT quantile(wall_dist, ?{}) FROM distributions AS d WHERE d.run = ?1 AND "
        "d.name = r.name AND d.seq_len IS r.seq_len AND d.labels = r.labels) AS {}",
        parameters.size(), quote_identifier(column));
  }
  std::ranges::sort(draft.percentiles, {}, &ReportLayout::Percentile::fraction);
  // A stored run has a cover only while all its figures are stored too.
  const bool is_cached =
      !draft.groups.stands_in() && !draft.database
                                        .value(
                                            "SELECT 1 FROM latdb_cover WHERE run_id = (SELECT id "
                                            "FROM latdb_run WHERE name = ?1) LIMIT 1",
                                            {draft.run})
                                        .is_null();
  Rows rows = draft.database.query(
      fmt::format("SELECT run, name, seq_len, labels, n, n_failed, min_us, p50_us, p95_us, p99_us, "
                  "max_us, mean_us, std_us{}, {} FROM {} AS r WHERE run = ?1 ORDER BY {}",
                  added, fmt::join(late_columns, ", "),
                  is_cached ? "latdb_stored_report" : "latency_report", draft.groups.order()),
      parameters);
  draft.columns = std::move(rows.columns);
  draft.lines.reserve(rows.size());
  for (Row& row : rows.rows) {
    const Tally* const tally =
        draft.groups.stands_in() ? &draft.groups.tally(draft.run, row) : nullptr;
    draft.lines.push_back({std::move(row), RowRole::group, tally});
  }
}

LimitTotals add_up_verdicts(const ReportDraft& draft) {
  LimitTotals totals;
  for (const ReportLine& line : draft.lines) {
    const std::size_t metric = draft.groups.metric_of(line.row);
    LimitTotals::Samples& samples = totals.by_metric[metric];
    (line.broken ? samples.judged : samples.unjudged) +=
        std::max(line.row["n"].integer(), line.row["n_failed"].integer());
    if (!line.broken) continue;
    ++totals.rows_judged;
    totals.rows_broken += line.broken->empty() ? 0 : 1;
    for (const std::string& text : *line.broken) {
      const StatBudget limit = StatBudget::parse(text).front();
      totals.is_floor_broken_by_failures |=
          limit.stat == stats::per_s_name && line.row["per_s"].real() >= limit.parsed().amount;
      totals.is_broken_by_failures |=
          stats::parse_stat(limit.stat) &&
          !is_figure_beyond(line.row, limit, draft.groups.metrics()[metric].kind);
    }
  }
  return totals;
}

// Those that follow the keys of metrics and windows.
ColumnNames closing_columns(const Groups& groups, bool has_verdicts) {
  ColumnNames columns;
  if (groups.has_objective()) columns.emplace_back("met_pct");
  if (has_verdicts) columns.insert(columns.end(), {"verdict", "broken"});
  columns.insert(columns.end(), late_columns.begin(), late_columns.end());
  if (groups.has_objective()) columns.emplace_back(stats::goodput_name);
  if (groups.has_tokens()) columns.emplace_back(stats::tokens_name);
  return columns;
}

Report print_ready(ReportDraft draft, bool has_verdicts) {
  const Groups& groups = draft.groups;
  const ColumnNames opening(draft.columns.begin(), draft.columns.end() - late_columns.size());
  const ColumnNames closing = closing_columns(groups, has_verdicts);
  Report report{{groups.columns(opening), {}}, {}};
  ColumnNames& names = report.rows.columns;
  for (std::string& column : names) {
    if (std::ranges::count(closing, column) > 0) column.insert(0, "by_");
  }
  ReportLayout& layout = report.layout;
  const auto fields = std::ssize(groups.fields());
  layout.keys.assign(names.begin() + 1, names.begin() + 1 + fields);
  layout.keys.insert(layout.keys.end(), names.end() - std::ssize(groups.last_columns()),
                     names.end());
  layout.percentiles = draft.percentiles;
  layout.has_windows = draft.groups.has_windows();
  layout.has_objective = groups.has_objective();
  layout.has_tokens = groups.has_tokens();
  layout.has_verdicts = has_verdicts;
  names.insert(names.end(), closing.begin(), closing.end());

  const auto columns = std::make_shared<const ColumnNames>(names);
  for (ReportLine& held : draft.lines) {
    const ReportLine line = std::move(held);  // So that its memory is free for the next.
    std::vector<Value> values = groups.values(opening, line.row);
    if (line.role != RowRole::group && layout.has_windows) values.back() = line.window;
    if (line.role >= RowRole::rest) {
      std::fill_n(values.begin() + 1, fields, Value());
      values[1] = line.role == RowRole::rest ? "(rest)" : "(all)";
    }
    for (const std::string& column : closing) values.push_back(ReportDraft::figure(line, column));
    // Equal texts then share their memory.
    for (std::size_t i = 0; i < values.size() && !report.rows.empty(); ++i) {
      if (const Value& above = report.rows.rows.back().at(i);
          values[i].type() == Value::Type::text && values[i] == above)
        values[i] = above;
    }
    report.rows.rows.emplace_back(columns, std::move(values));
    layout.kinds.push_back(
        groups.metrics()[report.metrics.emplace_back(groups.metric_of(line.row))].kind);
    layout.lines.push_back(
        {line.role, line.tally != nullptr && line.tally->is_partial() && line.tally->seconds(),
         line.window_end});
  }
  return report;
}

}  // namespace

Row ReportDraft::row_with(const Row& like, const ColumnNames& columns,
                          const std::map<std::string, Value>& figures) {
  constexpr std::ptrdiff_t keys = 4;
  std::vector<Value> values(like.values().begin(), like.values().begin() + keys);
  for (const std::string& column : std::span(columns).subspan(keys)) {
    const auto figure = figures.find(column);
    values.push_back(figure == figures.end() ? Value() : figure->second);
  }
  return {std::make_shared<const ColumnNames>(columns), std::move(values)};
}

Value ReportDraft::figure(const ReportLine& line, std::string_view column) {
  if (column == "verdict") return !line.broken ? Value() : line.broken->empty() ? "ok" : "broken";
  if (column == "broken")
    return line.broken && !line.broken->empty() ? join(*line.broken, " ") : Value();
  if (column == "met_pct")
    return line.tally != nullptr ? line.tally->rate(stats::met_name) : Value();
  if (!is_one_of(column, {stats::goodput_name, stats::tokens_name})) return line.row[column];
  return line.tally != nullptr ? line.tally->rate(column) : line.row["per_s"];  // A silence has 0.
}

void ReportChoice::set_sort(std::string_view typed, std::vector<double>& fractions) {
  std::string name(typed.substr(0, typed.size() - (typed.ends_with("_us") ? 3 : 0)));
  const std::map<std::string_view, std::string_view> columns{
      {"n", "n"},
      {"failed", "n_failed"},
      {"n_failed", "n_failed"},
      {"failed_pct", "failed_pct"},
      {"rate", "per_s"},
      {"per_s", "per_s"},
      {"met", "met_pct"},
      {"met_pct", "met_pct"},
      {"goodput", stats::goodput_name},
      {stats::goodput_name, stats::goodput_name},
      {"tokens", stats::tokens_name},
      {stats::tokens_name, stats::tokens_name}};
  if (const auto column = columns.find(typed); column != columns.end()) {
    sort = column->second;
  } else if (is_one_of(name, {"total", "min", "max", "mean", "std"})) {
    sort = name + "_us";
  } else {
    std::ranges::replace(name, '_', '.');
    const std::optional<double> fraction = stats::parse_stat(name);
    if (!fraction) {
      throw Error(
          "--sort takes total, n, per_s, failed, failed_pct, a percentile such as p99, min, max, "
          "mean, std, met, goodput or tokens, not {}",
          in_quotes(typed));
    }
    sort = column_for(fractions.emplace_back(*fraction));
  }
}

Report query_report(Database& database, const std::string& run, const Groups& groups,
                    std::vector<double> fractions, const RunLimits* limits,
                    const ReportChoice& choice) {
  if (is_one_of(choice.sort, {"met_pct", stats::goodput_name}) && !groups.has_objective())
    throw Error("--sort {} needs --slo, to say what a request must meet", choice.sort);
  if (choice.sort == stats::tokens_name && !groups.has_tokens())
    throw Error("--sort {} needs the results of a language model's benchmark", choice.sort);
  if (limits != nullptr) std::ranges::copy(limits->fractions(), std::back_inserter(fractions));
  ReportDraft draft{database, run, groups};
  read_view(draft, fractions);
  for (ReportLine& line : draft.lines) {
    if (limits != nullptr) line.broken = limits->broken_by(line.row);
  }
  if (choice.windows && (choice.is_for_people || limits != nullptr))
    add_silences(draft, *choice.windows, limits);
  const LimitTotals totals = limits != nullptr ? add_up_verdicts(draft) : LimitTotals();
  // Silences are for people who read the windows in turn. Others get those that break a limit.
  if (!choice.is_for_people || !choice.sort.empty() || choice.limit.value_or(0) > 0)
    std::erase_if(draft.lines, [](const ReportLine& line) {
      return line.role == RowRole::silence && !line.broken;
    });
  std::string left_out = choose_lines(draft, choice);
  Report report = print_ready(std::move(draft), limits != nullptr);
  report.layout.sorted_by =
      choice.sort.empty() && choice.limit.value_or(0) > 0 ? "total_us" : choice.sort;
  report.totals = totals;
  report.left_out = std::move(left_out);
  return report;
}

std::map<std::string, double> last_dates(Database& database, const std::string& run) {
  std::map<std::string, stats::Dates> by_log;
  database.tables().for_each(
      "SELECT dates, iif(log IS NULL, NULL, source.name) FROM latdb_series AS series "
      "CROSS JOIN latdb_piece ON series_id = series.id CROSS JOIN latdb_source AS source ON "
      "source.id = source_id "
      "WHERE series.run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND dates NOT NULL",
      {run}, [&](const Tables::Record& piece) {
        by_log[""].add_encoded(piece.text(0));
        if (!piece.is_null(1)) by_log[std::string(piece.text(1))].add_encoded(piece.text(0));
      });
  std::map<std::string, double> lasts;
  for (auto& [log, dates] : by_log) {
    if (const auto span = dates.without_strays()) lasts[log] = span->last;
  }
  return lasts;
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

#include "src/page/page_series.hpp"

#include <fmt/format.h>

#include <array>

#include "src/page/page_limits.hpp"
#include "src/page/page_names.hpp"
#include "src/read/sink.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

constexpr std::array<std::string_view, 14> report_columns{
    "n",       "n_failed",  "min_us",  "p50_us",   "p95_us", "p99_us",  "max_us",
    "mean_us", "n_samples", "sources", "total_us", "per_s",  "met_pct", "goodput_per_s"};
constexpr std::array<std::string_view, 11> gate_numbers{
    "base_us",   "head_us",   "delta_pct", "low_pct",         "high_pct",       "over_budget",
    "base_slow", "head_slow", "rounds",    "base_failed_pct", "head_failed_pct"};
constexpr std::array<std::string_view, 5> gate_words{"stat", "verdict", "note", "budget",
                                                     "evidence"};

// By series_key(), the rows that `report` would print, if those add a verdict or an objective.
std::map<std::string, Row> printed_rows(const PageSubject& subject, const std::string& run,
                                        bool has_limits) {
  std::map<std::string, Row> by_key;
  if (!has_limits && !subject.groups.has_objective()) return by_key;
  const Rows rows = (has_limits ? judged_report(subject.views, run, subject.groups, subject.limits)
                                : query_report(subject.views, run, subject.groups, {}))
                        .rows;
  for (const Row& key :
       subject.views.query("SELECT name, seq_len, labels FROM latdb_series "
                           "WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) ORDER BY " +
                               subject.groups.order(),
                           {run}))
    by_key.emplace(series_key(key), rows.rows.at(by_key.size()));
  return by_key;
}

Rows page_reports(const PageSubject& subject, const std::string& run, bool has_limits = false) {
  constexpr std::string_view pieces =
      "latdb_piece WHERE series_id = (SELECT id FROM latdb_series AS series WHERE "
      "run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND series.name = report.name AND "
      "series.seq_len IS report.seq_len AND series.labels = report.labels)";
  Rows rows = subject.views.query(
      fmt::format("SELECT *{0}, (SELECT sum(n_samples) FROM {1}) AS n_samples, "
                  "(SELECT count(DISTINCT execution) FROM latdb_execution WHERE source_id IN "
                  "(SELECT source_id FROM {1} AND n > 0)) AS sources "
                  "FROM latency_report AS report WHERE run = ?1 AND {2} "
                  "ORDER BY name, seq_len, labels",
                  subject.groups.kind_column(), pieces, subject.condition.sql),
      subject.condition.after({run}));
  const std::map<std::string, Row> printed = printed_rows(subject, run, has_limits);
  const ColumnNames added{"met_pct", "goodput_per_s", "verdict", "broken"};
  rows.columns.insert(rows.columns.end(), added.begin(), added.end());
  const auto columns = std::make_shared<const ColumnNames>(rows.columns);
  for (Row& row : rows.rows) {
    std::vector<Value> values(row.values().begin(), row.values().end());
    for (const std::string& column : added)
      values.push_back(printed.empty() ? Value()
                                       : cell_if_any(printed.at(series_key(row)), column));
    row = Row(columns, std::move(values));
  }
  return rows;
}

// The larger of the runs' figures.
double largest_of(const PageSeries& series, std::string_view column) {
  double largest = 0;
  for (const std::optional<Row>& report : series.reports)
    largest = std::max(largest, report ? (*report)[column].real() : 0);
  return largest;
}

// The share of failures in head, less that in base, where that rise is proven.
double rise_in_failures(const PageSeries& series) {
  if (series.verdict != stats::Verdict::now_failing) return 0;
  const auto share = [](const std::optional<Row>& report) {
    return report ? (*report)["failed_pct"].real() : 0;
  };
  return std::max(0.0, share(series.reports.back()) - share(series.reports.front()));
}

// Among series that got worse, the order of `diff` stays. But one of a few samples goes after the
// others, and if it is only `slower` it has no precedence at all.
void put_in_order(std::vector<PageSeries>& all, const Groups& groups) {
  const auto is_thin = [](const PageSeries& series) {
    return largest_of(series, "n_samples") < 20;
  };
  const bool has_full = !std::ranges::all_of(all, is_thin);
  using Rank = std::tuple<int, bool, double, double, double>;
  const auto rank_of = [&](const PageSeries& series) -> Rank {
    const bool is_full = !has_full || !is_thin(series);
    if (series.verdict >= stats::Verdict::regressed)
      return {2, is_full, rise_in_failures(series), 0, 0};
    if (series.verdict == stats::Verdict::slower && is_full) return {1, true, 0, 0, 0};
    const bool is_broken = !series.verdict && !series.key["broken"].is_null();
    // The totals of different metrics do not compare.
    return {is_broken ? 2 : 0, true, -static_cast<double>(groups.metric_of(series.key)),
            largest_of(series, "total_us"), largest_of(series, "n_samples")};
  };
  std::vector<std::pair<Rank, PageSeries>> ranked;
  ranked.reserve(all.size());
  for (PageSeries& series : all) {
    const Rank rank = rank_of(series);
    ranked.emplace_back(rank, std::move(series));
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Rank, PageSeries>::first);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::move(ranked[i].second);
}

void give_titles(std::span<PageSeries> all) {
  std::vector<std::string> written;
  written.reserve(all.size());
  for (const PageSeries& series : all) written.push_back(series_title(series.key));
  std::vector<std::string> titles = distinct_page_names(written);
  std::vector<std::string> briefs = distinct_page_names(written, brief_name_columns);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].title = std::move(titles[i]);
    all[i].brief = std::move(briefs[i]);
  }
}

// A sentence of `diff`, which names series in full.
Value with_brief_titles(std::string sentence, std::span<const PageSeries> all) {
  for (const PageSeries& series : all) {
    if (series.brief == series.title) continue;
    const std::string written = series_title(series.key);
    for (std::size_t at = 0; (at = sentence.find(written, at)) != std::string::npos;
         at += series.brief.size())
      sentence.replace(at, written.size(), series.brief);
  }
  return printable(sentence);
}

PageTable table_of_run(const PageSubject& subject) {
  PageTable table;
  const std::string& run = subject.sides.front().name;
  const bool has_limits = !limits_in_force(subject.whole, run, subject.limits).empty();
  for (const Row& row : page_reports(subject, run, has_limits))
    table.series.push_back({row, {row}});
  give_titles(table.series);
  std::int64_t times = 0;
  std::int64_t failed = 0;
  std::int64_t broken = 0;
  double total_us = 0;
  std::pair<bool, std::int64_t> most_failed;
  JsonText failing_most;
  for (const PageSeries& series : table.series) {
    const Row& row = series.key;
    broken += row["broken"].is_null() ? 0 : 1;
    if (subject.groups.metric_of(row) > 0) continue;
    times += row["n"].integer();
    failed += row["n_failed"].integer();
    total_us += row["total_us"].real();
    // Requests for no route all fail, which says little beside the failures of a route.
    const std::pair failures(row["name"].text() != not_found_name, row["n_failed"].integer());
    if (failures.second == 0 || failures <= most_failed) continue;
    most_failed = failures;
    failing_most = JsonText::object({{"title", Value(series.title)},
                                     {"n_failed", row["n_failed"]},
                                     {"n_samples", row["n_samples"]}});
  }
  table.totals = JsonText::object({{"series", Value(table.series.size())},
                                   {"n", Value(times)},
                                   {"n_failed", Value(failed)},
                                   {"total_us", Value(total_us)},
                                   {"broken", Value(broken)},
                                   {"failing_most", failing_most}});
  return table;
}

PageTable table_of_comparison(const PageSubject& subject, const PageSubject::Gate& gate) {
  std::map<std::string, std::vector<std::optional<Row>>> reports;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Row& row : page_reports(subject, subject.sides[side].name))
      reports.try_emplace(series_key(row), 2).first->second[side] = row;
  }
  const std::span<const JudgedSeries> judged = gate.report.series;
  const TextTable::Cell& conclusion = gate.report.headline;

  PageTable table;
  std::int64_t failing = 0;
  for (const JudgedSeries& each : judged) {
    const Row& key = each.stats.front();
    table.series.push_back({key, std::move(reports.at(series_key(key))),
                            std::vector<Row>(each.stats.begin(), each.stats.end()), each.worst});
    failing += stats::fails_gate(each.worst, false) ? 1 : 0;
  }
  give_titles(table.series);
  const char* const tone = conclusion.style == Style::bad    ? "bad"
                           : conclusion.style == Style::good ? "good"
                                                             : "caution";
  JsonItems causes;
  for (const auto& [title, details] : gate.report.causes) {
    JsonItems lines{Value(printable(masked_sentence(title)))};
    for (const std::string& detail : details)
      lines.emplace_back(Value(printable(masked_sentence(detail))));
    causes.emplace_back(lines);
  }
  table.totals = JsonText::object({{"series", Value(judged.size())},
                                   {"causes", causes},
                                   {"failing", Value(failing)},
                                   {"conclusion", with_brief_titles(conclusion.text, table.series)},
                                   {"tone", Value(tone)},
                                   {"outcome", with_brief_titles(gate.outcome, table.series)},
                                   {"has_failed", Value(gate.has_failed)},
                                   {"remarks", Value(printable(join(gate.report.remarks, " ")))},
                                   {"legend", Value(join(gate_legend(judged), " "))}});
  return table;
}

}  // namespace

PageTable read_page_table(const PageSubject& subject) {
  PageTable table =
      subject.gate ? table_of_comparison(subject, *subject.gate) : table_of_run(subject);
  put_in_order(table.series, subject.groups);
  return table;
}

JsonText PageRows::word(const Value& text) {
  if (text.is_null()) return {};
  const auto [entry, is_new] = word_ids_.try_emplace(text.to_string(), words_.size());
  if (is_new) bytes_ += words_.emplace_back(Value(entry->first)).text().size();
  return Value(entry->second);
}

// Its metric, its seq_len or the range of those, and the kind of its values.
JsonItems PageRows::choices_of(const Row& key) {
  const Groups& groups = subject_.groups;
  const Selection& selection = subject_.sides.front().selection;
  const auto field = std::ranges::find(groups.fields(), "seq_len");
  return {selection.names_metrics() ? word(selection.metrics[groups.metric_of(key)]) : JsonText(),
          field == groups.fields().end()
              ? JsonText()
              : word(groups.keys(key)[static_cast<std::size_t>(field - groups.fields().begin())]),
          word(metric_of(key).text())};
}

JsonText PageRows::add(const PageSeries& series) {
  JsonItems reports;
  for (const std::optional<Row>& report : series.reports) {
    reports.push_back(report ? JsonText::cells(*report, report_columns) : JsonText());
  }
  JsonItems gate;
  for (const Row& row : series.gate) {
    JsonItems cells = JsonText::cells(row, gate_numbers);
    for (const std::string_view column : gate_words) cells.push_back(word(row[column]));
    cells.push_back(word(metric_of(row).text()));
    gate.emplace_back(cells);
  }
  const bool is_judged = !series.verdict && !series.key["verdict"].is_null();
  const Value broken = is_judged ? Value(series.key["broken"].text()) : Value();
  JsonText row = JsonItems{Value(series.title),
                           series.brief == series.title ? Value() : Value(series.brief),
                           series.verdict ? word(verdict_name(*series.verdict)) : JsonText(),
                           reports,
                           gate,
                           choices_of(series.key),
                           word(broken)};
  bytes_ += row.text().size() + 1;
  return row;
}

JsonText PageRows::legend() const {
  const auto names = [](std::span<const std::string_view> columns) {
    return JsonItems(columns.begin(), columns.end());
  };
  return JsonText::object({{"report_columns", names(report_columns)},
                           {"gate_numbers", names(gate_numbers)},
                           {"gate_words", names(gate_words)},
                           {"words", words_},
                           {"first_metric", Value(subject_.groups.metrics().front().name)}});
}

}  // namespace latdb

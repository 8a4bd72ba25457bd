#include "src/page/page_series.hpp"

#include <fmt/format.h>

#include <array>

#include "src/page/page.hpp"
#include "src/query/views.hpp"
#include "src/render/gate_table.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

constexpr std::array<std::string_view, 8> report_columns{"n",      "n_failed", "min_us", "p50_us",
                                                         "p95_us", "p99_us",   "max_us", "mean_us"};
constexpr std::array<std::string_view, 9> gate_numbers{"base_us",   "head_us",   "delta_pct",
                                                       "low_pct",   "high_pct",  "over_budget",
                                                       "base_slow", "head_slow", "rounds"};
constexpr std::array<std::string_view, 4> gate_words{"stat", "verdict", "note", "budget"};

Rows page_reports(Database& database, const std::string& run, const std::string& condition) {
  return database.query(
      fmt::format("SELECT * FROM latency_report WHERE run = ?1 AND {} "
                  "ORDER BY n_failed > 0 DESC, p99_us DESC, name, seq_len, labels",
                  condition),
      {run});
}

PageTable table_of_run(Database& database, const std::string& run, const Groups& groups,
                       const std::string& condition) {
  PageTable table;
  std::int64_t times = 0;
  std::int64_t failed = 0;
  for (const Row& row : page_reports(database, run, condition)) {
    table.series.push_back({row, {row}});
    if (groups.metric_of(row) > 0) continue;
    times += row["n"].integer();
    failed += row["n_failed"].integer();
  }
  table.totals = JsonText::object(
      {{"series", Value(table.series.size())}, {"n", Value(times)}, {"n_failed", Value(failed)}});
  return table;
}

std::array<std::string, 3> series_identity(const Row& row) {
  return {row["name"].text(), row["seq_len"].to_string(), row["labels"].text()};
}

PageTable table_of_comparison(Database& database, const std::vector<std::string>& runs,
                              const std::string& condition) {
  std::map<std::array<std::string, 3>, std::vector<std::optional<Row>>> reports;
  for (std::size_t side = 0; side < runs.size(); ++side) {
    for (const Row& row : page_reports(database, runs[side], condition)) {
      reports.try_emplace(series_identity(row), runs.size()).first->second[side] = row;
    }
  }
  const Rows gate = gate_rows(database, runs[0], runs[1], {}, "*", condition);
  std::vector<JudgedSeries> judged = judged_series(gate);
  const auto [conclusion, warning, legend] = summarize_gate(judged);

  PageTable table;
  for (const JudgedSeries& each : judged) {
    const Row& key = each.stats.front();
    table.series.push_back({key, std::move(reports.at(series_identity(key))),
                            std::vector<Row>(each.stats.begin(), each.stats.end()), each.worst});
  }
  const char* const tone = conclusion.style == Style::bad    ? "bad"
                           : conclusion.style == Style::good ? "good"
                                                             : "caution";
  table.totals = JsonText::object({{"series", Value(judged.size())},
                                   {"conclusion", Value(conclusion.text)},
                                   {"tone", Value(tone)},
                                   {"warning", Value(warning)},
                                   {"legend", Value(legend)}});
  return table;
}

}  // namespace

PageTable read_page_table(Database& database, const std::vector<std::string>& runs,
                          const Groups& groups, const std::string& condition) {
  return runs.size() == 1 ? table_of_run(database, runs.front(), groups, condition)
                          : table_of_comparison(database, runs, condition);
}

JsonText PageRows::word(const Value& text) {
  if (text.is_null()) return {};
  const auto [entry, is_new] = word_ids_.try_emplace(text.to_string(), words_.size());
  if (is_new) bytes_ += words_.emplace_back(Value(entry->first)).text().size();
  return Value(entry->second);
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
    gate.emplace_back(cells);
  }
  JsonText row =
      JsonItems{page_name(series_title(series.key)),
                series.verdict ? word(verdict_name(*series.verdict)) : JsonText(), reports, gate};
  bytes_ += row.text().size();
  return row;
}

JsonText PageRows::legend() const {
  const auto names = [](std::span<const std::string_view> columns) {
    return JsonItems(columns.begin(), columns.end());
  };
  return JsonText::object({{"report_columns", names(report_columns)},
                           {"gate_numbers", names(gate_numbers)},
                           {"gate_words", names(gate_words)},
                           {"words", words_}});
}

}  // namespace latdb

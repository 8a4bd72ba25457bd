#include "src/cli/page_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "src/render/page.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

using stats::Verdict;

constexpr std::array<std::string_view, 8> report_columns{"n",      "n_failed", "min_us", "p50_us",
                                                         "p95_us", "p99_us",   "max_us", "mean_us"};
constexpr std::array<std::string_view, 5> gate_numbers{"base_us", "head_us", "delta_pct", "low_pct",
                                                       "high_pct"};
constexpr std::array<std::string_view, 5> gate_words{"stat", "verdict", "evidence", "note",
                                                     "budget"};

// Greater is worse.
std::pair<int, double> badness(const PageSeries& series) {
  if (!series.verdict) {
    const Row& report = series.reports.back() ? *series.reports.back() : series.key;
    return {report["n_failed"].integer() > 0 ? 1 : 0, report["p99_us"].real()};
  }
  double change = std::numeric_limits<double>::lowest();
  for (const Row& row : series.gate) {
    if (row["verdict"].text() != verdict_name(*series.verdict)) continue;
    const bool left_zero = row["delta_pct"].is_null() && row["head_us"].real() > 0;
    const double delta = left_zero ? std::numeric_limits<double>::max() : row["delta_pct"].real();
    change = std::max(change, series.verdict == Verdict::improved ? -delta : delta);
  }
  return {static_cast<int>(*series.verdict), change};
}

}  // namespace

std::vector<PageSeries> read_page_series(Database& database, const std::vector<std::string>& runs,
                                         const std::string& condition) {
  std::vector<PageSeries> series;
  std::map<std::array<std::string, 3>, std::size_t> places;
  const auto series_of = [&](const Row& row) -> PageSeries& {
    const auto [place, is_new] = places.try_emplace(
        {row["name"].text(), row["seq_len"].to_string(), row["labels"].text()}, series.size());
    if (is_new) series.push_back({row, std::vector<std::optional<Row>>(runs.size())});
    return series[place->second];
  };
  for (std::size_t side = 0; side < runs.size(); ++side) {
    for (const Row& row :
         database.query(fmt::format("SELECT * FROM latency_report WHERE run = ?1 AND {} "
                                    "ORDER BY name, seq_len, labels",
                                    condition),
                        {runs[side]})) {
      series_of(row).reports[side] = row;
    }
  }
  if (runs.size() == 2 && !series.empty()) {
    for (const Row& row : database.query(
             fmt::format("SELECT * FROM latency_gate WHERE base = ?1 AND head = ?2 AND {} "
                         "ORDER BY CAST(substr(stat, 2) AS REAL)",
                         condition),
             {runs[0], runs[1]})) {
      PageSeries& one = series_of(row);
      one.gate.push_back(row);
      one.verdict = std::max(one.verdict, stats::parse_verdict(row["verdict"].text()));
    }
  }
  std::stable_sort(series.begin(), series.end(),
                   [](const auto& a, const auto& b) { return badness(a) > badness(b); });
  return series;
}

JsonText page_totals(const std::vector<PageSeries>& series) {
  std::int64_t times = 0;
  std::int64_t failed = 0;
  std::int64_t samples_only = 0;
  std::map<Verdict, std::int64_t, std::greater<>> counts;
  for (const PageSeries& one : series) {
    if (const std::optional<Row>& report = one.reports.back()) {
      times += (*report)["n"].integer();
      failed += (*report)["n_failed"].integer();
    }
    if (!one.verdict) continue;
    ++counts[*one.verdict];
    samples_only += one.gate.front()["evidence"].text() == "samples" ? 1 : 0;
  }
  JsonItems verdicts;
  for (const auto& [verdict, count] : counts) {
    verdicts.emplace_back(JsonItems{Value(verdict_name(verdict)), Value(count)});
  }
  return JsonText::object({{"series", Value(series.size())},
                           {"n", Value(times)},
                           {"n_failed", Value(failed)},
                           {"verdicts", verdicts},
                           {"samples_only", Value(samples_only)}});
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

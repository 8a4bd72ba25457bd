#pragma once

// The rows of latency_gate by series, and as programs get them.

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "ext/base/rows.hpp"
#include "ext/stats/gate/budget.hpp"
#include "ext/stats/gate/verdict.hpp"

namespace latdb {

// Beside a series' rows of latency_gate, a comparison has those of the resources that it used.
// Their `stat` is such as cpu_time:p50. One that is only shown has no budget and no verdict.
constexpr std::string_view cpu_time_name = "cpu_time";
constexpr std::string_view peak_memory_name = "peak_memory";
// The two parts of a row's `stat`. The first is empty for a row of latency_gate.
std::string_view resource_of(const Row& row);
std::string_view figure_of(const Row& row);
// Among the rows of its series, the one for the same figure of `resource`. Null unless it is
// judged.
const Row* counterpart(std::span<const Row> series, const Row& row, std::string_view resource);

// Of a row that is only shown, it is ok.
stats::Verdict verdict_of(const Row& row);
// Whether it fails the gate, and not only by a limit that head breaks no worse than base.
bool is_worse_than_base(const Row& row);
bool breaks_limit(const Row& row);
// Whether its estimate is over budget, though not even the samples prove that.
bool is_suspect(const Row& row);
// Whether it rests on rounds in which both sides ran at once.
inline bool is_of_duets(const Row& row) { return row["method"].text() == "pair_differences"; }
// Its budget, if that is a limit.
std::optional<stats::Budget> limit_of(const Row& row);

// The rows of latency_gate for one series, in the order of their percentiles.
struct JudgedSeries {
  std::span<const Row> stats;
  stats::Verdict worst = stats::Verdict::ok;
  bool is_suspect = false;  // Some row is.
  std::size_t metric = 0;   // Its place among those of the selection.
};

// `rows` are of latency_gate, ordered by series and percentile. The result keeps that order.
std::vector<JudgedSeries> judged_series(const Rows& rows);

bool any_row(std::span<const JudgedSeries> all, const auto& test) {
  return std::ranges::any_of(
      all, [&](const JudgedSeries& series) { return std::ranges::any_of(series.stats, test); });
}

class VerdictCounts {
 public:
  void add(stats::Verdict verdict) { ++counts_[static_cast<std::size_t>(verdict)]; }
  // "2 regressed, 1 removed, 5 ok"; empty if there are none.
  std::string text() const;

 private:
  std::array<std::int64_t, stats::verdict_names.size()> counts_{};
};

// `diff`, the rows of latency_diff for the same series in the same order, with each one's verdicts.
// The `usual_stats` have their columns even if no series is judged on them. Those of resources come
// last.
Rows judged_rows(const Rows& diff, std::span<const JudgedSeries> series,
                 std::span<const std::string> usual_stats);

}  // namespace latdb

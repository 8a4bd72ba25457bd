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

// Of a row of latency_gate.
stats::Verdict verdict_of(const Row& row);
// Whether its estimate is over budget, though not even the samples prove that.
bool is_suspect(const Row& row);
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
// The `usual_stats` have their columns even if no series is judged on them.
Rows judged_rows(const Rows& diff, std::span<const JudgedSeries> series,
                 std::span<const std::string> usual_stats);

}  // namespace latdb

#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "ext/stats/gate/verdict.hpp"
#include "src/render/row_writer.hpp"

// Prints what `diff` finds.
namespace latdb {

// Of a row of latency_gate.
stats::Verdict verdict_of(const Row& row);

// The rows of latency_gate for one series, in the order of their percentiles.
struct JudgedSeries {
  std::span<const Row> stats;
  stats::Verdict worst = stats::Verdict::ok;
  bool is_suspect = false;  // Some estimate is over budget, but not proven to be.
};

// `rows` are of latency_gate, ordered by series and percentile. The result keeps that order.
std::vector<JudgedSeries> judged_series(const Rows& rows);

class VerdictCounts {
 public:
  void add(stats::Verdict verdict) { ++counts_[static_cast<std::size_t>(verdict)]; }
  // "2 regressed, 1 removed, 5 ok"; empty if there are none.
  std::string text() const;

 private:
  std::array<std::int64_t, stats::verdict_names.size()> counts_{};
};

struct GateReport {
  std::string base;  // As the heading describes each run.
  std::string head;
  std::vector<JudgedSeries> series;
  bool is_strict = false;
  std::string differing_tags{};
  std::string filter{};  // The conditions on both sides, as typed.
};

// What write_gate_report() says of the series, for other layouts. Sorts them worst first.
struct GateSummary {
  TextTable::Cell conclusion;
  std::string warning;  // Empty if every verdict rests on repeated executions.
  std::string legend;   // What the figures are; empty if that is plain.
};
GateSummary summarize_gate(std::vector<JudgedSeries>& series, bool is_strict);

// The table, worst first, with its notes and conclusion. For the two formats for people.
void write_gate_report(Output& out, OutputFormat format, GateReport report);

// `diff`, the rows of latency_diff for the same series in the same order, with each one's verdicts.
Rows judged_rows(const Rows& diff, std::span<const JudgedSeries> series);

}  // namespace latdb

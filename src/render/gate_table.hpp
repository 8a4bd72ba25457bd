#pragma once

// Prints what `diff` finds.

#include "src/render/gate_conclusion.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

// "+7.2% to +9.0%". Empty if the row has no interval.
std::string interval_text(const Row& row);
// What the row compares, for the side "base" or "head".
std::string side_figure(const Row& row, const std::string& side);

// Failures come first, then unproven excesses, one-sided series and open questions.
void sort_worst_first(std::vector<JudgedSeries>& all);

// A few sentences on what the figures are. None if that is plain.
std::vector<std::string> gate_legend(std::span<const JudgedSeries> all);

// Empty if every verdict rests on repeated executions, or needs none.
std::string single_execution_remark(std::span<const JudgedSeries> all,
                                    std::optional<double> noise_pct);

struct GateReport {
  // Where a change comes from, such as a commit.
  struct Cause {
    std::string title;
    std::vector<std::string> details{};
  };

  std::span<const JudgedSeries> series;  // Worst first.
  TextTable::Cell headline;
  std::string heading;               // Which runs were compared.
  std::vector<std::string> remarks;  // Sentences on how.
  std::string
      reason;    // Why a gate could not judge. Markdown is read without stderr, so it has that.
  Rows rates{};  // As RateDiff::most_moved() gives them.
  std::vector<Cause> causes{};
};

// The table, with its notes and conclusion. For the two formats for people.
void write_gate_report(Output& out, OutputFormat format, const GateReport& report);

}  // namespace latdb

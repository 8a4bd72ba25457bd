#pragma once

#include <string>
#include <vector>

#include "ext/stats/gate/metric.hpp"
#include "ext/values/time_zone.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

// A row is a group, or windows without a sample, or the groups that are not shown, or all.
enum class RowRole : std::uint8_t { group, silence, rest, all };

struct ReportLayout {
  struct Percentile {
    double fraction;
    std::string column;
  };

  struct Line {
    RowRole role;
    bool is_partial;   // Its rates are over only part of its window.
    Value window_end;  // Of a silence.
  };

  std::vector<std::string> keys;  // The columns that tell the rows apart.
  std::vector<Percentile> percentiles;
  std::vector<stats::Metric> kinds;  // For each row,
  std::vector<Line> lines;           // and so are these.
  std::string sorted_by;
  // The last key is the start of a window, and each series' windows follow one another.
  bool has_windows = false;
  TimeZone zone;               // In which those are shown.
  bool has_objective = false;  // There are the columns met_pct and goodput_per_s,
  bool has_tokens = false;     // output_tokens_per_s,
  bool has_verdicts = false;   // and verdict and broken.
};

// Prints rows with the columns of latency_report for people, in at most 120 columns. A percentile
// that has too few samples to be anything but the maximum is marked, and so is a window whose p99
// stands out. The `remarks` go below.
void write_report(Output& out, OutputFormat format, const Rows& rows, const ReportLayout& layout,
                  std::vector<std::string> remarks);

// Prints rows of job_report exactly as the column log's own summary script does.
void write_job_summary(Output& out, const Rows& rows);

}  // namespace latdb

#pragma once

#include <string>
#include <vector>

#include "ext/stats/gate/metric.hpp"
#include "ext/values/time_zone.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

struct ReportLayout {
  struct Percentile {
    double fraction;
    std::string column;
  };

  std::vector<std::string> keys;  // The columns that tell the rows apart.
  std::vector<Percentile> percentiles;
  std::vector<stats::Metric> kinds;  // For each row.
  // The last key is the start of a window, and each series' windows follow one another.
  bool has_windows = false;
  TimeZone zone;               // In which those are shown.
  bool has_objective = false;  // There is the column met_pct,
  bool has_verdicts = false;   // and there are verdict and broken.
};

// Prints rows with the columns of latency_report for people. A percentile that has too few samples
// to be anything but the maximum is marked, and so is a window whose p99 stands out. A `remark`
// goes below.
void write_report(Output& out, OutputFormat format, const Rows& rows, const ReportLayout& layout,
                  const std::string& remark);

// Prints rows of job_report exactly as the column log's own summary script does.
void write_job_summary(Output& out, const Rows& rows);

}  // namespace latdb

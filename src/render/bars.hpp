#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ext/stats/gate/metric.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

// The histograms of one series in one or two runs, on shared buckets.
struct Bars {
  struct Side {
    std::string run;
    std::uint64_t count = 0;
    Value p50_us;
    Value p99_us;
  };
  // Occupied on at least one side.
  struct Bucket {
    stats::Number lower_us;
    stats::Number upper_us;
    std::vector<std::uint64_t> counts;  // One for each side.
  };

  stats::Metric metric;
  std::vector<Side> sides;
  std::vector<Bucket> buckets;  // Ascending.
};

// Prints a line for each bucket and for each gap, within the screen's width.
void write_bars(Output& out, OutputFormat format, const TextTable::Cell& title, const Bars& bars);

// A bucket's bound without rounding, unlike readable_duration(): "1.015 ms", "4500 s".
std::string readable_bound(double microseconds);

}  // namespace latdb

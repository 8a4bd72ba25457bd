#pragma once

#include <cstddef>

#include "ext/values/time_zone.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

struct LastingStep {
  std::size_t place;  // Of the first run at the new level.
  const char* stat;
  Value percent;
  bool is_relative;  // To the suite.
};
// Those worth listing, of all the rows of latency_trend for one series.
std::vector<LastingStep> lasting_steps(std::span<const Row> whole);

// Prints rows of latency_trend for people: each series' sparklines over its `most_runs` latest
// runs, those runs one by one if `lists_runs` or the series is the only one, and the lasting steps
// of its whole history.
class TrendWriter {
 public:
  TrendWriter(Output& out, OutputFormat format, std::size_t most_runs, bool lists_runs,
              const TimeZone& zone);

  // `whole` is all the rows of one series, by position.
  void add(std::span<const Row> whole);
  void finish();

 private:
  void write_series();

  Output& out_;
  OutputFormat format_;
  std::size_t most_runs_;
  bool lists_runs_;
  TimeZone zone_;
  TextTable sparklines_;
  std::vector<Row> listed_runs_;
  TextTable steps_;
  std::size_t longest_ = 0;
};

}  // namespace latdb

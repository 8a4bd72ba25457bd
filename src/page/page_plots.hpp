#pragma once

#include <string>
#include <vector>

#include "src/page/json_text.hpp"
#include "src/page/page_series.hpp"

namespace latdb {

// The data behind each series' plots, whose size does not grow with the samples. A list "by run"
// has null for a run without times.
//
//   spectrum   By run: the percentiles at fractions(), up to the first that is the maximum.
//   histogram  `edges`, ascending, and by run the `counts` between them.
//   timeline   By run: the samples in order, cut into equal stretches. Stretch i of k starts at
//              sample floor(i * n / k). Each has a `median`, a `max` unless all are single samples,
//              and `at_ms` after the first if the samples are of one source and carry rising times.
//              Null for the samples of a histogram, which have no order.
//   trend      `p50` and `p99` in each of trend_runs(), if a run besides those shown has them.
class PagePlots {
 public:
  // The more series share the page, the coarser their plots.
  PagePlots(Database& database, std::vector<std::string> runs, std::size_t series_count);

  JsonText fractions() const;
  JsonText trend_runs() const;
  // Null if the series has no times. `sweeps` is passed on as a member of that name.
  JsonText of(const PageSeries& series, const JsonText& sweeps);

 private:
  JsonText timeline(const Parameters& series, std::uint64_t count);
  JsonText trend(const PageSeries& series);

  Database& database_;
  std::vector<std::string> runs_;
  std::size_t stretches_;
  int buckets_;
  std::vector<double> fractions_;
  Rows trend_runs_;
};

}  // namespace latdb

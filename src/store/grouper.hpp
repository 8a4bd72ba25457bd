#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ext/stats/value_list.hpp"
#include "src/store/batch.hpp"

namespace latdb {

// Samples in the order of their file.
struct Arrivals {
  struct Entry {
    SeriesId series;
    std::uint32_t bytes;
  };

  void clear();

  std::vector<Batch::Series> new_series;  // Their ids continue those before.
  std::vector<Entry> entries;
  packed::Buffer samples;
  packed::ColumnSet columns = 0;
  std::vector<Batch::Jobs> jobs;
};

// Sorts arrivals by series into batches, leaving out the warm-up, and builds each series'
// distributions on the way.
class Grouper {
 public:
  Grouper(std::int64_t warmup, Detail detail, std::function<void(Batch)> deliver);

  void add(Arrivals& arrivals);
  // Delivers the remaining distributions.
  SampleCounts finish();

 private:
  // What sorting touches for every sample, apart from the rest so that it stays in the cache.
  struct Tally {
    std::uint32_t count = 0;
    std::uint32_t bytes = 0;  // And then the place of the series' next sample.
  };
  struct Series {
    Batch::Series key;
    bool is_delivered = false;
    std::int64_t warmup_left = 0;
    // Since its last distribution:
    stats::ValueList times;
    Batch::Totals totals;
  };

  void drop_warmup(Arrivals& arrivals);
  Batch sort_by_series(const Arrivals& arrivals);
  void accumulate(Batch& batch);
  void deliver_distributions();

  std::int64_t warmup_;
  Detail detail_;
  std::function<void(Batch)> deliver_;
  std::vector<Series> series_;
  std::vector<Tally> tallies_;
  std::vector<Batch::Jobs> jobs_;
  std::size_t times_held_ = 0;
  SampleCounts counts_;
};

}  // namespace latdb

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/store/packed_samples.hpp"

namespace latdb {

// What the reading thread hands to the writing one at a time.
struct Batch {
  // A series, before its first samples.
  struct Series {
    SeriesId id;
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
  };
  // Consecutive samples of one series.
  struct Segment {
    SeriesId series;
    std::int64_t count;
    std::string samples;
  };
  // A row of latdb_distribution.
  struct Totals {
    std::int64_t n_samples = 0;
    std::int64_t n = 0;
    std::int64_t n_failed = 0;
    std::optional<double> mem_read_sum;
    std::optional<double> mem_write_sum;
  };
  struct Distribution {
    SeriesId series;
    Totals totals;
    std::string wall_order;
    std::string wall_dist;
  };
  struct Jobs {
    SeriesId series;
    std::int64_t count;
  };

  std::vector<Series> series;
  std::vector<Segment> segments;
  std::vector<Distribution> distributions;
  std::vector<Jobs> jobs;
  std::shared_ptr<const Profile> profile;
  packed::ColumnSet columns = 0;  // Those that any sample has.
  std::size_t bytes = 0;
};

}  // namespace latdb

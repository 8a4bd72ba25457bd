#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/store/packed_samples.hpp"

namespace latdb {

// Whether to store the samples themselves, or only their distributions, which is enough for a
// report on a file that is not kept.
enum class Detail : std::uint8_t { samples, distributions };

struct ProfileCounts {
  std::int64_t stacks = 0;
  std::int64_t weight = 0;
  std::string event;
  std::string unit;
};

struct SampleCounts {
  std::int64_t samples = 0;
  std::int64_t series = 0;
  std::int64_t failed = 0;
  std::int64_t without_time = 0;
  std::int64_t warmup = 0;  // Left out.
  std::optional<ProfileCounts> profile;
};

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
  packed::Buffer samples;  // Those of each segment in turn.
  std::vector<Distribution> distributions;
  std::vector<Jobs> jobs;
  std::shared_ptr<const Profile> profile;
  packed::ColumnSet columns = 0;  // Those that any sample has.
  std::size_t bytes = 0;
};

}  // namespace latdb

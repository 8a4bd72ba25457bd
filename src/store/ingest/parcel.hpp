#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ext/base/rows.hpp"
#include "ext/columns/block.hpp"
#include "src/read/sink.hpp"

namespace latdb {

// How to store samples: as rows, only as packed blocks, or only their distributions, which is
// enough for a report on a file that is not kept.
enum class Detail : std::uint8_t { samples, packed, distributions };

struct ProfileCounts {
  std::int64_t stacks = 0;
  std::int64_t weight = 0;
  std::string event;
  std::string unit;
};

struct SampleCounts {
  // Of the same series, as far as they go.
  void add(const SampleCounts& later) {
    samples += later.samples;
    series = std::max(series, later.series);
    failed += later.failed;
    without_time += later.without_time;
  }

  std::int64_t samples = 0;
  std::int64_t series = 0;
  std::int64_t failed = 0;
  std::int64_t without_time = 0;
  std::int64_t warmup = 0;  // Left out.
  std::optional<ProfileCounts> profile;
};

// What the reading thread hands to the writing one at a time.
struct Parcel {
  // A series, before its first samples.
  struct Series {
    SeriesId id;
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
    bool is_unordered = false;
  };
  // Consecutive samples of one series.
  struct Segment {
    SeriesId series;
    std::size_t rows;
    std::optional<StoredBlock> block{};  // Its ids count from 0.
  };
  struct Piece {
    SeriesId series;
    std::vector<Value> values;  // Of `piece_columns`.
  };
  struct Jobs {
    SeriesId series;
    std::int64_t count;
  };

  std::vector<Series> series;
  std::vector<Segment> segments;
  Columns rows;  // Those of each segment in turn, if they are to be rows.
  std::vector<Piece> pieces;
  std::vector<Jobs> jobs;
  std::shared_ptr<const Profile> profile;
  std::size_t bytes = 0;
};

}  // namespace latdb

#pragma once

#include <functional>
#include <vector>

#include "src/store/ingest/block_builder.hpp"
#include "src/store/piece.hpp"

namespace latdb {

// Sorts samples by series into batches, and builds each series' pieces and blocks on the way.
class Grouper {
 public:
  Grouper(Detail detail, std::function<void(Batch)> deliver);

  // `new_series` continue the ids of those before. Leaves `rows` empty, with their memory.
  void add(std::vector<Batch::Series> new_series, SampleRows& rows);
  // Delivers the remaining pieces, and the `jobs` of the first series of each name.
  SampleCounts finish(const std::vector<Batch::Jobs>& jobs);

 private:
  struct Series {
    Batch::Series key;
    bool is_delivered = false;
    PieceBuilder piece;
  };

  Batch sort_by_series(SampleRows& rows);
  void accumulate(Batch& batch);
  void deliver_pieces();

  Detail detail_;
  std::function<void(Batch)> deliver_;
  std::vector<Series> series_;
  // For each series, zero between batches. Apart from the rest, so that it stays in the cache.
  std::vector<std::uint32_t> tallies_;
  std::int64_t times_held_ = 0;
  SampleCounts counts_;
  std::optional<BlockBuilder> blocks_;
};

}  // namespace latdb

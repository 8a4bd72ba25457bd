#pragma once

#include "ext/base/workers.hpp"
#include "src/store/ingest/batch.hpp"

namespace latdb {

// Collects each series' samples from batch to batch, and encodes them as blocks on other threads.
// A cache passes over the series that have too few samples at a time to be worth their memory.
class BlockBuilder {
 public:
  explicit BlockBuilder(BlockUse use);

  // Takes the rows of `batch`, and gives it the blocks that have been finished meanwhile.
  void add(Batch& batch);
  // Gives it all that are left.
  void finish(Batch& batch);

 private:
  struct Series {
    std::unique_ptr<Samples> open;
    bool has_block = false;
  };

  void add_segment(const SampleRows& rows, const SampleRows::Word* first,
                   const Batch::Segment& segment);
  void close(SeriesId id);
  void close_all();
  void hand_over(Batch& batch);

  BlockUse use_;
  std::vector<Series> series_;
  std::int64_t rows_seen_ = 0;
  std::int64_t samples_closed_ = 0;
  std::size_t bytes_held_ = 0;
  std::vector<Batch::Block> finished_;
  Workers<Batch::Block> workers_;
};

}  // namespace latdb

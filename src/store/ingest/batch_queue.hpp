#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "src/store/ingest/batch.hpp"

namespace latdb {

// Carries batches from one thread to another, holding a bounded number of bytes.
class BatchQueue {
 public:
  // Waits for room. Returns false, dropping the batch, if the queue is closed.
  bool push(Batch batch);
  // Waits for a batch. Returns nothing once the queue is closed and empty.
  std::optional<Batch> pop();
  // Either side may close.
  void close();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace latdb

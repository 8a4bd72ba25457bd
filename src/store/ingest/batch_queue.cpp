#include "src/store/ingest/batch_queue.hpp"

#include "ext/base/limits.hpp"

namespace latdb {

bool BatchQueue::push(Batch batch) {
  // Enough to keep the writer busy while the reader sorts a set of distributions.
  constexpr std::size_t capacity = 32 * limits::mebibyte;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || bytes_ == 0 || bytes_ + batch.bytes <= capacity; });
  if (closed_) return false;
  bytes_ += batch.bytes;
  batches_.push_back(std::move(batch));
  changed_.notify_all();
  return true;
}

std::optional<Batch> BatchQueue::pop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || !batches_.empty(); });
  if (batches_.empty()) return std::nullopt;
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  bytes_ -= batch.bytes;
  changed_.notify_all();
  return batch;
}

void BatchQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace latdb

#include "src/store/ingest/parcel_queue.hpp"

#include "ext/base/limits.hpp"

namespace latdb {

bool ParcelQueue::push(Parcel parcel) {
  // Enough to keep the writer busy while the reader sorts a set of distributions.
  constexpr std::size_t capacity = 32 * limits::mebibyte;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || bytes_ == 0 || bytes_ + parcel.bytes <= capacity; });
  if (closed_) return false;
  bytes_ += parcel.bytes;
  parcels_.push_back(std::move(parcel));
  changed_.notify_all();
  return true;
}

std::optional<Parcel> ParcelQueue::pop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return closed_ || !parcels_.empty(); });
  if (parcels_.empty()) return std::nullopt;
  Parcel parcel = std::move(parcels_.front());
  parcels_.pop_front();
  bytes_ -= parcel.bytes;
  changed_.notify_all();
  return parcel;
}

void ParcelQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace latdb

#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "src/store/ingest/parcel.hpp"

namespace latdb {

// Carries parcels from one thread to another, holding a bounded number of bytes.
class ParcelQueue {
 public:
  // Waits for room. Returns false, dropping the parcel, if the queue is closed.
  bool push(Parcel parcel);
  // Waits for a parcel. Returns nothing once the queue is closed and empty.
  std::optional<Parcel> pop();
  // Either side may close.
  void close();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Parcel> parcels_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace latdb

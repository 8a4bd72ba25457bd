#include "ext/stats/numbers/key_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <new>

namespace latdb::stats {

KeyBuffer::KeyBuffer(std::span<const Key> keys) {
  resize(keys.size());
  std::copy(keys.begin(), keys.end(), data_);
}

void KeyBuffer::reserve(std::size_t capacity) {
  if (capacity <= capacity_) return;
  if (capacity > SIZE_MAX / sizeof(Key)) throw std::bad_alloc();
  void* const grown = std::realloc(data_, capacity * sizeof(Key));
  if (grown == nullptr) throw std::bad_alloc();
  data_ = static_cast<Key*>(grown);
  capacity_ = capacity;
}

void KeyBuffer::prefer_huge_pages() {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* start = data_;
  std::size_t bytes = capacity_ * sizeof(Key);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace latdb::stats

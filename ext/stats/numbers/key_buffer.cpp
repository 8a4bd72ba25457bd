#include "ext/stats/numbers/key_buffer.hpp"

#include <algorithm>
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

}  // namespace latdb::stats

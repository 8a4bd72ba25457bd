#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

namespace latdb::stats {

// An integer that stands for a value and sorts as the values do.
using Key = std::int64_t;

// A growing array of keys. Unlike std::vector it grows with realloc, which moves a large array by
// remapping its pages: nothing is copied, and the old and the new array never both take memory.
class KeyBuffer {
 public:
  KeyBuffer() = default;
  explicit KeyBuffer(std::span<const Key> keys);
  KeyBuffer(const KeyBuffer& other) : KeyBuffer(std::span<const Key>(other.data_, other.size_)) {}
  KeyBuffer(KeyBuffer&& other) noexcept { swap(other); }
  KeyBuffer& operator=(KeyBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~KeyBuffer() { std::free(data_); }

  void push_back(Key key) {
    if (size_ == capacity_) [[unlikely]]
      reserve(size_ + size_ / 2 + 3);
    data_[size_++] = key;
  }
  void reserve(std::size_t capacity);
  // For a large buffer that will all be used: small pages cost more to get than to fill.
  void prefer_huge_pages();
  // Added keys are unset.
  void resize(std::size_t size) {
    reserve(size);
    size_ = size;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Key* begin() { return data_; }
  Key* end() { return data_ + size_; }
  const Key* begin() const { return data_; }
  const Key* end() const { return data_ + size_; }
  Key& operator[](std::size_t index) { return data_[index]; }
  Key operator[](std::size_t index) const { return data_[index]; }

 private:
  void swap(KeyBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Key* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace latdb::stats

#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "ext/stats/numbers/key_buffer.hpp"
#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

// Negative reals have their lower bits flipped, which makes the bits sort as integers.
constexpr Key key_of_real(double value) {
  const auto bits = std::bit_cast<Key>(value + 0.0);  // Adding 0.0 turns -0.0 into 0.0.
  return bits ^ ((bits >> 63) & std::numeric_limits<Key>::max());
}

constexpr double real_of_key(Key key) {
  return std::bit_cast<double>(key ^ ((key >> 63) & std::numeric_limits<Key>::max()));
}

// Whether `value` is a 64-bit integer of the size at which doubles stop holding every integer.
constexpr bool is_wide(Number value) {
  const double real = value.as_real();
  if (real > -0x1p53 && real < 0x1p53) return false;
  return value.is_integer() || (real >= -0x1p63 && real < 0x1p63);
}

// Only for wide values.
constexpr std::int64_t wide_integer(Number value) {
  return value.is_integer() ? value.as_integer() : static_cast<std::int64_t>(value.as_real());
}

// Finite numbers in arrival order, at 8 bytes each (16 for wide ones). Empty, it allocates nothing.
class ValueList {
 public:
  // Marks the place of a wide value among the keys. As a real it would be a NaN.
  static constexpr Key wide_mark = std::numeric_limits<Key>::max();

  void push(Number value) {
    has_integer_ |= value.is_integer();
    if (is_wide(value)) [[unlikely]] {
      wide_.push_back(wide_integer(value));
      keys_.push_back(wide_mark);
    } else {
      keys_.push_back(key_of_real(value.as_real()));
    }
  }

  std::size_t size() const { return keys_.size(); }
  bool empty() const { return keys_.empty(); }
  void reserve(std::size_t size) { keys_.reserve(size); }
  // Also frees the memory.
  void clear() { *this = ValueList(); }

  // Whether any value was pushed as an integer.
  bool has_integer() const { return has_integer_; }
  // For a caller that fills keys() itself.
  void note_integer() { has_integer_ = true; }
  // One per value: its `key_of_real`, or `wide_mark`.
  KeyBuffer& keys() { return keys_; }
  const KeyBuffer& keys() const { return keys_; }
  // The wide values, in the order of their marks.
  KeyBuffer& wide() { return wide_; }
  const KeyBuffer& wide() const { return wide_; }

  // Calls `visit(Number)` in arrival order. Only wide values come as integers.
  template <class Visit>
  void for_each(Visit visit) const {
    const Key* next_wide = wide_.begin();
    for (const Key key : keys_) {
      visit(key == wide_mark ? Number::integer(*next_wide++) : Number::real(real_of_key(key)));
    }
  }

 private:
  KeyBuffer keys_;
  KeyBuffer wide_;
  bool has_integer_ = false;
};

}  // namespace latdb::stats

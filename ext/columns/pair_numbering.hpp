#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace latdb {

// Numbers the pairs that it is given, from 0 in order of first appearance. It is asked once for
// each sample, which a standard map would make the slowest step of a slice.
class PairNumbering {
 public:
  std::uint32_t number_of(std::int64_t one, std::uint32_t other) {
    Slot& slot = slot_of(one, other);
    if (slot.number != unused) [[likely]]
      return slot.number;
    slot = {one, other, size_};
    if (++size_ * std::size_t{4} > slots_.size()) grow();
    return size_ - 1;
  }

  std::size_t size() const { return size_; }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;
  struct Slot {
    std::int64_t one = 0;
    std::uint32_t other = 0;
    std::uint32_t number = unused;
  };

  Slot& slot_of(std::int64_t one, std::uint32_t other) {
    const std::uint64_t mixed = static_cast<std::uint64_t>(one) * 0x9e3779b97f4a7c15 + other;
    for (std::size_t place = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9 >> 32;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.number == unused || (slot.one == one && slot.other == other)) return slot;
    }
  }

  void grow() {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 4))) {
      if (old.number != unused) slot_of(old.one, old.other) = old;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  std::uint32_t size_ = 0;
};

}  // namespace latdb

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ext/stats/coding.hpp"
#include "ext/stats/numbers/value_list.hpp"

namespace latdb::stats {

// Keys in ascending order. Each has its count in `counts`; where that is empty, equal keys repeat.
struct SortedKeys {
  Coding coding;
  KeyBuffer keys;
  std::vector<std::uint64_t> counts;

  // Calls `visit(Key, count)` for each distinct key.
  template <class Visit>
  void for_each(Visit visit) const {
    const std::span<const Key> all = keys;
    for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
      while (++end < all.size() && all[end] == all[first]) {
      }
      visit(all[first], counts.empty() ? end - first : counts[first]);
    }
  }
  // The key with `index` keys before it. Linear in the distinct keys where they have counts.
  Key at(std::uint64_t index) const;
};

// These count the keys where most lie close together, and otherwise sort them by radix. The first
// then sorts a copy; the second sorts in place, with a few megabytes of scratch space.
SortedKeys sort_keys(Coding coding, const KeyBuffer& keys);
SortedKeys sort_keys(Coding coding, KeyBuffer&& keys);

// A copy in which no key repeats, if they may now and it is neither too small to gain nor large.
// Where repeats come at random, for_each() on the copy is much quicker.
std::optional<SortedKeys> with_counts(const SortedKeys& sorted);

// Finds the key that sorting would put at an index, in linear time, reordering the keys as it goes.
// Further calls for ascending indexes of the same keys search only above the last one.
class KeySelector {
 public:
  Key select(std::span<Key> keys, std::size_t index);

 private:
  std::size_t size_ = 0;
  std::size_t settled_ = 0;  // Keys before this index are at or below all that follow.
};

// Picks pivots for selection from small samples. Only speed depends on what it picks.
class PivotSampler {
 public:
  // A position in the `stratum`-th of `strata` equal parts of `size` positions. They ascend.
  std::uint64_t position(std::size_t stratum, std::size_t strata, std::uint64_t size);

  // The place in a sorted sample that is just past where `index` of `size` should be, on the side
  // that most probably leaves `index` in the smaller part.
  static std::size_t aim(std::size_t sample_size, std::uint64_t index, std::uint64_t size);

 private:
  std::uint64_t state_ = 0;
};

}  // namespace latdb::stats

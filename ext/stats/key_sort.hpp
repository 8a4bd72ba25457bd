#pragma once

#include <cstdint>
#include <span>

#include "ext/stats/value_list.hpp"

namespace latdb::stats {

// Sorts in place, by counting or by radix, with a few megabytes of scratch space at most.
void sort_keys(std::span<Key> keys);

// The key that sorting would put at `index`, in linear time. Reorders as std::nth_element does.
Key select_key(std::span<Key> keys, std::size_t index);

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

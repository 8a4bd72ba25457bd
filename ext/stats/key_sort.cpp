#include "ext/stats/key_sort.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {
namespace {

constexpr std::size_t comparison_sort_limit = 48;
// With its scratch copy, this many keys stay in the processor's cache.
constexpr std::size_t radix_sort_limit = std::size_t{1} << 18;
constexpr std::uint64_t counting_range_limit = std::uint64_t{1} << 22;
// After this many splits the pivots have been so poor that the standard library takes over.
constexpr int split_limit = 64;

std::uint64_t key_distance(Key from, Key to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

// Moves the keys that pass `test` to the front and counts them. There is no branch to mispredict.
template <class Test>
std::size_t move_to_front(std::span<Key> keys, Test test) {
  Key* boundary = keys.data();
  for (Key& slot : keys) {
    const Key key = slot;
    slot = *boundary;
    *boundary = key;
    boundary += test(key);
  }
  return static_cast<std::size_t>(boundary - keys.data());
}

void sort_sample(std::span<const Key> keys, std::span<Key> sample, PivotSampler& sampler) {
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = keys[sampler.position(i, sample.size(), keys.size())];
  }
  std::sort(sample.begin(), sample.end());
}

// Keys before `lower_end` are below the pivot, keys from `upper_start` are at or above it, and any
// in between equal it. Both outer parts are smaller than the whole.
struct KeySplit {
  std::size_t lower_end;
  std::size_t upper_start;
};

KeySplit split_near(std::span<Key> keys, std::size_t index, PivotSampler& sampler) {
  std::array<Key, 255> storage;  // Filled as far as it is used.
  const std::span sample(storage.data(), std::clamp<std::size_t>(keys.size() / 128, 3, 255));
  sort_sample(keys, sample, sampler);
  const Key pivot = sample[PivotSampler::aim(sample.size(), index, keys.size())];

  const std::size_t below = move_to_front(keys, [pivot](Key key) { return key < pivot; });
  if (below > 0) return {below, below};
  return {0, move_to_front(keys, [pivot](Key key) { return key == pivot; })};
}

class KeySorter {
 public:
  void sort(std::span<Key> keys, int splits_left) {
    if (keys.size() <= comparison_sort_limit || splits_left == 0) {
      std::sort(keys.begin(), keys.end());
    } else if (keys.size() <= radix_sort_limit) {
      sort_by_radix(keys);
    } else {
      const KeySplit split = split_near(keys, keys.size() / 2, sampler_);
      sort(keys.first(split.lower_end), splits_left - 1);
      sort(keys.subspan(split.upper_start), splits_left - 1);
    }
  }

 private:
  void sort_by_radix(std::span<Key> keys) {
    Key least = keys[0];
    Key greatest = keys[0];
    for (const Key key : keys) {
      least = std::min(least, key);
      greatest = std::max(greatest, key);
    }
    if (least == greatest) return;
    const int bits = bit_length(key_distance(least, greatest));
    const int widest_digit = std::min(bit_length(keys.size()), 12);
    const int passes = (bits + widest_digit - 1) / widest_digit;
    const int digit_bits = (bits + passes - 1) / passes;
    const std::uint64_t mask = (std::uint64_t{1} << digit_bits) - 1;

    if (scratch_.size() < keys.size()) scratch_.resize(keys.size());
    std::span<Key> from = keys;
    std::span<Key> to(scratch_.begin(), keys.size());
    for (int shift = 0; shift < bits; shift += digit_bits) {
      const auto digit = [=](Key key) { return key_distance(least, key) >> shift & mask; };
      counts_.assign(mask + 1, 0);
      for (const Key key : from) ++counts_[digit(key)];
      std::uint32_t start = 0;
      for (std::uint32_t& count : counts_) start += std::exchange(count, start);
      for (const Key key : from) to[counts_[digit(key)]++] = key;
      std::swap(from, to);
    }
    if (from.data() != keys.data()) std::copy(from.begin(), from.end(), keys.begin());
  }

  PivotSampler sampler_;
  std::vector<std::uint32_t> counts_;
  KeyBuffer scratch_;
};

// Keys from `least` up to `least + size`, which is excluded.
struct KeyRange {
  Key least;
  std::uint64_t size;
};

// A range that holds nearly all the keys and is small enough to give each a counter.
std::optional<KeyRange> dense_range(std::span<const Key> keys) {
  std::array<Key, 128> sample;  // Filled before it is read.
  if (keys.size() < 16 * sample.size() || keys.size() > UINT32_MAX) return std::nullopt;
  PivotSampler sampler;
  sort_sample(keys, sample, sampler);
  const std::uint64_t limit = std::min<std::uint64_t>(keys.size() / 2, counting_range_limit);
  if (key_distance(sample.front(), sample[sample.size() * 7 / 8]) >= limit) return std::nullopt;
  return KeyRange{sample.front(), std::min(key_distance(sample.front(), sample.back()), limit) + 1};
}

SortedKeys sort_by_counting(Coding coding, std::span<const Key> keys, KeyRange range) {
  std::vector<std::uint32_t> counters(range.size);
  SortedKeys outliers;
  for (const Key key : keys) {
    const std::uint64_t offset = key_distance(range.least, key);
    if (offset < range.size) [[likely]] {
      ++counters[offset];
    } else {
      outliers.keys.push_back(key);
    }
  }
  KeySorter().sort(outliers.keys, split_limit);

  // One spare slot lets each counter be written out before it is known to be in use.
  const auto unused = static_cast<std::size_t>(std::count(counters.begin(), counters.end(), 0U));
  const std::size_t room = range.size - unused + outliers.keys.size() + 1;
  SortedKeys sorted{coding, {}, std::vector<std::uint64_t>(room)};
  sorted.keys.resize(room);
  std::size_t size = 0;
  const auto append = [&](Key key, std::uint64_t count) {
    sorted.keys[size] = key;
    sorted.counts[size] = count;
    size += count > 0 ? 1 : 0;
  };
  outliers.for_each(
      [&](Key key, std::uint64_t count) { append(key, key < range.least ? count : 0); });
  for (std::size_t i = 0; i < range.size; ++i)
    append(range.least + static_cast<Key>(i), counters[i]);
  outliers.for_each(
      [&](Key key, std::uint64_t count) { append(key, key > range.least ? count : 0); });
  sorted.keys.resize(size);
  sorted.counts.resize(size);
  return sorted;
}

// Reorders as std::nth_element does.
Key select_key(std::span<Key> keys, std::size_t index) {
  if (std::is_sorted(keys.begin(), keys.end())) return keys[index];
  PivotSampler sampler;
  for (int splits = 0; splits < split_limit && keys.size() > comparison_sort_limit; ++splits) {
    const KeySplit split = split_near(keys, index, sampler);
    if (index < split.lower_end) {
      keys = keys.first(split.lower_end);
    } else if (index < split.upper_start) {
      return keys[index];
    } else {
      keys = keys.subspan(split.upper_start);
      index -= split.upper_start;
    }
  }
  std::nth_element(keys.data(), keys.data() + index, keys.data() + keys.size());
  return keys[index];
}

}  // namespace

Key SortedKeys::at(std::uint64_t index) const {
  if (counts.empty()) return keys[index];
  std::size_t i = 0;
  for (; index >= counts[i]; ++i) index -= counts[i];
  return keys[i];
}

SortedKeys sort_keys(Coding coding, const KeyBuffer& keys) {
  if (const auto range = dense_range(keys)) return sort_by_counting(coding, keys, *range);
  return sort_keys(coding, KeyBuffer(keys));
}

SortedKeys sort_keys(Coding coding, KeyBuffer&& keys) {
  if (const auto range = dense_range(keys)) return sort_by_counting(coding, keys, *range);
  KeySorter().sort(keys, split_limit);
  return {coding, std::move(keys), {}};
}

std::optional<SortedKeys> with_counts(const SortedKeys& sorted) {
  const std::span<const Key> keys = sorted.keys;
  if (!sorted.counts.empty() || keys.size() < 256 || keys.size() > radix_sort_limit)
    return std::nullopt;
  SortedKeys counted{sorted.coding, {}, std::vector<std::uint64_t>(keys.size())};
  counted.keys.resize(keys.size());
  Key* const distinct = counted.keys.begin();
  std::uint64_t* const ends = counted.counts.data();
  std::size_t last = 0;
  Key before = keys.front();
  for (std::size_t i = 0; i < keys.size(); before = keys[i++]) {
    last += keys[i] != before ? 1U : 0U;
    distinct[last] = keys[i];
    ends[last] = i + 1;
  }
  counted.keys.resize(last + 1);
  counted.counts.resize(last + 1);
  std::adjacent_difference(counted.counts.begin(), counted.counts.end(), counted.counts.begin());
  return counted;
}

Key KeySelector::select(std::span<Key> keys, std::size_t index) {
  const std::size_t first = keys.size() == size_ && index >= settled_ ? settled_ : 0;
  size_ = keys.size();
  settled_ = index;
  return select_key(keys.subspan(first), index - first);
}

std::uint64_t PivotSampler::position(std::size_t stratum, std::size_t strata, std::uint64_t size) {
  // Knuth's MMIX generator, of which only the high bits count.
  state_ = state_ * 6364136223846793005 + 1442695040888963407;
  return low_word((Uint128{size} * stratum + high_word(Uint128{state_} * size)) / strata);
}

std::size_t PivotSampler::aim(std::size_t sample_size, std::uint64_t index, std::uint64_t size) {
  const auto count = static_cast<double>(sample_size);
  const double share = static_cast<double>(index) / static_cast<double>(size);
  const double margin = std::sqrt(count * share * (1 - share)) + 0.5;
  const double place = count * share + (share < 0.5 ? margin : -margin);
  return static_cast<std::size_t>(std::clamp(place, 0.0, count - 1));
}

}  // namespace latdb::stats

#include "ext/stats/sample_order.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "ext/stats/distribution.hpp"
#include "ext/stats/key_sort.hpp"
#include "ext/stats/numbers/fraction.hpp"

namespace latdb::stats {
namespace {

constexpr std::size_t grid_size = SampleOrder::grid.size();
// The quantiles' keys, padded to a power of two for a search without branches.
using GridKeys = std::array<Key, 16>;

std::uint64_t period_start(std::size_t period, std::uint64_t count) {
  return low_word(Uint128{count} * period / SampleOrder::period_count);
}

// `key_at(index)` gives the key at an index of the sorted values.
template <class KeyAt>
GridKeys grid_keys(std::size_t count, KeyAt key_at) {
  static const std::vector<Fraction> fractions(SampleOrder::grid.begin(), SampleOrder::grid.end());
  GridKeys keys{};
  keys.fill(std::numeric_limits<Key>::max());
  for (std::size_t level = 0; level < grid_size; ++level) {
    keys[level] = key_at(fractions[level].nearest_rank(count) - 1);
  }
  return keys;
}

std::string encode_order(std::span<const Key> keys, const GridKeys& bounds) {
  // For each level, each period's values above the level before and at or below this one.
  std::array<std::array<std::uint64_t, SampleOrder::period_count>, grid_size + 1> gains{};
  for (std::size_t period = 0, i = 0; period < SampleOrder::period_count; ++period) {
    for (const std::size_t end = period_start(period + 1, keys.size()); i < end; ++i) {
      const Key key = keys[i];
      std::size_t level = std::size_t{key > bounds[7]} * 8;
      level += std::size_t{key > bounds[level + 3]} * 4;
      level += std::size_t{key > bounds[level + 1]} * 2;
      level += std::size_t{key > bounds[level]};
      ++gains[level][period];
    }
  }

  BlobWriter writer(BlobKind::sample_order);
  writer.varint(keys.size());
  for (auto& level : std::span(gains).first(grid_size)) {
    const std::uint64_t least = *std::min_element(level.begin(), level.end());
    for (std::uint64_t& gain : level) gain -= least;
    writer.varint(least);
    writer.packed(level);
  }
  return std::move(writer).finish();
}

std::string encode_order_by_selection(std::span<const Key> keys) {
  std::vector<Key> scratch(keys.begin(), keys.end());
  KeySelector selector;
  return encode_order(
      keys, grid_keys(keys.size(), [&](std::size_t i) { return selector.select(scratch, i); }));
}

// Keys that order a list with wide values: each value's place among all of them.
std::vector<Key> rank_keys(const ValueList& values) {
  std::vector<Number> sorted;
  sorted.reserve(values.size());
  values.for_each([&](Number value) { sorted.push_back(value); });
  std::sort(sorted.begin(), sorted.end());
  std::vector<Key> keys;
  keys.reserve(values.size());
  values.for_each([&](Number value) {
    keys.push_back(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
  });
  return keys;
}

EncodedValues encode_with_order(Coding coding, KeyBuffer keys, bool has_integer) {
  const SortedKeys sorted = sort_keys(coding, keys);
  std::string order =
      encode_order(keys, grid_keys(keys.size(), [&](std::size_t i) { return sorted.at(i); }));
  keys = {};
  return {encode_sorted(sorted, {}, has_integer), std::move(order)};
}

}  // namespace

std::string encode_sample_order(const ValueList& values) {
  if (values.size() < SampleOrder::min_count) return {};
  if (values.wide().empty()) return encode_order_by_selection(values.keys());
  if (values.wide().size() == values.size()) return encode_order_by_selection(values.wide());
  return encode_order_by_selection(rank_keys(values));
}

EncodedValues encode_values(ValueList values) {
  if (values.size() < SampleOrder::min_count || !values.wide().empty()) {
    std::string order = encode_sample_order(values);
    return {encode_distribution(std::move(values)), std::move(order)};
  }
  const Coding coding = Coding::recode(values.keys());
  return encode_with_order(coding, std::move(values.keys()), values.has_integer());
}

EncodedValues encode_integers(KeyBuffer values, bool with_order) {
  if (with_order && values.size() >= SampleOrder::min_count)
    return encode_with_order(Coding(), std::move(values), true);
  return {encode_sorted(sort_keys(Coding(), std::move(values)), {}, true), {}};
}

SampleOrder::SampleOrder(std::string_view blob) {
  BlobReader reader(blob, BlobKind::sample_order);
  count_ = reader.varint(max_count);
  reader.require(count_ >= min_count);
  Level& sizes = levels_.back();
  for (std::size_t period = 0; period < period_count; ++period) {
    sizes[period] = period_start(period + 1, count_) - period_start(period, count_);
  }
  for (std::size_t level = 1; level <= grid.size(); ++level) {
    const std::uint64_t least = reader.varint();
    const PackedArray gains = reader.packed(period_count);
    for (std::size_t period = 0; period < period_count; ++period) {
      const Uint128 reached = Uint128{levels_[level - 1][period]} + least + gains[period];
      reader.require(reached <= sizes[period]);
      levels_[level][period] = low_word(reached);
    }
  }
  reader.require_end();
}

std::array<SampleOrder::Period, SampleOrder::period_count> SampleOrder::periods(
    std::uint64_t total) const {
  const auto total_at = [&](std::size_t level) {
    return std::accumulate(levels_[level].begin(), levels_[level].end(), std::uint64_t{0});
  };
  total = std::min(total, count_);
  std::size_t upper = 1;
  while (total_at(upper) < total) ++upper;
  const std::uint64_t base = total_at(upper - 1);
  const double share = total == base ? 0
                                     : static_cast<double>(total - base) /
                                           static_cast<double>(total_at(upper) - base);

  std::array<Period, period_count> result{};
  for (std::size_t period = 0; period < period_count; ++period) {
    const auto from = static_cast<double>(levels_[upper - 1][period]);
    const auto to = static_cast<double>(levels_[upper][period]);
    result[period] = {levels_.back()[period], from + (to - from) * share};
  }
  return result;
}

}  // namespace latdb::stats

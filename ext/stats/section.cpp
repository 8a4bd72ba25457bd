#include "ext/stats/section.hpp"

#include <array>
#include <limits>
#include <numeric>

#include "ext/stats/key_sort.hpp"
#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {
namespace {

std::uint64_t common_step(const SortedKeys& sorted) {
  if (!sorted.coding.is_decimal()) return 1;
  std::uint64_t step = 0;
  Key previous = 0;
  for (const Key key : sorted.keys) {
    if (key == previous) continue;
    previous = key;
    if (step == 0 || magnitude(key) % step != 0) step = std::gcd(step, magnitude(key));
    if (step == 1) break;
  }
  return step;
}

}  // namespace

void Section::write(BlobWriter& writer, const SortedKeys& sorted) {
  const std::uint64_t step = common_step(sorted);
  const auto least = static_cast<std::uint64_t>(sorted.keys[0]);

  std::vector<std::uint64_t> first_offsets, counts_before, bundle_starts;
  std::string bundles;
  const std::size_t likely_distinct = std::min<std::size_t>(sorted.keys.size(), 4096);
  for (auto* column : {&first_offsets, &counts_before, &bundle_starts}) {
    column->reserve(likely_distinct / bundle_size + 1);
  }
  bundles.reserve(4 * likely_distinct);
  std::array<std::uint64_t, bundle_size> gaps{}, repeats{};
  const auto end_bundle = [&](std::size_t size) {
    PackedArray::append(bundles, std::span(gaps).subspan(1, size - 1));
    PackedArray::append(bundles, std::span(repeats).first(size));
  };

  std::uint64_t total = 0;
  std::uint64_t last_offset = 0;
  std::size_t distinct = 0;
  sorted.for_each([&](Key key, std::uint64_t count) {
    std::uint64_t offset = static_cast<std::uint64_t>(key) - least;
    if (step > 1) offset /= step;
    const std::size_t slot = distinct++ % bundle_size;
    if (slot == 0) {
      first_offsets.push_back(offset);
      counts_before.push_back(total);
      bundle_starts.push_back(bundles.size());
    }
    gaps[slot] = offset - last_offset - 1;
    repeats[slot] = count - 1;
    last_offset = offset;
    total += count;
    if (slot + 1 == bundle_size) end_bundle(bundle_size);
  });
  if (distinct % bundle_size != 0) end_bundle(distinct % bundle_size);

  writer.varint(sorted.coding.id());
  writer.varint(total);
  writer.varint(distinct);
  writer.signed_varint(sorted.keys[0]);
  writer.varint(step);
  writer.varint(last_offset);
  writer.packed(first_offsets);
  writer.packed(counts_before);
  writer.packed(bundle_starts);
  writer.bytes(bundles);
}

Section::Section(BlobReader& reader) {
  coding_ = Coding(reader.varint(Coding::bits_id));
  count_ = reader.varint(max_count);
  // Every bundle takes at least two bytes.
  distinct_ = reader.varint(reader.remaining() / 2 * bundle_size);
  least_ = reader.signed_varint();
  step_ = reader.varint();
  last_offset_ = reader.varint();
  first_offsets_ = reader.packed(bundle_count());
  counts_before_ = reader.packed(bundle_count());
  bundle_starts_ = reader.packed(bundle_count());
  bundles_ = reader.bytes();

  const auto headroom =
      static_cast<std::uint64_t>(Int128{std::numeric_limits<Key>::max()} - least_);
  require(distinct_ > 0 && distinct_ <= count_ && Uint128{last_offset_} * step_ <= headroom);
  require(coding_.holds(least_) && coding_.holds(key_at(last_offset_)));
}

std::size_t Section::last_bundle_up_to(PackedArray column, std::uint64_t bound) const {
  std::size_t bundle = 0;
  for (std::size_t size = bundle_count(); size > 1; size -= size / 2) {
    bundle += column[bundle + size / 2] <= bound ? size / 2 : 0;
  }
  return bundle;
}

Number Section::at(std::uint64_t index) const {
  const std::size_t bundle = last_bundle_up_to(counts_before_, index);
  std::uint64_t seen = counts_before_[bundle];
  std::uint64_t found = 0;
  scan(bundle, [&](std::uint64_t offset, std::uint64_t count) {
    found = offset;
    seen += count;
    return seen <= index;
  });
  require(seen > index);
  return coding_.value(key_at(found));
}

Standing Section::standing(Number value) const {
  if (value < min()) return {0, 0};
  if (value > max()) return {count_, count_};
  const auto distance =
      static_cast<std::uint64_t>(coding_.floor_key(value)) - static_cast<std::uint64_t>(least_);
  const std::uint64_t bound = step_ > 1 ? distance / step_ : distance;

  const std::size_t bundle = last_bundle_up_to(first_offsets_, bound);
  std::uint64_t seen = counts_before_[bundle];
  std::uint64_t at_bound = 0;
  scan(bundle, [&](std::uint64_t offset, std::uint64_t count) {
    if (offset > bound) return false;
    seen += count;
    at_bound = offset == bound ? count : 0;
    return true;
  });
  require(at_bound <= seen && seen <= count_);
  const bool is_present = at_bound > 0 && coding_.value(key_at(bound)) == value;
  return {is_present ? seen - at_bound : seen, seen};
}

}  // namespace latdb::stats

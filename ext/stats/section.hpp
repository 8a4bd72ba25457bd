#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "ext/stats/blob.hpp"
#include "ext/stats/coding.hpp"

namespace latdb::stats {

struct SortedKeys;

// How many values are below some value, and how many are at or below it.
struct Standing {
  std::uint64_t below = 0;
  std::uint64_t at_or_below = 0;
};

// The part of a distribution that holds distinct keys of one coding with their counts: small
// delta-coded bundles behind an index. A view, valid as long as the blob is. Bundles are checked as
// they are read, so any method may throw BlobError.
class Section {
 public:
  // `sorted` must not be empty.
  static void write(BlobWriter& writer, const SortedKeys& sorted);

  Section() = default;
  explicit Section(BlobReader& reader);

  Coding coding() const { return coding_; }
  std::uint64_t count() const { return count_; }
  std::size_t distinct() const { return distinct_; }
  // For a decimal coding, the greatest common divisor of the keys; 0 if they are all zero.
  std::uint64_t step() const { return step_; }
  Number min() const { return coding_.value(least_); }
  Number max() const { return coding_.value(key_at(last_offset_)); }

  // The value with `index` values before it.
  Number at(std::uint64_t index) const;
  Standing standing(Number value) const;

  // Calls `visit(Key, count)` in ascending order.
  template <class Visit>
  void for_each(Visit visit) const {
    std::uint64_t seen = 0;
    for (std::size_t bundle = 0; bundle < bundle_count(); ++bundle) {
      scan(bundle, [&](std::uint64_t offset, std::uint64_t count) {
        require(count > 0 && count <= count_ - seen);
        seen += count;
        visit(key_at(offset), count);
        return true;
      });
    }
    require(seen == count_);
  }
  // The same with `visit(Number, count)`.
  template <class Visit>
  void for_each_value(Visit visit) const {
    for_each([&](Key key, std::uint64_t count) { visit(coding_.value(key), count); });
  }

 private:
  static constexpr std::size_t bundle_size = 32;

  static void require(bool is_consistent) {
    if (!is_consistent) throw_damaged(BlobKind::distribution);
  }

  std::size_t bundle_count() const { return (distinct_ + bundle_size - 1) / bundle_size; }
  std::size_t last_bundle_up_to(PackedArray column, std::uint64_t bound) const;

  // Keys are stored as offsets: the number of steps above the least key.
  Key key_at(std::uint64_t offset) const {
    require(offset <= last_offset_);
    return static_cast<Key>(static_cast<std::uint64_t>(least_) + offset * step_);
  }

  // Calls `visit(offset, count)` on a bundle's entries for as long as it returns true.
  template <class Visit>
  void scan(std::size_t bundle, Visit visit) const {
    const std::size_t size = std::min(bundle_size, distinct_ - bundle * bundle_size);
    const std::uint64_t start = bundle_starts_[bundle];
    require(start <= bundles_.size());
    auto reader = BlobReader::within(bundles_.substr(start), BlobKind::distribution);
    const PackedArray gaps = reader.packed(size - 1);
    const PackedArray repeats = reader.packed(size);
    std::uint64_t offset = first_offsets_[bundle];
    for (std::size_t i = 0; visit(offset, repeats[i] + 1) && i + 1 < size; ++i) {
      offset += gaps[i] + 1;
    }
  }

  Coding coding_;
  std::uint64_t count_ = 0;
  std::size_t distinct_ = 0;
  Key least_ = 0;
  std::uint64_t step_ = 0;
  std::uint64_t last_offset_ = 0;
  // The index, with one entry per bundle.
  PackedArray first_offsets_;
  PackedArray counts_before_;
  PackedArray bundle_starts_;
  std::string_view bundles_;
};

}  // namespace latdb::stats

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
// delta-coded blocks behind an index. A view, valid as long as the blob is. Blocks are checked as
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
    for (std::size_t block = 0; block < block_count(); ++block) {
      scan(block, [&](std::uint64_t offset, std::uint64_t count) {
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
  static constexpr std::size_t block_size = 32;

  static void require(bool is_consistent) {
    if (!is_consistent) throw_damaged(BlobKind::distribution);
  }

  std::size_t block_count() const { return (distinct_ + block_size - 1) / block_size; }
  std::size_t last_block_up_to(PackedArray column, std::uint64_t bound) const;

  // Keys are stored as offsets: the number of steps above the least key.
  Key key_at(std::uint64_t offset) const {
    require(offset <= last_offset_);
    return static_cast<Key>(static_cast<std::uint64_t>(least_) + offset * step_);
  }

  // Calls `visit(offset, count)` on a block's entries for as long as it returns true.
  template <class Visit>
  void scan(std::size_t block, Visit visit) const {
    const std::size_t size = std::min(block_size, distinct_ - block * block_size);
    const std::uint64_t start = block_starts_[block];
    require(start <= blocks_.size());
    auto reader = BlobReader::within(blocks_.substr(start), BlobKind::distribution);
    const PackedArray gaps = reader.packed(size - 1);
    const PackedArray repeats = reader.packed(size);
    std::uint64_t offset = first_offsets_[block];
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
  // The index, with one entry per block.
  PackedArray first_offsets_;
  PackedArray counts_before_;
  PackedArray block_starts_;
  std::string_view blocks_;
};

}  // namespace latdb::stats

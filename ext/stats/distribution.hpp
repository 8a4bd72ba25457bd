// A distribution is a blob that holds a non-empty multiset of numbers exactly. Its bytes depend
// only on the values, and on whether any came as an integer. See docs/blobs.md.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/key_sort.hpp"
#include "ext/stats/moments.hpp"
#include "ext/stats/numbers/value_list.hpp"
#include "ext/stats/section.hpp"

namespace latdb::stats {

// The bytes of SQL's distribution(x). Without values that is NULL, and this the empty string.
// Sorts in place, so move the list in.
std::string encode_distribution(ValueList values);

// The same from its last step: wide integers are in `wide`, all other values in `ordinary`.
std::string encode_sorted(const SortedKeys& ordinary, const SortedKeys& wide, bool has_integer);

// Makes a distribution of values that come with counts, in any order.
class DistributionBuilder {
 public:
  void add(Number value, std::uint64_t count);
  std::string finish(bool has_integer) &&;

 private:
  class Tally {
   public:
    void add(Key key, std::uint64_t count);
    SortedKeys sorted() &&;

   private:
    struct Entry {
      Key key;
      std::uint64_t count;
    };

    void compact();

    std::vector<Entry> entries_;
    std::size_t compacted_ = 0;  // This many leading entries are ascending and distinct.
  };

  Tally ordinary_;
  Tally wide_;
};

// The buckets of histograms, gathered beside values that came one at a time.
class CountedValues {
 public:
  void add(Number value, std::int64_t count);
  std::int64_t size() const { return size_; }
  // The distribution of these and of the values in `others`, which is one or else empty.
  std::string joined_to(std::string_view others) &&;

 private:
  DistributionBuilder builder_;
  std::int64_t size_ = 0;
  bool has_integer_ = false;
};

// How a value picked from data is typed: an integer if whole, unless all the data were reals.
constexpr Number typed_as_input(Number value, bool has_integer) {
  if (!has_integer) return Number::real(value.as_real());
  return value.is_integer() ? value : Number::narrowest(value.as_real());
}

// A view of a distribution, valid as long as the blob is. For ranks, add the blob to a Pool.
class Distribution {
 public:
  // Throws BlobError.
  explicit Distribution(std::string_view blob);

  // For a blob that has been viewed before, and so needs no check.
  static Moments moments_of(std::string_view blob);

  std::uint64_t count() const { return moments_.count(); }
  const Moments& moments() const { return moments_; }
  bool has_integer() const { return has_integer_; }
  Number min() const;
  Number max() const;
  std::uint64_t count_at_or_below(Number value) const;
  std::span<const Section> sections() const { return {sections_.data(), section_count_}; }

  // Calls `visit(Number, count)` for each distinct value, ascending within each section.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Section& section : sections()) section.for_each_value(visit);
  }

  // The distribution of each value times 10^power, exact in decimal. Whole results are integers.
  // Throws std::range_error if one is beyond what a double holds.
  std::string scaled(int power) const;

 private:
  explicit Distribution(BlobReader reader);

  bool has_integer_;
  Moments moments_;
  std::size_t section_count_;
  std::array<Section, 2> sections_;
};

}  // namespace latdb::stats

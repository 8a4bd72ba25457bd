#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/distribution.hpp"

namespace latdb::stats {

// Numbers and distributions taken together as one multiset. Distributions are never merged to
// answer a question: ranks are found through their indexes. Queries may reorganise the contents,
// which is why most are not const, and throw BlobError if they meet damage.
class Pool {
 public:
  Pool() = default;
  Pool(Pool&&) = default;
  Pool& operator=(Pool&&) = default;

  void add(Number value) { loose_.push(value); }
  // Keeps a copy of the blob, and returns a view of it.
  Distribution add_distribution(std::string_view blob) { return adopt(std::string(blob)); }
  // Sorts the numbers added so far into a distribution, after which each rank is a look-up.
  void seal();

  std::uint64_t count() const { return add_counts(count_, loose_.size()); }
  bool has_integer() const { return has_integer_ || loose_.has_integer(); }
  const Moments& moments();

  // The `rank`-th smallest value, for a rank from 1 to count(), typed by `typed_as_input`.
  Number at_rank(std::uint64_t rank);
  Standing standing(Number value);
  std::uint64_t count_at_or_below(Number value) { return standing(value).at_or_below; }

  // The resolution of the clock behind the values: the greatest decimal of which they are all
  // multiples, such as 1000 or 0.001. Zero if they are all zero, or not all short decimals.
  double tick();

  // One distribution of everything; the empty string if there are no values.
  std::string encode();

  // Calls `visit(Number, count)` for all the values, in no particular order.
  template <class Visit>
  void for_each(Visit visit) const {
    loose_.for_each([&](Number value) { visit(value, std::uint64_t{1}); });
    for (const Section& section : sections_) section.for_each_value(visit);
  }

 private:
  Distribution adopt(std::string blob);
  Number select_across_sections(std::uint64_t index) const;

  ValueList loose_;
  KeySelector selector_;
  std::forward_list<std::string> blobs_;
  std::vector<Section> sections_;  // Views of `blobs_`.
  // These three are of `blobs_`. The moments take 2 KB, and so wait until they are asked for.
  std::unique_ptr<Moments> moments_;
  std::uint64_t count_ = 0;
  bool has_integer_ = false;
};

}  // namespace latdb::stats

#pragma once

#include <cstdint>
#include <vector>

#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

// A multiset of numbers in which adding, removing and finding a rank take logarithmic time: the
// frame of a window function. It is a B-tree that knows how many values are below each branch.
class RankTree {
 public:
  void add(Number value, std::uint64_t count);
  // Throws std::logic_error unless the value is there `count` times.
  void remove(Number value, std::uint64_t count);

  std::uint64_t count() const { return count_; }
  // The `rank`-th smallest value, for a rank from 1 to count().
  Number at_rank(std::uint64_t rank) const;

 private:
  // A value as its nearest double and what rounding left out, which compares exactly and quickly.
  struct Place {
    double real;
    std::int64_t rest;

    static Place of(Number value);
    bool operator==(const Place&) const = default;
  };

  // In a leaf, a value with its count. Above, a subtree with its count and a place that is at
  // or before all of its values and after all those of the subtree before.
  struct Slot {
    Place place;
    std::uint64_t count;
    std::vector<Slot> children;
  };
  using Node = std::vector<Slot>;

  static std::size_t slots_up_to(const Node& node, Place place);
  static void split(Node& parent, std::size_t index);
  static void add(Node& node, int height, Place place, std::uint64_t count);
  static void remove(Node& node, int height, Place place, std::uint64_t count);

  Node root_;
  int height_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace latdb::stats

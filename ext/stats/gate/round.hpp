// What the paired method needs to know of one side's execution in one round.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ext/stats/pool.hpp"

namespace latdb::stats {

// A race that may stop early judges its rounds after every so many.
constexpr std::uint64_t rounds_between_looks = 8;
// An estimate that has fallen by more is worth further looks, which may prove a gain.
constexpr double likely_fall_pct = 5;
// Each look takes the earlier ones again, so their cost grows as the square.
constexpr std::uint64_t most_looks = 125;

constexpr bool is_round_of_race(std::int64_t round, std::int64_t looks) {
  return round >= 1 && looks >= 1 && std::cmp_less_equal(looks, most_looks);
}

// The operations of an execution that took over `slow_factor` times its median.
struct Tail {
  static constexpr double slow_factor = 1.5;

  double median = 0;
  std::uint64_t count = 0;
  std::vector<double> times;  // Descending: the 32 slowest, and then ranks about 3% apart.

  // `values` is sealed and not empty.
  static Tail of(Pool& values);
  // How many took over `stretch` times the usual bound: exact for 1, else up to 3% too few.
  std::uint64_t count_beyond(double stretch) const;
};

struct Round {
  std::uint64_t number = 0;       // From 1.
  std::uint64_t n = 0;            // Samples with a time; at least one.
  std::vector<double> quantiles;  // In the order of Evidence::quantiles.
  Tail tail;
  bool is_duet = false;  // Both sides ran at once, on one core.
};

}  // namespace latdb::stats

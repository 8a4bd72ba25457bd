#include "ext/stats/gate/round.hpp"

#include <cmath>

#include "ext/stats/gate/scale.hpp"

namespace latdb::stats {
namespace {

// Counted from the slowest, which is 1.
std::uint64_t next_kept_rank(std::uint64_t rank) { return rank + 1 + rank / 32; }

}  // namespace

Tail Tail::of(Pool& values) {
  const std::uint64_t n = values.count();
  Tail tail;
  tail.median = values.at_rank(n - n / 2).as_real();
  // As in exceeds(), a time of just the bound is not over it, however it was rounded.
  const double bound = tail.median * slow_factor + std::abs(tail.median) * slow_factor * 1e-9;
  tail.count = std::isfinite(bound) ? n - values.count_at_or_below(Number::real(bound)) : 0;
  for (std::uint64_t rank = 1; rank <= tail.count; rank = next_kept_rank(rank)) {
    tail.times.push_back(values.at_rank(n + 1 - rank).as_real());
  }
  return tail;
}

std::uint64_t Tail::count_beyond(double stretch) const {
  if (stretch == 1) return count;
  std::uint64_t beyond = 0;
  for (const double time : times) {
    if (!exceeds(time, median * slow_factor * stretch)) break;
    beyond = next_kept_rank(beyond);
  }
  return beyond;
}

}  // namespace latdb::stats

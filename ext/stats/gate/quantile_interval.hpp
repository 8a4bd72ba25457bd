// Confidence intervals for a quantile of one execution, from its order statistics.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "ext/stats/distribution.hpp"
#include "ext/stats/numbers/fraction.hpp"
#include "ext/stats/sample_order.hpp"

namespace latdb::stats {

// Ranks from 1 to n. A missing one is unbounded: no sample is far enough out.
struct RankInterval {
  std::optional<std::uint64_t> low;
  std::optional<std::uint64_t> high;
};

// Misses the true quantile with a probability of at most `alpha`, if the samples are independent.
// `stretch` multiplies each end's distance from the quantile's own rank.
RankInterval quantile_ranks(std::uint64_t n, const Fraction& p, double alpha, double stretch = 1);

// The least n at which both ranks exist; with a stretch, roughly. For p strictly within 0 to 1.
std::uint64_t samples_for_interval(const Fraction& p, double alpha, double stretch = 1);

// Some consecutive samples of an execution.
struct Piece {
  Distribution values;
  std::optional<SampleOrder> order;
};

// How much wider than for independent samples the interval of `quantile` has to be, judging by how
// its share varies over 20 periods of `pieces`. At least 1, and just 1 if a piece is large enough
// to have an order and has none, as when it came from a histogram.
double correlation_stretch(std::span<const Piece> pieces, Number quantile, double p, double alpha);

}  // namespace latdb::stats

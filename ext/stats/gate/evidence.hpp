// What the gate needs to know of one side of a comparison, small enough to pass around in SQL.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/gate/metric.hpp"
#include "ext/stats/gate/quantile_interval.hpp"
#include "ext/stats/gate/round.hpp"
#include "ext/stats/pool.hpp"

namespace latdb::stats {

// The samples of one series in one source.
struct Execution {
  Pool values;
  std::vector<Piece> pieces;    // Views of `values`, in order, where that is known.
  std::uint64_t n_samples = 0;  // With or without a time.
  std::uint64_t n_failed = 0;
  // The race that it was a round of, if any, and how many looks that race planned.
  std::string race;
  std::uint64_t round = 0;
  std::uint64_t looks = 0;
  bool is_duet = false;
};

struct Evidence {
  // With more executions than this, their spread stands in for the intervals within them.
  static constexpr std::size_t most_judged_by_samples = 2;

  struct Quantile {
    double p = 0;
    std::vector<double> by_execution;  // Ascending, of the executions that have times.
    // For few executions only: the hull of their own intervals, and the greatest stretch.
    double low = 0;
    double high = 0;
    double stretch = 1;
  };

  double alpha = 0;
  std::uint64_t n = 0;         // Samples with a time.
  std::uint64_t fewest_n = 0;  // Of an execution that has times.
  std::uint64_t n_samples = 0;
  std::uint64_t n_failed = 0;
  std::vector<double> failed_shares;  // Of each execution.
  double min = 0;
  double max = 0;
  double least_median = 0;  // Of the executions.
  double most_median = 0;
  double tick = 0;  // As Pool::tick().
  std::vector<Quantile> quantiles;
  // These three are set if each execution with times is a different round of one race.
  std::string race;
  std::uint64_t looks = 0;
  std::vector<Round> rounds;  // In order.

  static Evidence of(std::span<Execution> executions, std::span<const Fraction> fractions,
                     double alpha);
  // Throws BlobError.
  static Evidence decode(std::string_view blob);
  std::string encode() const;

  // Whether all the samples have the same value.
  bool is_constant() const { return min == max; }
  // Null if `p` was not among the fractions.
  const Quantile* find(double p) const;
};

// The resolution of the clock behind two sides that have values. It is 0 if it is too fine to tell,
// or if the metric is no time.
double common_tick(const Evidence& base, const Evidence& head, const Metric& metric);

}  // namespace latdb::stats

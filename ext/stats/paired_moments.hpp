#pragma once

#include <optional>

#include "ext/stats/moments.hpp"

namespace latdb::stats {

// The sums over pairs of numbers that a covariance and a least-squares line need. They are exact
// and only a result is rounded, so it depends on nothing but which pairs are in.
class PairedMoments {
 public:
  void add(Number y, Number x) { add_to_sums(y, x, /*is_negated=*/false); }
  // Takes out what add() put in.
  void remove(Number y, Number x) { add_to_sums(y, x, /*is_negated=*/true); }

  // Each gives nothing where it would divide by zero: for too few pairs, or as x does not vary.
  std::optional<double> population_covariance() const;
  std::optional<double> sample_covariance() const;
  std::optional<double> slope() const;
  std::optional<double> intercept() const;
  // Also nothing if y does not vary.
  std::optional<double> correlation() const;
  // The square of that, but 1 if y does not vary.
  std::optional<double> explained_share() const;

 private:
  struct Sum {
    FixedPoint gains;
    FixedPoint losses;
  };
  struct Totals;

  void add_to_sums(Number y, Number x, bool is_negated);

  std::uint64_t count_ = 0;
  Sum y_, x_, yy_, xx_, xy_;
};

}  // namespace latdb::stats

#pragma once

#include "ext/slice/slicer.hpp"
#include "ext/stats/numbers/fraction.hpp"
#include "ext/stats/pool.hpp"

namespace latdb::explain {

// Numbers the series, or the groups of --by and --every, alike for both sides of a comparison.
using SeriesNumbers = TextNumbering;

// The values of some samples. Every figure that is shown comes from these, and so is exact.
struct Values {
  // Takes one limit for each series. A series without one counts nothing.
  using Limits = std::span<const std::optional<Number>>;
  std::int64_t count_above(Limits limits);
  std::int64_t count_with_limit(Limits limits) const;
  std::int64_t count() const { return static_cast<std::int64_t>(all.count()); }

  std::vector<stats::Pool> by_series;  // It may end before the last.
  stats::Pool all;
  std::int64_t samples = 0;  // With or without a value.
  std::int64_t failed = 0;
  std::int64_t without_value = 0;
};

// Of the values in `whole` that are in none of its `parts`, which do not overlap.
std::optional<Number> percentile_without(stats::Pool& whole, const std::vector<stats::Pool*>& parts,
                                         double fraction);

// One meaning of slow, in one run.
struct Threshold {
  double fraction;
  // For each series, the greatest value that is not slow. None for one that the run lacks.
  std::vector<std::optional<Number>> limits{};
  std::int64_t slow_count = 0;
};

// The selected samples of one run, for one metric, and which of them are slow.
class Side {
 public:
  // Reads nothing yet. `selection` has at most one metric.
  Side(Tables& tables, std::string run, Selection selection);
  // `fractions` and `above` are as in a Question.
  void read(SeriesNumbers& numbers, std::span<const double> fractions, const std::string& above);

  Slicer& slicer() { return slicer_; }
  const Measure& metric() const { return slicer_.selector().metrics().front(); }
  Values& values() { return values_; }
  // For each of the fractions.
  const std::vector<Threshold>& thresholds() const { return thresholds_; }

  // Those that --where `condition` keeps.
  Values values_where(const std::string& condition, SeriesNumbers& numbers);

 private:
  Tables& tables_;
  Slicer slicer_;
  Values values_;
  std::vector<Threshold> thresholds_;
};

}  // namespace latdb::explain

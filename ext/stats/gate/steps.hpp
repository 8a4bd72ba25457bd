// Lasting steps in a history of measurements. docs/trends.md explains the method.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace latdb::stats {

struct Step {
  std::size_t index;  // Of the first value at the new level.
  double before;      // The median of the level before.
  double after;

  // A step up from zero is infinite, since NULL would hide it.
  double percent() const { return before == 0 ? HUGE_VAL : (after - before) * 100 / before; }
};

// The greatest finite number if there is none.
double least_positive(std::span<const double> history);
// Logarithms, in which a time below the least positive one counts as half of that.
std::vector<double> history_logarithms(std::span<const double> history);

// The steps, in order, that last three values or more, or two at the end, stand out from the noise,
// and multiply or divide the level by more than 1 + `least_change`.
std::vector<Step> find_steps(std::span<const double> history, double least_change);

}  // namespace latdb::stats

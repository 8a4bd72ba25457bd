// How the series of each run stand against their usual levels, which tells the machine's noise from
// a change in one of them. docs/trends.md explains the method.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace latdb::stats {

// The median, in logarithms, of the latest 32 positive `times`; 0 if there are none.
double usual_level(std::span<const double> times);

// Of the ratios of time to usual level in one run, those in the middle: all that their median needs
// with any one of them left out.
struct SuiteMiddle {
  std::array<double, 3> ratios{};  // Ascending, and then zeros. All zero for fewer than two series.

  static SuiteMiddle of(std::vector<double> all);
  // The median in logarithms, without `own` unless that is 0. Is 0 for fewer than two series.
  double level(double own) const;
};

}  // namespace latdb::stats

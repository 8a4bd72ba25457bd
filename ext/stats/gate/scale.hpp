// What the gate's methods share: the scale on which they compare times, and the words of notes.
#pragma once

#include <cstdint>
#include <string>

#include "ext/stats/gate/budget.hpp"

namespace latdb::stats {

// Rounding must not carry a change of exactly the budget, or of one tick, over it.
bool exceeds(double value, double bound);

// Logarithms, so that shifts are ratios, or else, where a value is not positive, the times.
struct Scale {
  bool is_logarithmic = true;
  double base = 0;  // The time from which a shift starts.

  double scaled(double time) const;
  double unscaled(double value) const;
  // NaN for a shift from zero.
  double percent(double shift) const;
  // For a budget that is not a limit.
  double allowed_shift(Budget budget) const;
};

// "12,345".
std::string count_text(std::uint64_t count);
// Rounded up to two digits.
std::string rough_count_text(double count);

// The notes that both the paired and the unpaired methods give.
std::string coarse_clock_note(double tick);
std::string over_limit_note(Budget limit, double base);
std::string near_budget_note(const std::string& stat);

}  // namespace latdb::stats

// What the gate's methods share: the scale on which they compare values, and the words of notes.
#pragma once

#include <cstdint>
#include <string>

#include "ext/stats/gate/change.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {

// Rounding must not carry a change of exactly the budget, or of one tick, over it.
bool exceeds(double value, double bound);

// Takes off what a trip through logarithms adds, so that 110 is not 110.00000000000004.
double without_rounding_error(double value);

// Logarithms, so that shifts are ratios, or else, where a value is not positive, the values. Where
// higher is better they are negated, so that on this scale a rise is always worse.
struct Scale {
  bool is_logarithmic = true;
  double base = 0;  // The value from which a shift starts.
  Metric metric{};

  double scaled(double value) const;
  double unscaled(double scaled_value) const;
  // The change of the value itself. NaN for a shift from zero.
  double percent(double shift) const;
  // For a budget that is not a limit.
  double allowed_shift(Budget budget) const;
  // Sets the values, the change and the interval of `change`, which so agree with each other.
  void describe(Interval shift, Change& change) const;
  // The same, but from `base` to that very `head`. A limit bounds head's own figure, so beside one
  // that has to be shown.
  void describe_to(double head, Interval shift, Change& change) const;
};

// "12,345".
std::string count_text(std::uint64_t count);
// Rounded up to two digits.
std::string rough_count_text(double count);

// The notes that both the paired and the unpaired methods give.
std::string coarse_clock_note(double tick);
std::string broken_limit_text(Budget limit, const Metric& metric);
std::string broken_limit_note(Budget limit, const Scale& scale);
std::string near_budget_note(const std::string& stat);

}  // namespace latdb::stats

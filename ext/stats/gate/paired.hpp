// The paired method: a verdict on two sides that ran in the same rounds. docs/gate-methods.md
// explains it.
#pragma once

#include "ext/stats/gate/change.hpp"

namespace latdb::stats {

// Whether both sides come from one race, and have times in some round of it.
bool are_paired(const Evidence& base, const Evidence& head);

// For sides that are paired: sets all of `change` but the counts of its sides.
void judge_rounds(Change& change, const Evidence& base, const Evidence& head, const Rules& rules);

// Each side's value is its typical count of slow operations. Nothing unless the sides are paired
// and every median is positive, so that "1.5 times the median" means something.
std::optional<Change> judge_slow_counts(const Evidence& base, const Evidence& head, Budget budget);

}  // namespace latdb::stats

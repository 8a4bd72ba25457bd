#pragma once

// When a run began and ended, whatever a few stray dates in it say.

#include "ext/slice/distant_runs.hpp"

namespace latdb {

// The ts of the run's first or last sample that is no stray. Nothing if no sample has a ts.
// docs/slices.md says what counts as a stray.
std::optional<double> end_of(RunContents& run, RunEnd end);

}  // namespace latdb

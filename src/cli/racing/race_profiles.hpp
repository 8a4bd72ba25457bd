#pragma once

#include "src/cli/paired_runs.hpp"

namespace latdb {

// Records a few more executions of each side with perf, and adds their profiles to the runs of a
// race whose rounds gave `gate`. Throws if they cannot be recorded or compared.
void add_profiles(const Session& session, Contestants& contestants, PairedRuns& race,
                  const Rows& gate, const ReadOptions& reading);

}  // namespace latdb

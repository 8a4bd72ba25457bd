#pragma once

// latdb_summary: the figures of latency_report, stored for clients without the extension.

#include "src/store/runs.hpp"

namespace latdb {

// For each series of `run` that lacks one, and whose parts all have sound distributions.
void add_summaries(Database& database, RunId run);

// The series of `run` whose summary is not what their distributions give.
std::vector<std::int64_t> series_with_wrong_summary(Database& database, RunId run);

}  // namespace latdb

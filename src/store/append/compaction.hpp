#pragma once

// Each append leaves a segment and a distribution for every series in it. These join them again, so
// that a source stays about as small and as quick as if it had come at once. Every sample is moved
// a bounded number of times, and only the latest are touched.

#include "src/store/ingest/parcel.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// `parts` are those of `source` that have just gained samples, stored with that `detail`. Recent
// rows may get new ids, which keep their order within each part.
void compact_source(Database& database, SourceId source, std::span<const std::int64_t> parts,
                    Detail detail);

}  // namespace latdb

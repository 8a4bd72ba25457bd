#pragma once

// Packing replaces a run's rows with blocks that hold everything, ids included. The caller holds a
// transaction. Each returns how many samples it changed.

#include "src/store/runs.hpp"

namespace latdb {

// With `until`, each part is packed only as far as its last sample with an earlier ts.
std::int64_t pack_run(Database& database, RunId run, std::optional<double> until = std::nullopt);
std::int64_t unpack_run(Database& database, RunId run);

struct PartPrefix {
  std::int64_t part;
  std::int64_t last_id = INT64_MAX;
};
// Needs the triggers off, and parts that have their distributions.
std::int64_t pack_rows(Database& database, std::span<const PartPrefix> prefixes);

}  // namespace latdb

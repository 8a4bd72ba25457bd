#pragma once

// Packing replaces a run's rows with blocks that hold everything, ids included. The caller holds a
// transaction. Each returns how many samples it changed.

#include "src/store/runs.hpp"

namespace latdb {

std::int64_t pack_run(Database& database, RunId run);
std::int64_t unpack_run(Database& database, RunId run);

}  // namespace latdb

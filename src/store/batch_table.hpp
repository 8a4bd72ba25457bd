#pragma once

#include "src/store/batch.hpp"
#include "src/store/database.hpp"

namespace latdb {

// Appends the samples of `batch` to latdb_sample, segment by segment, with automatic ids.
//
// It is one INSERT ... SELECT from a virtual table over the batch, which spares SQLite binding,
// stepping and resetting a statement for every row.
void append_samples(Database& database, const Batch& batch);

}  // namespace latdb

#pragma once

// Writing latdb_sample and latdb_segment. These need the triggers off.

#include "ext/columns/columns.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// There is at least one of `rows`. They have their ids and their `extra` as text, and no counts.
void insert_rows(Database& database, const Columns& rows);

void insert_segment(Database& database, std::int64_t part, std::int64_t first_id,
                    std::int64_t last_id);
// One for each run of consecutive `ids`.
void insert_segments(Database& database, std::int64_t part, std::span<const std::int64_t> ids);

}  // namespace latdb

#pragma once

#include <span>
#include <vector>

#include "ext/base/rows.hpp"

namespace latdb {

bool is_same_series(const Row& one, const Row& other);

// Cuts rows that are ordered by name, seq_len and labels into those of each series.
std::vector<std::span<const Row>> rows_by_series(const Rows& rows);

}  // namespace latdb

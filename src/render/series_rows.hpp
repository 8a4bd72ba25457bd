#pragma once

#include <span>
#include <vector>

#include "ext/base/rows.hpp"

namespace latdb {

// A text that no other series has.
std::string series_identity(std::string_view name, std::string_view seq_len,
                            std::string_view labels);
std::string series_identity(const Row& row);

bool is_same_series(const Row& one, const Row& other);

// Cuts rows that are ordered by name, seq_len and labels into those of each series.
std::vector<std::span<const Row>> rows_by_series(const Rows& rows);

}  // namespace latdb

#pragma once

// A batch's `extra` as JSON text, and as a column for each field.

#include "ext/columns/columns.hpp"

namespace latdb {

// Gives the rows that have text their layouts, and the fields that are wanted. Each name is asked
// about once. If a text is not a JSON object, stops there and returns its row.
std::optional<std::size_t> cut_extra(Columns& batch, const FieldFilter& is_wanted);
// The same for samples that are stored. Throws, naming the sample.
void cut_stored_extra(Columns& batch, const FieldFilter& is_wanted);

// The text of every row. Throws BlobError if the fields do not fit the layouts, or if the texts
// before the last take `most_bytes`.
Texts printed_extra(const Columns& batch, std::size_t most_bytes = SIZE_MAX);
// The length that this would give each of `rows`.
std::vector<std::uint32_t> extra_sizes(const Columns& batch, RowList rows);

}  // namespace latdb

#pragma once

#include <cstddef>

#include "src/render/row_writer.hpp"

namespace latdb {

// Prints rows of latency_trend, ordered by series and position, for people: each series'
// sparklines over its `most_runs` latest runs, those runs one by one if `lists_runs`, and the
// lasting steps of its whole history.
void write_trend(Output& out, OutputFormat format, const Rows& rows, std::size_t most_runs,
                 bool lists_runs);

}  // namespace latdb

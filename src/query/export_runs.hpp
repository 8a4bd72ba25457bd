#pragma once

#include <span>
#include <string>

#include "src/export/export_writer.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// Writes the samples of `runs`, by source and then by series, each series in its file's order.
// Returns how many each run has.
std::vector<std::int64_t> export_runs(Database& database, std::span<const std::string> runs,
                                      ExportWriter& writer);

}  // namespace latdb

#pragma once

#include <span>
#include <string>

#include "src/store/file/database.hpp"
#include "src/transfer/export/export_writer.hpp"

namespace latdb {

using ChosenSamples = std::map<std::int64_t, std::vector<bool>>;

// Writes the samples of `runs`, by source and then by series, each series in its file's order.
// Returns how many it wrote of each. With `chosen`, which is as Slicer::matching_samples() gives
// it, it writes only those.
std::vector<std::int64_t> export_runs(Database& database, std::span<const std::string> runs,
                                      const std::optional<ChosenSamples>& chosen,
                                      ExportWriter& writer);

}  // namespace latdb

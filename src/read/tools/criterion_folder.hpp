#pragma once

#include <optional>
#include <string>

namespace latdb {

// Criterion keeps a benchmark's times in a sample.json, and its name in the benchmark.json beside
// it. For such a file, or a folder with some in it, gives the latest run of each benchmark as a
// sample.json with a "name", one to a line.
std::optional<std::string> gather_criterion_files(const std::string& path);

}  // namespace latdb

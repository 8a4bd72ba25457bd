#pragma once

#include <optional>
#include <string>

namespace latdb {

struct CriterionRun {
  std::string lines;   // Each benchmark as a sample.json with a "name", one to a line.
  std::string remark;  // Names those that were left out, if any.
};

// Criterion keeps a benchmark's times in a sample.json, and its name in the benchmark.json beside
// it. For such a file, or a folder with some in it, gives the benchmarks of the latest run.
std::optional<CriterionRun> gather_criterion_files(const std::string& path);

}  // namespace latdb

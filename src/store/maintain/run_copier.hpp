#pragma once

#include <string>

#include "src/store/ingest/collector.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Copies runs from another warehouse of the current format version.
class RunCopier {
 public:
  struct Result {
    std::int64_t sources_added = 0;
    std::int64_t sources_skipped = 0;
    std::int64_t samples = 0;
    StringMap tags_left_out;  // Those to which the run in `to` gives another value.
  };

  // The caller holds a transaction on each.
  RunCopier(Database& from, Database& to, Detail detail) : from_(from), to_(to), detail_(detail) {}

  // Unites the run `name` with any of that name in `to`, which keeps its time and its tags' values.
  // Sources that it already has are skipped.
  Result copy(const std::string& name);

 private:
  std::int64_t copy_samples(SourceId from_source, RunId to_run, SourceId to_source);

  Database& from_;
  Database& to_;
  Detail detail_;
};

}  // namespace latdb

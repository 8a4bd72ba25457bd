#pragma once

#include <string>

#include "src/store/ingest/collector.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Copies runs from another warehouse of the current format version.
class RunCopier {
 public:
  struct Result {
    std::int64_t sources_added = 0;  // With those that replaced an earlier state of their log.
    std::int64_t sources_skipped = 0;
    std::int64_t samples = 0;
    std::vector<std::string> notes;  // What was left out because `to` says otherwise.
  };

  // The caller holds a transaction on each.
  RunCopier(Database& from, Database& to, Detail detail) : from_(from), to_(to), detail_(detail) {}

  // Unites the run `name` with any of that name in `to`, which keeps its time and its tags' values.
  // Sources that it already has are skipped, and of two states of a log the later stays.
  Result copy(const std::string& name);

 private:
  // The id and name for `source`, where the id may be NULL. Nothing if it is to be skipped.
  std::optional<Parameters> make_room(const std::string& run, const Row& source, Result& result);
  // Of a `source` that is skipped, since `to` has it as `held`.
  void note_differences(const std::string& run, const Row& source, const Row& held, Result& result);
  std::int64_t copy_samples(const std::string& run, SourceId from_source, RunId to_run,
                            SourceId to_source);

  Database& from_;
  Database& to_;
  Detail detail_;
};

}  // namespace latdb

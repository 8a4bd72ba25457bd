#pragma once

#include <string>

#include "src/store/admission/admission.hpp"
#include "src/store/ingest/collector.hpp"

namespace latdb {

// Copies runs from another warehouse of the current format version.
class RunCopier {
 public:
  struct Result {
    std::int64_t sources_added = 0;  // With those that added to a source that was there.
    std::int64_t sources_skipped = 0;
    std::int64_t samples = 0;
    std::vector<std::string> notes;  // What was left out because `to` says otherwise.
  };

  // The caller holds a transaction on each.
  RunCopier(Database& from, Database& to, Detail detail) : from_(from), to_(to), detail_(detail) {}

  // Unites the run `name` with any of that name in `to`, which keeps its time and its tags' values.
  // Each source comes in by the rules of admit().
  // Those with ids up to `after` are passed over.
  Result copy(const std::string& name, SourceId after = 0);

 private:
  SourceId copy_source(const std::string& run, StoredSource& source, RunId to_run, Result& result);
  // Of a `source` that is skipped, since `to` has it as `held`.
  void note_differences(const std::string& run, StoredSource& source, SourceId held,
                        Result& result);
  std::int64_t copy_samples(const std::string& run, SourceId from_source, RunId to_run,
                            SourceId to_source);

  Database& from_;
  Database& to_;
  Detail detail_;
};

}  // namespace latdb

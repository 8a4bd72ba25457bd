#pragma once

#include <mutex>

#include "src/store/ingest/collector.hpp"
#include "src/store/ingest/source_writer.hpp"

namespace latdb {

// Adds samples to a source that may have some, by the same stages as any ingest.
class SourceExtender {
 public:
  // `file` is what errors call the samples' origin.
  SourceExtender(Database& database, RunId run, SourceId source, const std::string& file,
                 const ReadOptions& options, Detail detail);

  SourceId source() const { return source_; }
  Sink& sink() { return collector_; }
  // Stores what the sink has made ready, which until then is held in memory.
  void write();
  SampleCounts finish();

 private:
  Database& database_;
  SourceId source_;
  Detail detail_;
  SourceWriter writer_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  Collector collector_;  // Last, since its thread uses those two.
};

}  // namespace latdb

#pragma once

#include <deque>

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
  // Stores about so many of the `rows` that the sink has made ready, which wait in memory.
  void write(std::size_t rows = SIZE_MAX);
  SampleCounts finish();

 private:
  Database& database_;
  SourceId source_;
  Detail detail_;
  SourceWriter writer_;
  std::deque<Parcel> parcels_;
  Collector collector_;
};

}  // namespace latdb

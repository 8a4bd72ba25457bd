#pragma once

#include <optional>
#include <vector>

#include "src/store/ingest/batch.hpp"
#include "src/store/ingest/batch_table.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Adds the series, segments and distributions of one new source.
class SourceWriter {
 public:
  using PartId = std::int64_t;

  SourceWriter(Database& database, RunId run, SourceId source);

  void write(Batch batch);

  // For a caller that copies rows with SQL.
  PartId add_part(const std::string& name, const Value& seq_len, const std::string& labels,
                  bool is_unordered);
  void set_jobs(PartId part, const Value& jobs);
  // Records that the next `count` rows appended to latdb_sample belong to `part`.
  void add_segment(PartId part, std::int64_t count);

 private:
  Database& database_;
  TriggersOff triggers_off_;
  RunId run_;
  SourceId source_;
  bool run_had_series_;
  std::int64_t last_sample_id_;
  std::vector<PartId> parts_;  // By SeriesId.
  std::optional<BatchTable> batch_table_;
};

}  // namespace latdb

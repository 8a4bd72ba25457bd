#pragma once

#include <optional>
#include <vector>

#include "src/store/ingest/parcel.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Adds the series, samples, blocks and distributions of one source, after any that it has.
class SourceWriter {
 public:
  using PartId = std::int64_t;

  SourceWriter(Database& database, RunId run, SourceId source);

  void write(Parcel parcel);
  // Those that write() has added to.
  std::vector<PartId> parts() const;

  // For a caller that brings samples from elsewhere.
  PartId add_part(const std::string& name, const Value& seq_len, const std::string& labels,
                  bool is_unordered);
  void set_jobs(PartId part, const Value& jobs);
  // Returns the first of `count` ids that no sample has.
  std::int64_t take_ids(std::int64_t count);
  // Gives them the next ids.
  void add_rows(PartId part, Columns samples);

 private:
  Database& database_;
  TriggersOff triggers_off_;
  RunId run_;
  SourceId source_;
  bool run_had_series_;
  bool source_had_parts_;
  std::int64_t last_id_;       // Packed samples keep their ids, though they have no rows.
  std::vector<PartId> parts_;  // By SeriesId.
};

}  // namespace latdb

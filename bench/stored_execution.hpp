#pragma once

#include <span>

#include "ext/stats/sample_order.hpp"
#include "src/store/ingest/source_writer.hpp"

namespace latdb {

// Stores one execution as ingest would, less the samples, which no verdict reads. The series are
// named by their places, and each has `samples` times. Runs are in the order of their first use.
inline SourceId store_execution(Database& database, const std::string& run_name, int execution,
                                std::span<const stats::EncodedValues> series, int samples) {
  const RunId run = find_or_create_run(database, run_name, "");
  const SourceId source = database.insert(
      "INSERT INTO latdb_source (run_id, name, ingested_at) VALUES (?1, ?2, '')", {run, execution});
  SourceWriter writer(database, run, source);
  for (std::size_t i = 0; i < series.size(); ++i) {
    database.execute(
        "INSERT INTO latdb_distribution (part_id, n_samples, n, n_failed, wall_order, wall_dist) "
        "VALUES (?1, ?2, ?2, 0, ?3, ?4)",
        {writer.add_part(std::to_string(i), {}, "{}", false), samples, Value::blob(series[i].order),
         Value::blob(series[i].distribution)});
  }
  return source;
}

}  // namespace latdb

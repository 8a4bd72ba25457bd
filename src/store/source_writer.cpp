#include "src/store/source_writer.hpp"

#include "src/store/batch_table.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

Value blob_or_null(std::string bytes) {
  return bytes.empty() ? Value() : Value::blob(std::move(bytes));
}

}  // namespace

SourceWriter::SourceWriter(Database& database, RunId run, SourceId source)
    : database_(database),
      triggers_off_(database),
      run_(run),
      source_(source),
      run_had_series_(
          database.value("SELECT EXISTS (SELECT 1 FROM latdb_series WHERE run_id = ?1)", {run})
              .integer() != 0),
      last_sample_id_(database.value("SELECT max(id) FROM latdb_sample").integer()) {
  // If the last samples were deleted, SQLite reuses their ids, which their segment must give up.
  database_.execute("DELETE FROM latdb_segment WHERE first_id > ?1", {last_sample_id_});
  database_.execute(
      "UPDATE latdb_segment SET last_id = ?1 "
      "WHERE first_id = (SELECT max(first_id) FROM latdb_segment) AND last_id > ?1",
      {last_sample_id_});
}

SourceWriter::PartId SourceWriter::add_part(const std::string& name, const Value& seq_len,
                                            const std::string& labels) {
  const Parameters key{run_, name, seq_len, labels};
  Value series;
  if (run_had_series_) {
    series = database_.value(
        "SELECT id FROM latdb_series INDEXED BY latdb_series_by_run "
        "WHERE run_id = ?1 AND name = ?2 AND seq_len IS ?3 AND labels = ?4",
        key);
  }
  if (series.is_null()) {
    series = database_.insert(
        "INSERT INTO latdb_series (run_id, name, seq_len, labels) VALUES (?1, ?2, ?3, ?4)", key);
  }
  return database_.insert("INSERT INTO latdb_part (series_id, source_id) VALUES (?1, ?2)",
                          {series, source_});
}

void SourceWriter::add_segment(PartId part, std::int64_t count) {
  static const std::string sql = "INSERT INTO latdb_segment VALUES (?1, ?2, ?3)";
  database_.execute(sql, {last_sample_id_ + 1, last_sample_id_ + count, part});
  last_sample_id_ += count;
}

void SourceWriter::write(Batch batch) {
  if (batch.profile) write_profile(database_, source_, *batch.profile);
  for (const Batch::Series& series : batch.series) {
    if (series.id >= parts_.size()) parts_.resize(series.id + std::size_t{1});
    parts_[series.id] = add_part(series.name, series.seq_len, series.labels);
  }
  for (const Batch::Jobs& jobs : batch.jobs) {
    database_.execute("UPDATE latdb_part SET jobs = ?2 WHERE id = ?1",
                      {parts_[jobs.series], jobs.count});
  }
  for (const Batch::Segment& segment : batch.segments) {
    add_segment(parts_[segment.series], segment.count);
  }
  if (!batch.segments.empty()) append_samples(database_, batch);
  for (Batch::Distribution& distribution : batch.distributions) {
    const Batch::Totals& totals = distribution.totals;
    Parameters row{parts_[distribution.series], totals.n_samples,    totals.n, totals.n_failed,
                   totals.mem_read_sum,         totals.mem_write_sum};
    row.push_back(blob_or_null(std::move(distribution.wall_order)));
    row.push_back(blob_or_null(std::move(distribution.wall_dist)));
    database_.execute(
        "INSERT INTO latdb_distribution VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", row);
  }
}

}  // namespace latdb

#include "src/store/run_copier.hpp"

#include "src/store/profiles.hpp"
#include "src/store/source_writer.hpp"

namespace latdb {

RunCopier::Result RunCopier::copy(const std::string& name) {
  const Row run = from_.query("SELECT * FROM latdb_run WHERE name = ?1", {name}).rows.at(0);
  const RunId to_run = find_or_create_run(to_, name, run["created_at"].text());
  // Where both have a tag, the one already here stays.
  to_.execute("UPDATE latdb_run SET tags = json_patch(?2, tags) WHERE id = ?1",
              {to_run, run["tags"]});

  Result result;
  for (const Row& source :
       from_.query("SELECT * FROM latdb_source WHERE run_id = ?1 ORDER BY id", {run["id"]})) {
    if (!to_.value("SELECT 1 FROM latdb_source WHERE fingerprint = ?1 AND +run_id = ?2",
                   {source["fingerprint"], to_run})
             .is_null()) {
      ++result.sources_skipped;
      continue;
    }
    const SourceId to_source = to_.insert(
        "INSERT INTO latdb_source (run_id, name, fingerprint, format, value_field, ingested_at, "
        "context) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        {to_run, unused_source_name(to_, to_run, source["name"].text()), source["fingerprint"],
         source["format"], source["value_field"], source["ingested_at"], source["context"]});
    copy_samples(run["id"].integer(), source["id"].integer(), to_run, to_source);
    if (const std::optional<Profile> profile = read_profile(from_, source["id"].integer())) {
      write_profile(to_, to_source, *profile);
    }
    ++result.sources_added;
  }
  return result;
}

void RunCopier::copy_samples(RunId from_run, SourceId from_source, RunId to_run,
                             SourceId to_source) {
  SourceWriter writer(to_, to_run, to_source);
  // Runs `insert` on each row of `select`, whose parameters are the part's two ids.
  const auto copy_rows = [&](const std::string& select, const Parameters& parts,
                             const std::string& insert) {
    std::int64_t count = 0;
    from_.for_each(select, parts, [&](std::span<const Value> row) {
      to_.execute(insert, {row.begin(), row.end()});
      ++count;
    });
    return count;
  };
  for (const Row& part :
       from_.query("SELECT part.id, name, seq_len, labels, jobs FROM latdb_series AS series "
                   "JOIN latdb_part AS part ON part.series_id = series.id "
                   "WHERE run_id = ?1 AND source_id = ?2 ORDER BY part.id",
                   {from_run, from_source})) {
    const auto to_part =
        writer.add_part(part["name"].text(), part["seq_len"], part["labels"].text());
    to_.execute("UPDATE latdb_part SET jobs = ?2 WHERE id = ?1", {to_part, part["jobs"]});
    copy_rows(
        "SELECT ?2, n_samples, n, n_failed, mem_read_sum, mem_write_sum, wall_order, wall_dist "
        "FROM latdb_piece WHERE part_id = ?1",
        {part["id"], to_part},
        "INSERT INTO latdb_distribution VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)");
    if (detail_ == Detail::distributions) continue;
    const std::int64_t count = copy_rows(
        "SELECT wall_us, kernel_us, sample_id, ts, mem_read, mem_write, failed, extra "
        "FROM latdb_part_sample WHERE part_id = ?1",
        {part["id"]}, "INSERT INTO latdb_sample VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)");
    if (count > 0) writer.add_segment(to_part, count);
  }
}

}  // namespace latdb

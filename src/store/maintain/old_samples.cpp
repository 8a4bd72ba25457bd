#include "src/store/maintain/old_samples.hpp"

#include "src/store/blocks.hpp"
#include "src/store/piece.hpp"
#include "src/store/summaries.hpp"

namespace latdb {
namespace {

void remove_from_packed(Database& database, PartReader& reader, const OldSamples& old,
                        double until) {
  if (old.count == old.portion.block.size) return;
  const Columns all = decode_block(reader.stored_block(old.portion), ColumnChoice::whole_rows());
  Columns kept = all.filtered([&](std::size_t row) { return !all.is_before(row, until); });
  insert_block(database, old.portion.part, encode_block(std::move(kept), BlockUse::packed));
}

void remove_from_rows(Database& database, const OldSamples& old, double until) {
  for (const Row& segment :
       database.query("SELECT first_id, last_id FROM latdb_segment "
                      "WHERE part_id = ?1 AND first_id <= ?3 AND last_id >= ?2",
                      {old.portion.part, old.portion.first_id, old.last_id})) {
    const Parameters range{segment["first_id"], segment["last_id"], old.portion.first_id,
                           old.last_id, until};
    database.execute(
        "DELETE FROM latdb_sample WHERE id BETWEEN max(?1, ?3) AND min(?2, ?4) AND ts < ?5", range);
    database.execute(
        "DELETE FROM latdb_segment WHERE first_id = ?1 "
        "AND NOT EXISTS (SELECT 1 FROM latdb_sample WHERE id BETWEEN ?1 AND ?2)",
        range);
  }
}

// So that a merge does not bring them back. A time in the future would also keep out new samples.
void note_removal(Database& database, PartReader& reader, std::int64_t part, double until) {
  database.execute(
      "UPDATE latdb_source SET removed_before = max(?2, ifnull(removed_before, ?2)) "
      "WHERE id = (SELECT source_id FROM latdb_part WHERE id = ?1)",
      {part, std::min(until, std::nextafter(reader.time_range(part).last, HUGE_VAL))});
}

}  // namespace

std::vector<OldSamples> find_old_samples(PartReader& reader, std::int64_t part, double until) {
  std::vector<OldSamples> all;
  for (const Portion& portion : reader.portions(part)) {
    const StoredBlock& stored = portion.block;
    OldSamples old{portion};
    const auto look = [&](const Columns& samples) {
      for (std::size_t row = 0; row < samples.size(); ++row) {
        if (!samples.is_before(row, until)) continue;
        old.count += samples.count(row);
        old.last_id = samples.ids[row];
      }
    };
    if (portion.is_block() && stored.n_dated == stored.size && stored.max_ts < until) {
      old = {portion, stored.size, stored.last_id};
    } else if (!portion.is_block() || (stored.min_ts && stored.min_ts < until)) {
      reader.read(portion, ColumnChoice::of({SampleColumn::ts}), look);
    }
    if (old.count > 0) all.push_back(std::move(old));
  }
  return all;
}

std::int64_t count_old_samples(Database& database, RunId run, double until) {
  PartReader reader(database.tables());
  std::int64_t count = 0;
  for (const std::int64_t part : parts_of_run(database, run)) {
    for (const OldSamples& old : find_old_samples(reader, part, until)) count += old.count;
  }
  return count;
}

std::int64_t remove_old_samples(Database& database, RunId run, double until,
                                std::optional<SourceId> only) {
  PartReader reader(database.tables());
  std::int64_t count = 0;
  std::vector<std::int64_t> changed;
  {
    const TriggersOff triggers_off(database);
    for (const std::int64_t part : parts_of_run(database, run)) {
      if (only && database.value("SELECT source_id FROM latdb_part WHERE id = ?1", {part}) != *only)
        continue;
      const std::int64_t before = count;
      const std::vector<OldSamples> all = find_old_samples(reader, part, until);
      if (!all.empty()) note_removal(database, reader, part, until);
      for (const OldSamples& old : all) {
        old.portion.is_packed() ? remove_from_packed(database, reader, old, until)
                                : remove_from_rows(database, old, until);
        database.execute("DELETE FROM latdb_block WHERE id = ?1", {old.portion.block_id});
        count += old.count;
      }
      if (count == before) continue;
      changed.push_back(part);
      make_pieces_again(database, reader, part);
    }
    cache_blocks(database, changed);
  }
  for (const std::int64_t part : changed) {
    database.execute(
        "DELETE FROM latdb_summary WHERE series_id = (SELECT series_id FROM latdb_part WHERE id = "
        "?1)",
        {part});
    database.execute(
        "DELETE FROM latdb_part WHERE id = ?1 "
        "AND NOT EXISTS (SELECT 1 FROM latdb_distribution WHERE part_id = ?1)",
        {part});
  }
  add_summaries(database, run);
  return count;
}

}  // namespace latdb

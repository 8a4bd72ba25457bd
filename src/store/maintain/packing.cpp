#include "src/store/maintain/packing.hpp"

#include "ext/base/error.hpp"
#include "ext/base/workers.hpp"
#include "src/store/blocks.hpp"
#include "src/store/maintain/cache_check.hpp"
#include "src/store/maintain/old_samples.hpp"
#include "src/store/row_inserter.hpp"
#include "src/store/summaries.hpp"

namespace latdb {
namespace {

std::vector<std::int64_t> parts_where(Database& database, RunId run, std::string_view condition) {
  std::vector<std::int64_t> parts;
  database.for_each(
      fmt::format("SELECT part.id FROM latdb_series AS series CROSS JOIN latdb_part AS part "
                  "ON series_id = series.id WHERE run_id = ?1 AND {} ORDER BY part.id",
                  condition),
      {run}, [&](std::span<const Value> row) { parts.push_back(row[0].integer()); });
  return parts;
}

// The rows are about to go, so nothing is taken on trust.
StoredBlock pack_and_verify(Samples samples) {
  StoredBlock block = encode_block(samples, BlockUse::packed);
  Samples back = Block(block).unpack();
  for (Samples* const each : {&samples, &back}) each->extra.pad_to(each->size());
  if (back != samples)
    throw Error("the samples from id {} would not unpack as they are", block.first_id);
  return block;
}

// Reports on a packed run should never have to unpack it.
void restore_distributions(Database& database, RunId run) {
  for (const std::int64_t part :
       parts_where(database, run,
                   "NOT EXISTS (SELECT 1 FROM latdb_distribution WHERE part_id = part.id)")) {
    if (check_cache(database, part) == CacheState::bad_samples) {
      throw Error("a sample has an unusable wall_us or failed; latdb check says more");
    }
    rebuild_cache(database, part);
  }
  add_summaries(database, run);
}

}  // namespace

std::int64_t pack_rows(Database& database, std::span<const PartPrefix> prefixes) {
  using Encoded = std::pair<std::int64_t, StoredBlock>;
  Workers<Encoded> workers(
      [&](Encoded& done) { insert_block(database, done.first, std::move(done.second)); });
  PartReader reader(database.tables());
  std::int64_t count = 0;
  for (const PartPrefix& prefix : prefixes) {
    const std::int64_t part = prefix.part;
    database.execute("DELETE FROM latdb_block WHERE part_id = ?1 AND first_id <= ?2 AND NOT packed",
                     {part, prefix.last_id});
    reader.read_rows({part, INT64_MIN, prefix.last_id}, [&](Samples samples) {
      count += std::ssize(samples.ids);
      const std::size_t weight = samples.weight();
      workers.add(
          [part, held = std::move(samples)]() mutable {
            return Encoded{part, pack_and_verify(std::move(held))};
          },
          weight);
    });
  }
  workers.finish();
  for (const PartPrefix& prefix : prefixes) delete_rows(database, prefix.part, prefix.last_id);
  return count;
}

std::int64_t pack_run(Database& database, RunId run, std::optional<double> until) {
  restore_distributions(database, run);
  const TriggersOff triggers_off(database);
  PartReader reader(database.tables());
  std::vector<PartPrefix> prefixes;
  const std::vector<std::int64_t> parts =
      parts_where(database, run, "EXISTS (SELECT 1 FROM latdb_segment WHERE part_id = part.id)");
  for (const std::int64_t part : parts) {
    const std::vector<OldSamples> old =
        until ? find_old_samples(reader, part, *until) : std::vector<OldSamples>();
    if (!until || !old.empty()) prefixes.push_back({part, until ? old.back().last_id : INT64_MAX});
  }
  const std::int64_t count = pack_rows(database, prefixes);
  if (until) cache_blocks(database, parts);
  return count;
}

std::int64_t unpack_run(Database& database, RunId run) {
  require_few_counted_rows(database, run);
  restore_distributions(database, run);
  const TriggersOff triggers_off(database);
  PartReader reader(database.tables());
  RowInserter inserter(database);
  std::int64_t count = 0;
  const std::vector<std::int64_t> parts = parts_where(
      database, run, "EXISTS (SELECT 1 FROM latdb_block WHERE part_id = part.id AND packed)");
  for (const std::int64_t part : parts) {
    for (const Stretch& stretch : reader.every_stretch(part)) {
      if (!stretch.is_packed()) continue;
      spell_out(Block(reader.stored_block(stretch)).unpack(),
                [&](const Samples& samples) { inserter.insert(part, samples); });
      database.execute("DELETE FROM latdb_block WHERE id = ?1", {stretch.block_id});
      count += stretch.block.size;
    }
  }
  cache_blocks(database, parts);
  return count;
}

}  // namespace latdb

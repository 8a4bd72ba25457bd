#include "src/store/maintain/packing.hpp"

#include "ext/base/error.hpp"
#include "ext/base/workers.hpp"
#include "src/store/blocks.hpp"
#include "src/store/maintain/cache_check.hpp"
#include "src/store/maintain/old_samples.hpp"
#include "src/store/piece.hpp"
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

bool unpacks_to(const StoredBlock& block, const Columns& rows) {
  try {
    return are_same_samples(decode_block(block, ColumnChoice::whole_rows()), rows);
  } catch (const stats::BlobError&) {
    return false;
  }
}

// The rows are about to go, so nothing is taken on trust. Their `cache` may be empty.
StoredBlock verified_block(const Columns& rows, const StoredBlock& cache) {
  StoredBlock block = describe_block(rows, BlockUse::packed);
  block.ids = cache.ids;
  block.data = cache.data;
  if (unpacks_to(block, rows) || unpacks_to(block = encode_block(rows, BlockUse::packed), rows))
    return block;
  throw Error("the samples from id {} would not unpack as they are", block.first_id);
}

// Reports on a packed run should never have to unpack it.
void restore_distributions(Database& database, RunId run) {
  PartReader reader(database.tables());
  for (const std::int64_t part :
       parts_where(database, run,
                   "NOT EXISTS (SELECT 1 FROM latdb_distribution WHERE part_id = part.id)")) {
    if (check_cache(database, part) == CacheState::bad_samples) {
      throw Error("a sample has an unusable wall_us or failed; latdb check says more");
    }
    make_pieces_again(database, reader, part);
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
    for (Portion portion : reader.every_portion(part)) {
      if (portion.is_packed() || portion.first_id > prefix.last_id) continue;
      StoredBlock cache;
      if (portion.is_block()) {
        cache = reader.stored_block(portion);
        database.execute("DELETE FROM latdb_block WHERE id = ?1", {portion.block_id});
      }
      portion.last_id = std::min(portion.last_id, prefix.last_id);
      reader.read_rows(portion, [&](Columns rows) {
        count += rows.total();
        const std::size_t weight = rows.weight();
        workers.add(
            [part, cache, held = std::move(rows)] {
              return Encoded{part, verified_block(held, cache)};
            },
            weight);
      });
    }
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
  std::int64_t count = 0;
  const std::vector<std::int64_t> parts = parts_where(
      database, run, "EXISTS (SELECT 1 FROM latdb_block WHERE part_id = part.id AND packed)");
  for (const std::int64_t part : parts) {
    for (const Portion& portion : reader.every_portion(part)) {
      if (!portion.is_packed()) continue;
      const Columns samples =
          decode_block(reader.stored_block(portion), ColumnChoice::whole_rows());
      spell_out(samples, [&](const Columns& rows) {
        insert_rows(database, rows);
        insert_segments(database, part, rows.ids);
      });
      // A block of buckets is no cache of the rows that they have become.
      database.execute(samples.counts.empty() ? "UPDATE latdb_block SET packed = 0 WHERE id = ?1"
                                              : "DELETE FROM latdb_block WHERE id = ?1",
                       {portion.block_id});
      count += portion.block.size;
    }
  }
  cache_blocks(database, parts);
  return count;
}

}  // namespace latdb

#include "src/store/blocks.hpp"

#include "ext/base/error.hpp"
#include "ext/base/workers.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {

void insert_block(Database& database, std::int64_t part, StoredBlock block) {
  static const std::string sql =
      "INSERT INTO latdb_block (part_id, first_id, last_id, n_samples, packed, n_dated, min_ts, "
      "max_ts, ids, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  Parameters row{
      part,          block.first_id, block.last_id, block.size, block.use == BlockUse::packed,
      block.n_dated, block.min_ts,   block.max_ts};
  row.push_back(block.ids.empty() ? Value() : Value::blob(std::move(block.ids)));
  row.push_back(Value::blob(std::move(block.data)));
  database.execute(sql, row);
}

void encode_again(Database& database, PartReader& reader, std::int64_t part, std::int64_t first_id,
                  BlockUse use) {
  std::vector<StoredBlock> encoded;
  if (use == BlockUse::cache) {
    reader.read_rows({part, first_id, INT64_MAX}, [&](Columns samples) {
      encoded.push_back(encode_block(std::move(samples), use));
    });
  } else {
    Columns joined;
    const auto end_block = [&] {
      joined.pad();
      if (joined.size() > 0) encoded.push_back(encode_block(std::exchange(joined, {}), use));
    };
    for (const Portion& portion : reader.every_portion(part)) {
      if (!portion.is_block() || portion.first_id < first_id) continue;
      const Columns samples =
          decode_block(reader.stored_block(portion), ColumnChoice::whole_rows());
      if (!samples.counts.empty()) return;  // Its ids follow from its counts.
      if (joined.size() + samples.size() > Columns::block_rows ||
          joined.extra.bytes() + samples.extra.bytes() >= Columns::block_text_bytes)
        end_block();
      joined.append(samples, consecutive_rows(0, samples.size()));
    }
    end_block();
  }
  database.execute("DELETE FROM latdb_block WHERE part_id = ?1 AND first_id >= ?2",
                   {part, first_id});
  for (StoredBlock& block : encoded) insert_block(database, part, std::move(block));
}

void cache_blocks(Database& database, std::span<const std::int64_t> parts) {
  using Encoded = std::pair<std::int64_t, StoredBlock>;
  Workers<Encoded> workers(
      [&](Encoded& done) { insert_block(database, done.first, std::move(done.second)); });
  PartReader reader(database.tables());
  for (const std::int64_t part : parts) {
    bool has_block = false;
    const auto encode = [&](Columns samples) {
      if (!(has_block = has_block || samples.size() >= least_cached_samples)) return;
      const std::size_t weight = samples.weight();
      workers.add(
          [part, held = std::move(samples)]() mutable {
            return Encoded{part, encode_block(std::move(held), BlockUse::cache)};
          },
          weight);
    };
    for (const Portion& portion : reader.portions(part)) {
      if (!portion.is_block()) reader.read_rows(portion, encode);
    }
  }
  workers.finish();
}

void cache_all_blocks(Database& database) {
  const TriggersOff triggers_off(database);
  for (const Row& part : database.query("SELECT part_id FROM latdb_distribution GROUP BY part_id "
                                        "HAVING sum(n_samples) >= ?1",
                                        {static_cast<std::int64_t>(least_cached_samples)})) {
    try {
      cache_blocks(database, std::array{part.at(0).integer()});
    } catch (const Error&) {
      stop_if_asked();  // Otherwise a sample is unusable, which is for `latdb check` to tell.
    }
  }
}

}  // namespace latdb

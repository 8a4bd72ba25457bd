#include "src/store/blocks.hpp"

#include "ext/base/workers.hpp"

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
    reader.read_rows({part, first_id, INT64_MAX}, [&](Samples samples) {
      encoded.push_back(encode_block(std::move(samples), use));
    });
  } else {
    Samples joined;
    for (const Stretch& stretch : reader.every_stretch(part)) {
      if (!stretch.is_block() || stretch.first_id < first_id) continue;
      const Samples samples = Block(reader.stored_block(stretch)).unpack();
      if (!samples.counts.empty()) return;  // Its ids follow from its counts.
      for (std::size_t row = 0; row < samples.size(); ++row) {
        joined.append(samples, row);
        if (joined.is_full()) encoded.push_back(encode_block(std::exchange(joined, {}), use));
      }
    }
    if (joined.size() > 0) encoded.push_back(encode_block(std::move(joined), use));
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
    const auto encode = [&](Samples samples) {
      if (!(has_block = has_block || samples.size() >= least_cached_samples)) return;
      const std::size_t weight = samples.weight();
      workers.add(
          [part, held = std::move(samples)]() mutable {
            return Encoded{part, encode_block(std::move(held), BlockUse::cache)};
          },
          weight);
    };
    for (const Stretch& stretch : reader.stretches(part)) {
      if (!stretch.is_block()) reader.read_rows(stretch, encode);
    }
  }
  workers.finish();
}

}  // namespace latdb

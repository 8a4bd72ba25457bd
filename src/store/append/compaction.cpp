#include "src/store/append/compaction.hpp"

#include <set>

#include "src/store/blocks.hpp"
#include "src/store/maintain/packing.hpp"
#include "src/store/piece.hpp"

namespace latdb {
namespace {

struct RowRange {
  std::int64_t first_id;
  std::int64_t last_id;
  std::int64_t part;
};

// The source's last segments, from the latest back, if sorting their rows by part is worth it.
std::vector<RowRange> scattered_segments(Database& database, SourceId source) {
  constexpr std::int64_t most_rows = 65'536;
  constexpr std::int64_t least_saved = 256;
  // A segment takes the room of some 35 bytes, and a row may take as few as 12.
  constexpr std::int64_t rows_worth_a_segment = 48;
  std::vector<RowRange> segments;
  std::set<std::int64_t> parts;
  std::int64_t rows = 0;
  std::size_t chosen = 0;
  database.tables().for_each(
      "SELECT first_id, last_id, part_id FROM latdb_segment CROSS JOIN latdb_part AS part "
      "ON part.id = part_id WHERE source_id = ?1 "
      "AND first_id > (SELECT max(first_id) FROM latdb_segment) - ?2 ORDER BY first_id DESC",
      // Ids are used up by other sources, and by rows that have moved.
      {source, 8 * most_rows}, [&](const Tables::Record& row) {
        if ((rows += row.integer(1) - row.integer(0) + 1) > most_rows) return;
        segments.push_back({row.integer(0), row.integer(1), row.integer(2)});
        parts.insert(segments.back().part);
        const std::int64_t saved = std::ssize(segments) - std::ssize(parts);
        if (saved >= least_saved && saved * rows_worth_a_segment >= rows) chosen = segments.size();
      });
  segments.resize(chosen);
  return segments;
}

// Moves the rows to the table's end, as one segment for each part. Returns those parts.
std::set<std::int64_t> gather_rows(Database& database, std::vector<RowRange> segments) {
  std::ranges::sort(segments, {},
                    [](const RowRange& range) { return std::pair(range.part, range.first_id); });
  std::int64_t last_id =
      database
          .value(
              "SELECT max((SELECT last_id FROM latdb_segment ORDER BY first_id DESC), "
              "  (SELECT coalesce(max(last_id), 0) FROM latdb_block WHERE packed))")
          .integer();
  std::set<std::int64_t> parts;
  std::int64_t start = 0;
  for (const auto& [first, last, part] : segments) {
    if (parts.insert(part).second) {
      start = last_id + 1;
      database.execute("DELETE FROM latdb_block WHERE part_id = ?1 AND last_id >= ?2",
                       {part, first});
    }
    database.execute("UPDATE latdb_sample SET id = id + ?3 WHERE id BETWEEN ?1 AND ?2",
                     {first, last, last_id + 1 - first});
    last_id += last - first + 1;
    database.execute("DELETE FROM latdb_segment WHERE first_id = ?1", {first});
    database.execute("REPLACE INTO latdb_segment VALUES (?1, ?2, ?3)", {start, last_id, part});
  }
  return parts;
}

// Of things that hold `sizes` samples, from the latest back: how many to make one of. That leaves
// each several times the size of the next, unless it is `full`.
std::size_t how_many_to_join(std::span<const std::int64_t> sizes, std::int64_t small,
                             std::int64_t full) {
  constexpr std::int64_t ratio = 8;
  std::size_t count = 1;
  for (std::int64_t total = sizes.front(); count < sizes.size() &&
                                           sizes[count] <= std::max(ratio * total, small) &&
                                           total + sizes[count] <= full;)
    total += sizes[count++];
  return count;
}

void join_last_blocks(Database& database, PartReader& reader, std::int64_t part, BlockUse use) {
  // So few are read about as fast from their rows.
  constexpr std::int64_t least_rows = 64;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> sizes;
  const Rows blocks = database.query(
      "SELECT first_id, last_id, n_samples, packed FROM latdb_block WHERE part_id = ?1 "
      "ORDER BY first_id DESC LIMIT 16",
      {part});
  const std::int64_t after_blocks =
      blocks.empty() ? 0 : blocks.rows.front()["last_id"].integer() + 1;
  if (const std::int64_t rows = count_rows(database, part, after_blocks); rows > 0) {
    if (rows < least_rows) return;
    starts.push_back(after_blocks);
    sizes.push_back(rows);
  }
  const std::size_t uncached = sizes.size();
  for (const Row& block : blocks) {
    if ((block["packed"].integer() != 0) != (use == BlockUse::packed)) break;
    starts.push_back(block["first_id"].integer());
    sizes.push_back(block["n_samples"].integer());
  }
  if (sizes.empty()) return;
  const std::size_t count = how_many_to_join(sizes, 0, Columns::block_rows);
  if (count > 1 || uncached > 0) encode_again(database, reader, part, starts[count - 1], use);
}

void join_last_pieces(Database& database, PartReader& reader, std::int64_t part) {
  // A report pays for each distribution, however small. Making the largest takes 0.3 s.
  constexpr std::int64_t small = 2048;
  constexpr std::int64_t full = 4 << 20;
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> sizes;
  for (const Row& piece : database.query(
           "SELECT id, n_samples FROM latdb_distribution WHERE part_id = ?1 ORDER BY id DESC "
           "LIMIT 16",
           {part})) {
    ids.push_back(piece["id"].integer());
    sizes.push_back(piece["n_samples"].integer());
  }
  const std::size_t count = sizes.empty() ? 0 : how_many_to_join(sizes, small, full);
  if (count > 1) make_pieces_again(database, reader, part, ids[count - 1]);
}

}  // namespace

void compact_source(Database& database, SourceId source, std::span<const std::int64_t> parts,
                    Detail detail) {
  const TriggersOff triggers_off(database);
  PartReader reader(database.tables());
  std::set<std::int64_t> changed;
  if (detail == Detail::packed) {
    // Packed samples come before a part's rows, so those that were there are packed too.
    std::vector<PartPrefix> whole;
    for (const std::int64_t part : parts) whole.push_back({part});
    pack_rows(database, whole);
  } else {
    changed = gather_rows(database, scattered_segments(database, source));
  }
  changed.insert(parts.begin(), parts.end());
  for (const std::int64_t part : changed)
    join_last_blocks(database, reader, part,
                     detail == Detail::packed ? BlockUse::packed : BlockUse::cache);
  for (const std::int64_t part : parts) join_last_pieces(database, reader, part);
}

}  // namespace latdb

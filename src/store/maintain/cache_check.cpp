#include "src/store/maintain/cache_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"
#include "ext/columns/block.hpp"
#include "src/store/piece.hpp"

namespace latdb {
namespace {

// Takes wall_us, failed, mem_read and mem_write, and how many samples in a row have them.
using SampleUser = std::function<void(std::span<const Value>, std::int64_t count)>;

// Returns false if the sample is unusable.
bool add_stored_sample(PieceBuilder& builder, std::span<const Value> sample, std::int64_t count) {
  const Value& wall = sample[0];
  builder.n_samples += count;
  if (!sample[2].is_null()) add_to_sum(builder.mem_read_sum, sample[2].real(), count);
  if (!sample[3].is_null()) add_to_sum(builder.mem_write_sum, sample[3].real(), count);
  if (sample[1].type() != Value::Type::integer || (sample[1].integer() & ~1) != 0) return false;
  builder.n_failed += sample[1].integer() * count;
  if (wall.is_null()) return true;
  if (!wall.is_number() || wall.real() < 0 || std::isinf(wall.real())) return false;
  builder.add_time(wall.type() == Value::Type::integer ? Number::integer(wall.integer())
                                                       : Number::real(wall.real()),
                   count);
  return true;
}

// SQLite's versions add reals in different ways, so a sum may differ in its last digits.
bool same_cached_value(const Value& stored, const Value& wanted) {
  if (stored.type() != wanted.type()) return false;
  if (wanted.type() == Value::Type::real) {
    return stored.real() == wanted.real() ||
           std::abs(stored.real() - wanted.real()) <= 1e-9 * std::abs(wanted.real());
  }
  return stored.integer() == wanted.integer() && stored.text() == wanted.text();
}

void for_each_cached_column(Database& database, std::int64_t part, const SampleUser& use) {
  // A part's packed blocks come before its rows.
  for (const Row& stored : database.query(
           "SELECT id FROM latdb_block WHERE part_id = ?1 AND packed ORDER BY first_id", {part})) {
    StoredBlock bytes;
    bytes.data =
        database.value("SELECT data FROM latdb_block WHERE id = ?1", {stored["id"]}).text();
    Block block(std::move(bytes));
    using enum SampleColumn;
    for (std::size_t row = 0; row < block.size(); ++row) {
      use(std::array<Value, 4>{block.numbers(wall_us).find(row), block.numbers(failed).has(row),
                               block.numbers(mem_read).find(row),
                               block.numbers(mem_write).find(row)},
          block.count(row));
    }
  }
  database.for_each(
      // Not latdb_part_sample, since a check must work where views are missing.
      "SELECT wall_us, failed, mem_read, mem_write FROM latdb_segment "
      "CROSS JOIN latdb_sample ON id BETWEEN first_id AND last_id WHERE part_id = ?1 "
      "ORDER BY first_id, id",
      {part}, [&](std::span<const Value> sample) { use(sample, 1); });
}

bool is_unordered(Database& database, std::int64_t part) {
  return database.value("SELECT unordered FROM latdb_part WHERE id = ?1", {part}).integer() != 0;
}

}  // namespace

CacheState check_cache(Database& database, std::int64_t part) {
  const Rows pieces = database.query(
      "SELECT id, n_samples FROM latdb_distribution WHERE part_id = ?1 ORDER BY id", {part});
  static const std::string select_piece =
      std::string("SELECT ") + piece_columns + " FROM latdb_distribution WHERE id = ?1";
  const bool unordered = is_unordered(database, part);
  auto piece = pieces.begin();
  PieceBuilder builder;
  bool agrees = true;
  bool is_usable = true;
  for_each_cached_column(database, part, [&](std::span<const Value> sample, std::int64_t count) {
    is_usable = add_stored_sample(builder, sample, count) && is_usable;
    if (piece == pieces.end()) {
      agrees = false;
      builder = {};
    } else if (builder.n_samples == piece->at(1).integer()) {
      const Parameters wanted = builder.take(unordered);
      database.for_each(select_piece, {piece->at(0)}, [&](std::span<const Value> stored) {
        agrees = agrees && std::ranges::equal(stored, wanted, same_cached_value);
      });
      ++piece;
    }
  });
  if (!is_usable) return CacheState::bad_samples;
  if (pieces.empty()) return agrees ? CacheState::right : CacheState::dropped;
  return agrees && piece == pieces.end() ? CacheState::right : CacheState::wrong;
}

void rebuild_cache(Database& database, std::int64_t part) {
  database.execute("DELETE FROM latdb_distribution WHERE part_id = ?1", {part});
  const bool unordered = is_unordered(database, part);
  PieceBuilder builder;
  std::size_t rows = 0;
  for_each_cached_column(database, part, [&](std::span<const Value> sample, std::int64_t count) {
    add_stored_sample(builder, sample, count);
    if (++rows % limits::times_held == 0) insert_piece(database, part, builder.take(unordered));
  });
  if (builder.n_samples > 0) insert_piece(database, part, builder.take(unordered));
}

}  // namespace latdb

#include "src/store/maintain/cache_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/store/piece.hpp"

namespace latdb {
namespace {

// SQLite's versions add reals in different ways, so a sum may differ in its last digits.
bool same_cached_value(const Value& stored, const Value& wanted) {
  if (stored.type() != wanted.type()) return false;
  if (wanted.type() == Value::Type::real) {
    return stored.real() == wanted.real() ||
           std::abs(stored.real() - wanted.real()) <= 1e-9 * std::abs(wanted.real());
  }
  return stored.integer() == wanted.integer() && stored.text() == wanted.text();
}

// Passes on the part's packed samples and then its rows, and so trusts no cached block.
void read_originals(Database& database, std::int64_t part,
                    const std::function<void(Columns)>& use) {
  PartReader reader(database.tables());
  for (const Portion& portion : reader.every_portion(part)) {
    if (portion.is_packed()) reader.read(portion, PieceBuilder::needs(), use);
  }
  reader.read_rows({part, INT64_MIN, INT64_MAX}, use, PieceBuilder::needs());
}

}  // namespace

CacheState check_cache(Database& database, std::int64_t part) {
  const Rows pieces = database.query(
      "SELECT id, n_samples FROM latdb_distribution WHERE part_id = ?1 ORDER BY id", {part});
  static const std::string select_piece =
      std::string("SELECT ") + piece_columns + " FROM latdb_distribution WHERE id = ?1";
  const bool unordered =
      database.value("SELECT unordered FROM latdb_part WHERE id = ?1", {part}).integer() != 0;
  auto piece = pieces.begin();
  PieceBuilder builder;
  bool agrees = true;
  bool is_usable = true;
  const auto compare = [&](const Columns& samples) {
    const Numbers& walls = samples[SampleColumn::wall_us];
    for (std::size_t row = 0; row < samples.size(); ++row) {
      is_usable = is_usable && !(walls.has(row) && walls.at(row).as_real() < 0);
      agrees = agrees && piece != pieces.end();
      if (!agrees) continue;
      builder.add(samples, row, row + 1);
      if (builder.n_samples != piece->at(1).integer()) continue;
      const Parameters wanted = builder.take(unordered);
      database.for_each(select_piece, {(piece++)->at(0)}, [&](std::span<const Value> stored) {
        agrees = std::ranges::equal(stored, wanted, same_cached_value);
      });
    }
  };
  try {
    read_originals(database, part, compare);
  } catch (const Error&) {
    is_usable = false;
  }
  if (!is_usable) return CacheState::bad_samples;
  if (pieces.empty()) return agrees ? CacheState::right : CacheState::dropped;
  return agrees && piece == pieces.end() ? CacheState::right : CacheState::wrong;
}

}  // namespace latdb

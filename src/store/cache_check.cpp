#include "src/store/cache_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ext/stats/sample_order.hpp"
#include "src/text.hpp"

namespace latdb {
namespace {

// As in an ingest, this bounds the memory that one distribution takes.
constexpr std::int64_t most_samples_a_piece = std::int64_t{10} << 20;

// Works out a row of latdb_distribution.
class PieceBuilder {
 public:
  static constexpr const char* columns =
      "n_samples, n, n_failed, mem_read_sum, mem_write_sum, wall_order, wall_dist";

  // `sample` is wall_us, failed, mem_read and mem_write. Returns false if it is unusable.
  bool add(std::span<const Value> sample) {
    const Value& wall = sample[0];
    ++size_;
    failed_ += sample[1].integer();
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      if (!sample[2 + i].is_null()) sums_[i] = sums_[i].value_or(0) + sample[2 + i].real();
    }
    if (sample[1].type() != Value::Type::integer || (sample[1].integer() & ~1) != 0) return false;
    if (wall.is_null()) return true;
    if (!wall.is_number() || wall.real() < 0 || std::isinf(wall.real())) return false;
    times_.push(wall.type() == Value::Type::integer ? Number::integer(wall.integer())
                                                    : Number::real(wall.real()));
    return true;
  }

  std::int64_t size() const { return size_; }

  // Also starts the next.
  Parameters take() {
    PieceBuilder done = std::exchange(*this, {});
    Parameters row{done.size_, done.times_.size(), done.failed_, done.sums_[0], done.sums_[1]};
    stats::EncodedValues encoded;
    if (!done.times_.empty()) encoded = stats::encode_values(std::move(done.times_));
    for (std::string* bytes : {&encoded.order, &encoded.distribution}) {
      row.push_back(bytes->empty() ? Value() : Value::blob(std::move(*bytes)));
    }
    return row;
  }

 private:
  std::int64_t size_ = 0;
  std::int64_t failed_ = 0;
  std::array<std::optional<double>, 2> sums_;
  stats::ValueList times_;
};

// SQLite's versions add reals in different ways, so a sum may differ in its last digits.
bool same_cached_value(const Value& stored, const Value& wanted) {
  if (stored.type() != wanted.type()) return false;
  if (wanted.type() == Value::Type::real) {
    return stored.real() == wanted.real() ||
           std::abs(stored.real() - wanted.real()) <= 1e-9 * std::abs(wanted.real());
  }
  return stored.integer() == wanted.integer() && stored.text() == wanted.text();
}

void for_each_cached_column(Database& database, std::int64_t part,
                            std::function<void(std::span<const Value>)> use) {
  database.for_each(
      // Not latdb_part_sample, since a check must work where views are missing.
      "SELECT wall_us, failed, mem_read, mem_write FROM latdb_segment "
      "CROSS JOIN latdb_sample ON id BETWEEN first_id AND last_id WHERE part_id = ?1 "
      "ORDER BY first_id, id",
      {part}, std::move(use));
}

}  // namespace

CacheState check_cache(Database& database, std::int64_t part) {
  const Rows pieces = database.query(
      "SELECT id, n_samples FROM latdb_distribution WHERE part_id = ?1 ORDER BY id", {part});
  static const std::string select_piece =
      std::string("SELECT ") + PieceBuilder::columns + " FROM latdb_distribution WHERE id = ?1";
  auto piece = pieces.begin();
  PieceBuilder builder;
  bool agrees = true;
  bool is_usable = true;
  for_each_cached_column(database, part, [&](std::span<const Value> sample) {
    is_usable = builder.add(sample) && is_usable;
    if (piece == pieces.end()) {
      agrees = false;
      builder = {};
    } else if (builder.size() == piece->at(1).integer()) {
      const Parameters wanted = builder.take();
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
  static const std::string insert_piece = std::string("INSERT INTO latdb_distribution (") +
                                          PieceBuilder::columns +
                                          ", part_id) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
  database.execute("DELETE FROM latdb_distribution WHERE part_id = ?1", {part});
  PieceBuilder builder;
  const auto store = [&] {
    Parameters row = builder.take();
    row.emplace_back(part);
    database.execute(insert_piece, row);
  };
  for_each_cached_column(database, part, [&](std::span<const Value> sample) {
    builder.add(sample);
    if (builder.size() == most_samples_a_piece) store();
  });
  if (builder.size() > 0) store();
}

}  // namespace latdb

#include "src/store/piece.hpp"

#include <utility>

#include "ext/stats/sample_order.hpp"

namespace latdb {

Parameters PieceBuilder::take(bool is_unordered) {
  PieceBuilder done = std::exchange(*this, {});
  Parameters piece{done.n_samples, done.n(), done.n_failed, done.mem_read_sum, done.mem_write_sum};
  stats::EncodedValues encoded = stats::encode_values(std::move(done.times));
  if (done.counted) encoded = {std::move(*done.counted).joined_to(encoded.distribution), {}};
  if (is_unordered) encoded.order.clear();
  for (std::string* bytes : {&encoded.order, &encoded.distribution}) {
    piece.push_back(bytes->empty() ? Value() : Value::blob(std::move(*bytes)));
  }
  return piece;
}

void insert_piece(Database& database, std::int64_t part, Parameters piece) {
  static const std::string sql = std::string("INSERT INTO latdb_distribution (") + piece_columns +
                                 ", part_id) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
  piece.emplace_back(part);
  database.execute(sql, piece);
}

}  // namespace latdb

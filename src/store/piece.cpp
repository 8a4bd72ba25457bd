#include "src/store/piece.hpp"

#include <utility>

#include "ext/base/limits.hpp"
#include "ext/stats/sample_order.hpp"

namespace latdb {

void PieceBuilder::add_rows(Block& block, std::size_t first, const std::function<void()>& on_full) {
  using enum SampleColumn;
  const Numbers& walls = block.numbers(wall_us);
  const Numbers& failures = block.numbers(failed);
  const Numbers& read = block.numbers(mem_read);
  const Numbers& written = block.numbers(mem_write);
  for (std::size_t row = first; row < block.size(); ++row) {
    const std::int64_t count = block.count(row);
    n_samples += count;
    if (walls.has(row)) add_time(walls.at(row), count);
    if (failures.has(row)) n_failed += count;
    if (read.has(row)) add_to_sum(mem_read_sum, read.at(row).as_real(), count);
    if (written.has(row)) add_to_sum(mem_write_sum, written.at(row).as_real(), count);
    if (times.size() == limits::times_held) on_full();
  }
}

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

void make_pieces_again(Database& database, PartReader& reader, std::int64_t part,
                       std::int64_t first_id) {
  database.execute("DELETE FROM latdb_distribution WHERE part_id = ?1 AND id >= ?2",
                   {part, first_id});
  const bool is_unordered =
      database.value("SELECT unordered FROM latdb_part WHERE id = ?1", {part}).integer() != 0;
  std::int64_t to_pass =
      database.value("SELECT sum(n_samples) FROM latdb_distribution WHERE part_id = ?1", {part})
          .integer();
  PieceBuilder builder;
  const auto end_piece = [&] {
    if (builder.n_samples > 0) insert_piece(database, part, builder.take(is_unordered));
  };
  const auto add_block = [&](Block block) {
    std::size_t first = 0;
    while (first < block.size() && (to_pass -= block.count(first)) >= 0) ++first;
    builder.add_rows(block, first, end_piece);
  };
  for (const Stretch& stretch : reader.every_stretch(part)) {
    if (stretch.is_block() && stretch.block.size <= to_pass) {
      to_pass -= stretch.block.size;
    } else {
      reader.read(
          stretch, [](const std::string&) { return false; }, add_block,
          RowColumns(all_row_columns).reset(extra_row_column));
    }
  }
  end_piece();
}

}  // namespace latdb

#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ext/columns/part_reader.hpp"
#include "ext/stats/distribution.hpp"
#include "src/store/file/database.hpp"

// A piece is a row of latdb_distribution: the cached summary of consecutive samples of one part.
namespace latdb {

// The columns of a piece, apart from its ids.
constexpr const char* piece_columns =
    "n_samples, n, n_failed, mem_read_sum, mem_write_sum, wall_order, wall_dist";

// What a piece is worked out from.
struct PieceBuilder {
  void add_time(Number time, std::int64_t count = 1) {
    if (count == 1) [[likely]]
      return times.push(time);
    if (!counted) counted = std::make_unique<stats::CountedValues>();
    counted->add(time, count);
  }
  // Adds the block's rows from `first` on, and calls `on_full` when it holds all that it should.
  void add_rows(Block& block, std::size_t first, const std::function<void()>& on_full);
  std::int64_t n() const { return std::ssize(times) + (counted ? counted->size() : 0); }
  // Returns the values of `piece_columns`, and starts the next piece.
  Parameters take(bool is_unordered);

  std::int64_t n_samples = 0;
  stats::ValueList times;
  std::unique_ptr<stats::CountedValues> counted;  // The times that came several at once.
  std::int64_t n_failed = 0;
  std::optional<double> mem_read_sum;
  std::optional<double> mem_write_sum;
};

inline void add_to_sum(std::optional<double>& sum, double value, std::int64_t count) {
  sum = sum.value_or(0) + value * static_cast<double>(count);
}

// `piece` holds the values of `piece_columns`.
void insert_piece(Database& database, std::int64_t part, Parameters piece);

// Replaces the part's pieces, from the one with `first_id` on, with as few as its samples need.
// This trusts its blocks, and needs the triggers off.
void make_pieces_again(Database& database, PartReader& reader, std::int64_t part,
                       std::int64_t first_id = 0);

}  // namespace latdb

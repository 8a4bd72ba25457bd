#pragma once

#include <cstdint>
#include <optional>

#include "ext/stats/numbers/value_list.hpp"
#include "src/store/file/database.hpp"

// A piece is a row of latdb_distribution: the cached summary of consecutive samples of one part.
namespace latdb {

// The columns of a piece, apart from its ids.
constexpr const char* piece_columns =
    "n_samples, n, n_failed, mem_read_sum, mem_write_sum, wall_order, wall_dist";

// What a piece is worked out from.
struct PieceBuilder {
  // Returns the values of `piece_columns`, and starts the next piece.
  Parameters take(bool is_unordered);

  std::int64_t n_samples = 0;
  stats::ValueList times;
  std::int64_t n_failed = 0;
  std::optional<double> mem_read_sum;
  std::optional<double> mem_write_sum;
};

inline void add_to_sum(std::optional<double>& sum, double value) { sum = sum.value_or(0) + value; }

// `piece` holds the values of `piece_columns`.
void insert_piece(Database& database, std::int64_t part, Parameters piece);

}  // namespace latdb

#include "src/store/maintain/sample_mover.hpp"

#include <sqlite3.h>

namespace latdb {
namespace {

constexpr int moved_columns = 8;
constexpr int rows_per_insert = 32;

sqlite3_stmt* prepare_raw(Database& database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  database.connection().check(
      sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &statement, nullptr));
  return statement;
}

}  // namespace

std::int64_t SampleMover::append_part(std::int64_t part) {
  if (!select_) {
    const std::string columns =
        "wall_us, kernel_us, sample_id, ts, mem_read, mem_write, failed, extra";
    select_ = {
        prepare_raw(from_, "SELECT " + columns + " FROM latdb_part_sample WHERE part_id = ?"),
        sqlite3_finalize};
    // OR FAIL needs no statement journal; after a failure the whole transaction is dropped anyway.
    std::string sql = "INSERT OR FAIL INTO latdb_sample (" + columns + ") SELECT * FROM (VALUES ";
    for (int row = 0; row < rows_per_insert; ++row) sql += "(?, ?, ?, ?, ?, ?, ?, ?),";
    sql.back() = ')';
    insert_ = {prepare_raw(to_, sql + " LIMIT ?"), sqlite3_finalize};
  }
  sqlite3_bind_int64(select_.get(), 1, part);
  std::int64_t count = 0;
  for (; sqlite3_step(select_.get()) == SQLITE_ROW; ++count) {
    for (int column = 0; column < moved_columns; ++column) {
      to_.connection().check(sqlite3_bind_value(insert_.get(),
                                                rows_bound_ * moved_columns + column + 1,
                                                sqlite3_column_value(select_.get(), column)));
    }
    if (++rows_bound_ == rows_per_insert) finish();
  }
  from_.connection().check(sqlite3_reset(select_.get()));
  return count;
}

void SampleMover::finish() {
  if (rows_bound_ == 0) return;
  sqlite3_bind_int(insert_.get(), rows_per_insert * moved_columns + 1, rows_bound_);
  rows_bound_ = 0;
  sqlite3_step(insert_.get());
  to_.connection().check(sqlite3_reset(insert_.get()));
}

}  // namespace latdb

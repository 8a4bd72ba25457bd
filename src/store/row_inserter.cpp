#include "src/store/row_inserter.hpp"

#include <sqlite3.h>

namespace latdb {
namespace {

constexpr int inserted_columns = sample_column_names.size() + 2;
constexpr int rows_per_insert = 32;

sqlite3_stmt* prepare_insert(Database& database) {
  // OR FAIL needs no statement journal; after a failure the whole transaction is dropped anyway.
  std::string sql =
      "INSERT OR FAIL INTO latdb_sample (wall_us, kernel_us, sample_id, ts, mem_read, mem_write, "
      "failed, extra, id) SELECT * FROM (VALUES ";
  for (int row = 0; row < rows_per_insert; ++row) sql += "(?, ?, ?, ?, ?, ?, ?, ?, ?),";
  sql.back() = ')';
  sql += " LIMIT ?";
  sqlite3_stmt* statement = nullptr;
  database.connection().check(
      sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &statement, nullptr));
  return statement;
}

}  // namespace

RowInserter::RowInserter(Database& database)
    : database_(database), insert_(nullptr, sqlite3_finalize) {}

void RowInserter::bind(int slot, const Samples& samples, std::size_t row) {
  sqlite3_stmt* const statement = insert_.get();
  int index = slot * inserted_columns;
  for (const Numbers& numbers : samples.numbers) {
    if (!numbers.has(row)) {
      &numbers == &samples[SampleColumn::failed] ? sqlite3_bind_int(statement, ++index, 0)
                                                 : sqlite3_bind_null(statement, ++index);
    } else if (const Number value = numbers.at(row); value.is_integer()) {
      sqlite3_bind_int64(statement, ++index, value.as_integer());
    } else {
      sqlite3_bind_double(statement, ++index, value.as_real());
    }
  }
  const std::string_view extra = samples.extra[row];
  database_.connection().check(sqlite3_bind_text64(statement, ++index,
                                                   extra.empty() ? nullptr : extra.data(),
                                                   extra.size(), SQLITE_STATIC, SQLITE_UTF8));
  sqlite3_bind_int64(statement, ++index, samples.ids[row]);
}

void RowInserter::add_segments(std::int64_t part, std::span<const std::int64_t> ids) {
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    static const std::string sql = "INSERT INTO latdb_segment VALUES (?1, ?2, ?3)";
    database_.execute(sql, {ids[first], ids[last], part});
  }
}

void RowInserter::insert(std::int64_t part, const Samples& samples) {
  if (!insert_) insert_.reset(prepare_insert(database_));
  for (std::size_t row = 0; row < samples.size();) {
    int slot = 0;
    for (; slot < rows_per_insert && row < samples.size(); ++slot, ++row) bind(slot, samples, row);
    sqlite3_bind_int(insert_.get(), rows_per_insert * inserted_columns + 1, slot);
    sqlite3_step(insert_.get());
    const int status = sqlite3_reset(insert_.get());
    // The text is bound where it lies.
    sqlite3_clear_bindings(insert_.get());
    database_.connection().check(status);
  }
  add_segments(part, samples.ids);
}

}  // namespace latdb

#include "tests/ext/connection.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "ext/functions/register.hpp"
#include "tests/support/sandbox.hpp"

namespace latdb::testing {
namespace {

std::string column_text(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
      return show(std::nullopt);
    case SQLITE_FLOAT:
      return show(stats::Number::real(sqlite3_column_double(statement, column)));
    default:
      const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      return {bytes, bytes + sqlite3_column_bytes(statement, column)};
  }
}

}  // namespace

Connection::Connection() {
  REQUIRE(sqlite3_open(":memory:", &db_) == SQLITE_OK);
  REQUIRE(ext::register_functions(db_) == SQLITE_OK);
}

Connection::~Connection() { CHECK(sqlite3_close(db_) == SQLITE_OK); }

std::optional<std::string> Connection::run(std::string_view sql, std::string& rows) const {
  const char* next = sql.data();
  for (const char* const end = next + sql.size(); next < end;) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(db_, next, static_cast<int>(end - next), &statement, &next) != 0) {
      return sqlite3_errmsg(db_);
    }
    while (statement != nullptr && sqlite3_step(statement) == SQLITE_ROW) {
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        rows.append(column_text(statement, column)).push_back('|');
      }
      rows.back() = '\n';
    }
    if (sqlite3_finalize(statement) != SQLITE_OK) return sqlite3_errmsg(db_);
  }
  if (!rows.empty()) rows.pop_back();
  return std::nullopt;
}

std::string Connection::query(std::string_view sql) const {
  std::string rows;
  const auto message = run(sql, rows);
  REQUIRE_MESSAGE(!message, message.value_or(""), " in ", std::string(sql));
  return rows;
}

std::optional<std::string> Connection::attempt(std::string_view sql) const {
  std::string rows;
  return run(sql, rows);
}

std::string Connection::error(std::string_view sql) const {
  const auto message = attempt(sql);
  CHECK_MESSAGE(message.has_value(), "no error in ", std::string(sql));
  return message.value_or("");
}

std::string Connection::over(std::string_view columns, std::string_view list) const {
  return query(fmt::format("SELECT {} FROM {}", columns, rows_of(list)));
}

void Connection::fill(const std::vector<Cell>& cells) const {
  query("CREATE TABLE IF NOT EXISTS t(i INTEGER PRIMARY KEY, x); BEGIN; DELETE FROM t");
  sqlite3_stmt* insert = nullptr;
  REQUIRE(sqlite3_prepare_v2(db_, "INSERT INTO t VALUES (?, ?)", -1, &insert, nullptr) == 0);
  int row = 0;
  for (const Cell& cell : cells) {
    sqlite3_bind_int(insert, 1, row++);
    if (!cell) {
      sqlite3_bind_null(insert, 2);
    } else if (cell->is_integer()) {
      sqlite3_bind_int64(insert, 2, cell->as_integer());
    } else {
      sqlite3_bind_double(insert, 2, cell->as_real());
    }
    if (sqlite3_step(insert) != SQLITE_DONE) break;
    sqlite3_reset(insert);
  }
  REQUIRE(sqlite3_finalize(insert) == SQLITE_OK);
  query("COMMIT");
}

std::string show(Cell cell) {
  if (!cell) return "NULL";
  if (cell->is_integer()) return std::to_string(cell->as_integer());
  const std::string text = fmt::format("{}", cell->as_real());
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

std::string rows_of(std::string_view list) {
  std::string rows;
  for (const std::string& value : split(list, ',')) rows += fmt::format(", ({})", value);
  return fmt::format("(SELECT column1 AS x FROM (VALUES {}))", rows.substr(2));
}

std::string range_of(long first, long last) {
  return fmt::format(
      "(WITH RECURSIVE r(x) AS (SELECT {} UNION ALL SELECT x + 1 FROM r WHERE x < {}) "
      "SELECT x FROM r)",
      first, last);
}

std::string text_literal(std::string_view text) {
  return fmt::format("CAST({} AS TEXT)", blob_literal(text));
}

std::string blob_literal(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string literal = "x'";
  for (const char character : bytes) {
    const auto byte = static_cast<unsigned char>(character);
    literal += digits[byte / 16];
    literal += digits[byte % 16];
  }
  return literal + "'";
}

}  // namespace latdb::testing

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/numbers/number.hpp"

struct sqlite3;

namespace latdb::testing {

// A table cell: a number or NULL.
using Cell = std::optional<stats::Number>;

// An in-memory database with latdb's functions built in.
class Connection {
 public:
  Connection();
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  sqlite3* handle() const { return db_; }

  // Runs statements that must succeed. Returns their rows as "a|b" lines without the final newline,
  // numbers as `show` writes them, NULL as "NULL" and blobs as their bytes.
  std::string query(std::string_view sql) const;
  // Runs statements that must fail, and returns the message.
  std::string error(std::string_view sql) const;
  // The message, or nothing if they succeed.
  std::optional<std::string> attempt(std::string_view sql) const;

  // Evaluates `columns` on the rows `x` of a list such as "1, 2.5, NULL".
  std::string over(std::string_view columns, std::string_view list) const;
  // Replaces the table t(i, x), where i counts from 0.
  void fill(const std::vector<Cell>& cells) const;

 private:
  std::optional<std::string> run(std::string_view sql, std::string& rows) const;

  sqlite3* db_ = nullptr;
};

// The shortest exact form, in which a real never looks like an integer.
std::string show(Cell cell);
// SQL for a table with the column x.
std::string rows_of(std::string_view list);
std::string range_of(long first, long last);
// SQL literals.
std::string text_literal(std::string_view text);
std::string blob_literal(std::string_view bytes);

}  // namespace latdb::testing

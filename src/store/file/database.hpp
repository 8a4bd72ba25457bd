#pragma once

#include <SQLiteCpp/Database.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ext/base/rows.hpp"
#include "ext/columns/tables.hpp"
#include "src/store/file/reader_door.hpp"

struct sqlite3_stmt;
struct sqlite3_value;

namespace latdb {

struct RowCursor;

// Bound to ?1, ?2 and so on. A statement need not use them all.
using Parameters = std::vector<Value>;

// A condition for a WHERE clause, with the values of its parameters. Each of those is a bare ?,
// which SQLite numbers on from the highest before it, so the statement's own must all come earlier.
struct SqlCondition {
  // The parameters of the whole statement.
  Parameters after(Parameters own) const {
    own.insert(own.end(), values.begin(), values.end());
    return own;
  }

  std::string sql = "1";
  Parameters values{};
};

// A connection with the extension's functions built in, REGEXP, and matches_pattern(text, pattern),
// which unlike GLOB reads past a NUL. It waits for locks however long they take, and lets readers
// pass meanwhile. src/store/file/warehouse.hpp opens one on a latdb file.
class Database {
 public:
  // `flags` and `file_system` are SQLite's. `on_wait` is called once if another process keeps this
  // one waiting.
  Database(const std::string& path, int flags, std::function<void()> on_wait = {},
           const std::string& file_system = {});
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // These prepare each statement once.
  void execute(const std::string& sql, const Parameters& parameters = {});
  // Returns the new row's id.
  std::int64_t insert(const std::string& sql, const Parameters& parameters = {});
  Rows query(const std::string& sql, const Parameters& parameters = {});
  // The first value of the first row, or NULL if there are no rows.
  Value value(const std::string& sql, const Parameters& parameters = {});
  // The first column, as text.
  std::vector<std::string> texts(const std::string& sql, const Parameters& parameters = {});

  // For results too large to hold. `use` may run other statements, but not this one.
  void for_each(const std::string& sql, const Parameters& parameters,
                std::function<void(std::span<const Value>)> use) {
    run(prepared(sql), parameters, {{}, std::move(use), {}});
  }

  // For SQL of any number of statements.
  struct Listener {
    std::function<void(const ColumnNames&)> begin;  // Before the rows of each query.
    std::function<void(std::span<const Value>)> row;
    std::function<void()> end;
  };
  void stream(const std::string& sql, const Parameters& parameters, const Listener& listener);
  void execute_script(std::string_view sql) { connection_.exec(std::string(sql)); }

  // For ext/columns and ext/slice.
  Tables& tables() { return *tables_; }
  SQLite::Database& connection() { return connection_; }
  sqlite3* handle() { return connection_.getHandle(); }

  // Belongs to insert_rows(), which gives each connection one.
  std::shared_ptr<RowCursor> row_cursor;

 private:
  // SQLiteCpp's Statement cannot split a script into its statements.
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

  // Prepares the first statement of `sql` and moves past it. Null if that is only a comment.
  Statement prepare_next(const char*& sql);
  sqlite3_stmt* prepared(const std::string& sql);
  void run(sqlite3_stmt* statement, const Parameters& parameters, const Listener& listener);
  static int wait_for_lock(void* self, int attempts);

  ReaderDoor reader_door_;
  SQLite::Database connection_;
  std::map<std::string, Statement> statements_;
  std::unique_ptr<Tables> tables_;
  std::function<void()> on_wait_;
};

// Turns triggers off while it lives, for code that keeps the cache right by itself.
class TriggersOff {
 public:
  explicit TriggersOff(Database& database);
  ~TriggersOff();
  TriggersOff(const TriggersOff&) = delete;
  TriggersOff& operator=(const TriggersOff&) = delete;

 private:
  Database& database_;
  int were_on_ = 1;
};

// All the text of an SQL function's argument.
std::string_view argument_text(sqlite3_value* value);

// `name` as an SQL identifier, which cannot be bound. Any other text is bound, never quoted.
std::string quote_identifier(std::string_view name);

}  // namespace latdb

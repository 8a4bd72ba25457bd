// A batch takes one INSERT ... SELECT from a virtual table, which spares SQLite binding, stepping
// and resetting a statement for every row. That statement is most of the time of a large ingest.

#include "src/store/row_inserter.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <new>

namespace latdb {

// The table only steps through the rows. Each value comes from a function that reads the current
// row, since SQLite calls a function in fewer steps than it reads a virtual column.
struct RowCursor : sqlite3_vtab_cursor {
  static inline const Columns no_rows{};

  const Columns* rows = &no_rows;
  std::size_t row = 0;
};

namespace {

const RowCursor& cursor_of(sqlite3_context* call) {
  return *static_cast<const RowCursor*>(sqlite3_user_data(call));
}

template <SampleColumn column>
void give_number(sqlite3_context* call, int, sqlite3_value**) {
  const RowCursor& cursor = cursor_of(call);
  const Numbers& numbers = (*cursor.rows)[column];
  if (!numbers.has(cursor.row)) {
    column == SampleColumn::failed ? sqlite3_result_int(call, 0) : sqlite3_result_null(call);
  } else if (const Number number = numbers.at(cursor.row); number.is_integer()) {
    sqlite3_result_int64(call, number.as_integer());
  } else {
    sqlite3_result_double(call, number.as_real());
  }
}

void give_extra(sqlite3_context* call, int, sqlite3_value**) {
  const RowCursor& cursor = cursor_of(call);
  const std::string_view text = cursor.rows->extra[cursor.row];
  sqlite3_result_text(call, text.empty() ? nullptr : text.data(), static_cast<int>(text.size()),
                      SQLITE_STATIC);
}

void give_id(sqlite3_context* call, int, sqlite3_value**) {
  const RowCursor& cursor = cursor_of(call);
  if (cursor.row < cursor.rows->size()) sqlite3_result_int64(call, cursor.rows->ids[cursor.row]);
}

struct CursorTable : sqlite3_vtab {
  RowCursor* cursor = nullptr;
};

constexpr sqlite3_module cursor_module = [] {
  sqlite3_module module{};
  module.xConnect = [](sqlite3* connection, void* cursor, int, const char* const*,
                       sqlite3_vtab** out, char**) {
    const int status = sqlite3_declare_vtab(connection, "CREATE TABLE x (unused)");
    if (status != SQLITE_OK) return status;
    *out = new (std::nothrow) CursorTable{{}, static_cast<RowCursor*>(cursor)};
    return *out != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<CursorTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    *out = static_cast<CursorTable*>(table)->cursor;
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor*) { return SQLITE_OK; };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
    static_cast<RowCursor*>(cursor)->row = 0;
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++static_cast<RowCursor*>(cursor)->row;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* base) {
    const RowCursor& cursor = *static_cast<RowCursor*>(base);
    return cursor.row == cursor.rows->size() ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor*, sqlite3_context*, int) { return SQLITE_OK; };
  return module;
}();

// Makes the table latdb_batch, and for each column a function such as latdb_batch_wall_us().
void add_cursor(Database& database) {
  RowCursor* const cursor = (database.row_cursor = std::make_shared<RowCursor>()).get();
  SQLite::Database& connection = database.connection();
  connection.check(sqlite3_create_module(database.handle(), "latdb_batch", &cursor_module, cursor));
  const auto add = [&](std::string_view column, auto give) {
    connection.check(
        sqlite3_create_function(database.handle(), fmt::format("latdb_batch_{}", column).c_str(), 0,
                                SQLITE_UTF8 | SQLITE_DIRECTONLY, cursor, give, nullptr, nullptr));
  };
  [&]<std::size_t... column>(std::index_sequence<column...>) {
    (add(sample_column_names[column], give_number<static_cast<SampleColumn>(column)>), ...);
  }
  (std::make_index_sequence<sample_column_names.size()>());
  add("extra", give_extra);
  add("id", give_id);
}

}  // namespace

void insert_rows(Database& database, const Columns& rows) {
  if (!database.row_cursor) add_cursor(database);
  // What SQLite can fill in is left out, since its cost is mostly per value.
  std::vector<std::string> names;
  for (std::size_t column = 0; column < rows.numbers.size(); ++column) {
    if (column == 0 || !rows.numbers[column].empty())
      names.emplace_back(sample_column_names[column]);
  }
  if (rows.extra.bytes() > 0) names.emplace_back("extra");
  const std::int64_t last_id = database.value("SELECT max(id) FROM latdb_sample").integer();
  if (rows.ids.front() != last_id + 1 || rows.ids.back() != last_id + std::ssize(rows.ids))
    names.emplace_back("id");

  const auto let_go = [](RowCursor* cursor) { cursor->rows = &RowCursor::no_rows; };
  const std::unique_ptr<RowCursor, decltype(let_go)> cursor(database.row_cursor.get(), let_go);
  cursor->rows = &rows;
  // After a failure the whole transaction is dropped, so there is no need to undo the statement.
  database.execute(
      fmt::format("INSERT OR FAIL INTO latdb_sample ({}) SELECT latdb_batch_{}() FROM latdb_batch",
                  join(names, ", "), join(names, "(), latdb_batch_")));
}

void insert_segment(Database& database, std::int64_t part, std::int64_t first_id,
                    std::int64_t last_id) {
  static const std::string sql = "INSERT INTO latdb_segment VALUES (?1, ?2, ?3)";
  database.execute(sql, {first_id, last_id, part});
}

void insert_segments(Database& database, std::int64_t part, std::span<const std::int64_t> ids) {
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    insert_segment(database, part, ids[first], ids[last]);
  }
}

}  // namespace latdb

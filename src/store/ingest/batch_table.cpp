#include "src/store/ingest/batch_table.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <new>

namespace latdb {

// The table only steps through the rows. Each value comes from a function that reads the current
// row, since SQLite calls a function in fewer steps than it reads a virtual column.
struct BatchTable::Walk : sqlite3_vtab_cursor {
  const SampleRows* rows = nullptr;
  const SampleRows::Word* row = nullptr;
};

namespace {

using Walk = BatchTable::Walk;

constexpr const char* walk_name = "latdb_batch";

template <SampleRows::Column column>
void read_column(sqlite3_context* result, int, sqlite3_value**) {
  const Walk& walk = *static_cast<const Walk*>(sqlite3_user_data(result));
  if (column == SampleRows::failed) {
    sqlite3_result_int(result, SampleRows::has(walk.row, column) ? 1 : 0);
  } else if (!SampleRows::has(walk.row, column)) {
    sqlite3_result_null(result);
  } else if (column == SampleRows::extra) {
    const std::string_view text = walk.rows->extra_text(walk.row);
    sqlite3_result_text(result, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
  } else if (const Number number = walk.rows->number(walk.row, column); number.is_integer()) {
    sqlite3_result_int64(result, number.as_integer());
  } else {
    sqlite3_result_double(result, number.as_real());
  }
}

constexpr std::array column_readers{
    read_column<SampleRows::wall_us>,   read_column<SampleRows::kernel_us>,
    read_column<SampleRows::sample_id>, read_column<SampleRows::ts>,
    read_column<SampleRows::mem_read>,  read_column<SampleRows::mem_write>,
    read_column<SampleRows::failed>,    read_column<SampleRows::extra>};

std::string reader_name(std::size_t column) {
  return fmt::format("{}_{}", walk_name, SampleRows::column_names[column]);
}

struct WalkTable : sqlite3_vtab {
  Walk* walk = nullptr;
};

constexpr sqlite3_module walk_module = [] {
  sqlite3_module module{};
  module.xConnect = [](sqlite3* connection, void* walk, int, const char* const*, sqlite3_vtab** out,
                       char**) {
    const int status = sqlite3_declare_vtab(connection, "CREATE TABLE x (unused)");
    if (status != SQLITE_OK) return status;
    *out = new (std::nothrow) WalkTable{{}, static_cast<Walk*>(walk)};
    return *out != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<WalkTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    *out = static_cast<WalkTable*>(table)->walk;
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor*) { return SQLITE_OK; };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
    Walk& walk = *static_cast<Walk*>(cursor);
    walk.row = walk.rows->begin();
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    Walk& walk = *static_cast<Walk*>(cursor);
    walk.row += walk.rows->width();
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    const Walk& walk = *static_cast<Walk*>(cursor);
    return walk.row == walk.rows->end() ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor*, sqlite3_context*, int) { return SQLITE_OK; };
  return module;
}();

// Registers the table and its functions, or with a null `walk` removes them.
int register_walk(sqlite3* connection, Walk* walk) {
  int status =
      sqlite3_create_module(connection, walk_name, walk != nullptr ? &walk_module : nullptr, walk);
  for (std::size_t column = 0; column < column_readers.size() && status == SQLITE_OK; ++column) {
    status = sqlite3_create_function(
        connection, reader_name(column).c_str(), 0, SQLITE_UTF8 | SQLITE_DIRECTONLY, walk,
        walk != nullptr ? column_readers[column] : nullptr, nullptr, nullptr);
  }
  return status;
}

}  // namespace

BatchTable::BatchTable(Database& database) : database_(database), walk_(std::make_unique<Walk>()) {
  database_.connection().check(register_walk(database_.handle(), walk_.get()));
}

BatchTable::~BatchTable() { register_walk(database_.handle(), nullptr); }

void BatchTable::append_samples(const SampleRows& rows) {
  // Columns that no sample has are left out, since SQLite's cost is mostly per value.
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t column = 0; column < column_readers.size(); ++column) {
    if (!rows.holds(static_cast<SampleRows::Column>(column))) continue;
    names.emplace_back(SampleRows::column_names[column]);
    values.push_back(reader_name(column) + "()");
  }
  walk_->rows = &rows;
  // After a failure the whole transaction is dropped, so there is no need to undo the statement.
  database_.execute_script(fmt::format("INSERT OR FAIL INTO latdb_sample ({}) SELECT {} FROM {}",
                                       join(names, ", "), join(values, ", "), walk_name));
}

}  // namespace latdb

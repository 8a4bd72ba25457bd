#include "src/store/batch_table.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <new>

namespace latdb {
namespace {

struct BatchTable : sqlite3_vtab {
  const Batch* batch = nullptr;
};

struct BatchCursor : sqlite3_vtab_cursor {
  const char* at = nullptr;
  const char* end = nullptr;
  packed::Unpacked sample;
  bool at_end = false;
};

int connect_table(sqlite3* connection, void* batch, int, const char* const*, sqlite3_vtab** out,
                  char**) {
  const int status = sqlite3_declare_vtab(
      connection,
      "CREATE TABLE x (wall_us, kernel_us, sample_id, ts, mem_read, mem_write, failed, extra)");
  if (status != SQLITE_OK) return status;
  *out = new (std::nothrow) BatchTable{{}, static_cast<const Batch*>(batch)};
  return *out != nullptr ? SQLITE_OK : SQLITE_NOMEM;
}

int next_sample(sqlite3_vtab_cursor* base) {
  auto& cursor = *static_cast<BatchCursor*>(base);
  cursor.at_end = cursor.at == cursor.end;
  if (!cursor.at_end) cursor.at = cursor.sample.read(cursor.at);
  return SQLITE_OK;
}

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* result, int index) {
  const packed::Unpacked& sample = static_cast<BatchCursor*>(base)->sample;
  const auto column = static_cast<std::size_t>(index);
  const bool is_present = sample.has(column);
  if (column == packed::failed) {
    sqlite3_result_int(result, is_present ? 1 : 0);
  } else if (!is_present) {
    sqlite3_result_null(result);
  } else if (column == packed::extra) {
    sqlite3_result_text(result, sample.extra_text, static_cast<int>(sample.bits[column]),
                        SQLITE_STATIC);
  } else if (packed::contains(sample.reals, column)) {
    sqlite3_result_double(result, std::bit_cast<double>(sample.bits[column]));
  } else {
    sqlite3_result_int64(result, sample.bits[column]);
  }
  return SQLITE_OK;
}

constexpr sqlite3_module batch_module = [] {
  sqlite3_module module{};
  module.xConnect = connect_table;
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<BatchTable*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab*, sqlite3_vtab_cursor** out) {
    *out = new (std::nothrow) BatchCursor{};
    return *out != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<BatchCursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* base, int, const char*, int, sqlite3_value**) {
    auto& cursor = *static_cast<BatchCursor*>(base);
    const packed::Buffer& samples = static_cast<BatchTable*>(base->pVtab)->batch->samples;
    cursor.at = samples.data();
    cursor.end = samples.data() + samples.size();
    return next_sample(base);
  };
  module.xNext = next_sample;
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<BatchCursor*>(cursor)->at_end ? 1 : 0;
  };
  module.xColumn = read_column;
  return module;
}();

}  // namespace

void append_samples(Database& database, const Batch& batch) {
  // Columns that no sample has are left out, since SQLite's cost is mostly per value.
  std::string names(packed::column_names[packed::wall_us]);
  for (std::size_t column = packed::wall_us + 1; column < packed::column_names.size(); ++column) {
    if (packed::contains(batch.columns, column)) (names += ',') += packed::column_names[column];
  }
  database.connection().check(sqlite3_create_module(database.handle(), "latdb_batch", &batch_module,
                                                    const_cast<Batch*>(&batch)));
  const auto drop = [](sqlite3* handle) {
    sqlite3_create_module(handle, "latdb_batch", nullptr, nullptr);
  };
  const std::unique_ptr<sqlite3, decltype(drop)> drop_module(database.handle(), drop);
  // OR FAIL needs no statement journal; after a failure the whole transaction is dropped anyway.
  database.execute_script(
      fmt::format("INSERT OR FAIL INTO latdb_sample ({0}) SELECT {0} FROM latdb_batch", names));
}

}  // namespace latdb

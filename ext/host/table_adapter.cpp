// The virtual table behind every TableFunction.

#include <stdexcept>
#include <vector>

#include "ext/columns/tables.hpp"
#include "ext/functions/register.hpp"
#include "ext/host/api.hpp"

namespace latdb::ext {
namespace {

struct FunctionTable : sqlite3_vtab {
  const TableFunction* function = nullptr;
  sqlite3* db = nullptr;

  static FunctionTable& of(sqlite3_vtab* table) { return *static_cast<FunctionTable*>(table); }
};

struct FunctionCursor : sqlite3_vtab_cursor {
  struct Free {
    void operator()(sqlite3_value* value) const { sqlite3_value_free(value); }
  };

  std::vector<std::unique_ptr<sqlite3_value, Free>> arguments;
  std::unique_ptr<Tables> tables;
  std::unique_ptr<TableRows> rows;
  std::size_t row = 0;

  static FunctionCursor& of(sqlite3_vtab_cursor* cursor) {
    return *static_cast<FunctionCursor*>(cursor);
  }
};

// Runs `work` and turns an exception into the table's error.
template <class Work>
int guarded(sqlite3_vtab* table, Work work) noexcept {
  try {
    work(*FunctionTable::of(table).function);
    return SQLITE_OK;
  } catch (...) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = current_error(FunctionTable::of(table).function->signature, 0);
    return table->zErrMsg == nullptr ? SQLITE_NOMEM : SQLITE_ERROR;
  }
}

int connect_table(sqlite3* db, void* data, int, const char* const*, sqlite3_vtab** table,
                  char**) noexcept {
  const auto* const function = static_cast<const TableFunction*>(data);
  if (const int code = sqlite3_declare_vtab(db, function->schema); code != SQLITE_OK) return code;
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  *table = new (std::nothrow) FunctionTable{{}, function, db};
  return *table == nullptr ? SQLITE_NOMEM : SQLITE_OK;
}

// A plan without the arguments fails only if it is run, since SQLite also asks about single terms
// of an OR.
int plan_call(sqlite3_vtab* table, sqlite3_index_info* info) noexcept {
  const TableFunction& function = *FunctionTable::of(table).function;
  int given = 0;
  for (int argument = 0; argument < function.most_arguments; ++argument) {
    bool is_given = false;
    int usable = -1;
    for (int i = 0; i < info->nConstraint; ++i) {
      const auto& constraint = info->aConstraint[i];
      if (constraint.iColumn != function.first_argument + argument ||
          constraint.op != SQLITE_INDEX_CONSTRAINT_EQ)
        continue;
      is_given = true;
      if (constraint.usable != 0 && usable < 0) usable = i;
    }
    if (!is_given) break;
    if (usable < 0) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[usable] = {++given, 1};
  }
  info->estimatedCost = given >= function.signature.required() ? 100 : 1e30;
  info->estimatedRows = 100;
  return SQLITE_OK;
}

int start_call(sqlite3_vtab_cursor* base, int, const char*, int size,
               sqlite3_value** values) noexcept {
  return guarded(base->pVtab, [&](const TableFunction& function) {
    FunctionCursor& cursor = FunctionCursor::of(base);
    cursor.rows.reset();
    cursor.row = 0;
    if (size < function.signature.required()) {
      throw std::invalid_argument(std::string(function.signature.parameter(size)) + " is missing");
    }
    cursor.arguments.clear();
    for (int i = 0; i < size; ++i) {
      if (!cursor.arguments.emplace_back(sqlite3_value_dup(values[i]))) throw std::bad_alloc();
    }
    if (!cursor.tables) {
      cursor.tables = tables_of(FunctionTable::of(base->pVtab).db,
                                [](sqlite3* db) { throw std::runtime_error(sqlite3_errmsg(db)); });
    }
    cursor.rows = function.call(Arguments(function.signature, size, values), *cursor.tables);
  });
}

int give_cell(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) noexcept {
  return guarded(base->pVtab, [&](const TableFunction& function) {
    const FunctionCursor& cursor = FunctionCursor::of(base);
    const int argument = column - function.first_argument;
    if (argument < 0 || argument >= function.most_arguments) {
      set_result(context, cursor.rows->cell(cursor.row, column));
    } else if (argument < std::ssize(cursor.arguments)) {
      sqlite3_result_value(context, cursor.arguments[static_cast<std::size_t>(argument)].get());
    }
  });
}

// Without xCreate the table exists in every database, and cannot be made by CREATE VIRTUAL TABLE.
constexpr sqlite3_module make_function_module() {
  sqlite3_module module{};
  module.xConnect = connect_table;
  module.xBestIndex = plan_call;
  module.xFilter = start_call;
  module.xColumn = give_cell;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete &FunctionTable::of(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
    *cursor = new (std::nothrow) FunctionCursor{};
    return *cursor == nullptr ? SQLITE_NOMEM : SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &FunctionCursor::of(cursor);
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++FunctionCursor::of(cursor).row;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* base) {
    const FunctionCursor& cursor = FunctionCursor::of(base);
    return cursor.rows && cursor.row < cursor.rows->size() ? 0 : 1;
  };
  return module;
}

}  // namespace

int create_table_function(sqlite3* db, const TableFunction& function) noexcept {
  static constexpr sqlite3_module module = make_function_module();
  char name[64] = {};
  function.signature.name().copy(name, sizeof name - 1);
  return sqlite3_create_module(db, name, &module, const_cast<TableFunction*>(&function));
}

}  // namespace latdb::ext

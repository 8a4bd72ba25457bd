#include "src/store/file/database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "ext/functions/register.hpp"
#include "ext/slice/selection.hpp"
#include "src/store/file/regexp.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  const std::string& bytes = value.text();
  switch (value.type()) {
    case Value::Type::integer:
      return sqlite3_bind_int64(statement, index, value.integer());
    case Value::Type::real:
      return sqlite3_bind_double(statement, index, value.real());
    case Value::Type::text:
      return sqlite3_bind_text64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC,
                                 SQLITE_UTF8);
    case Value::Type::blob:
      return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
    default:
      return sqlite3_bind_null(statement, index);
  }
}

// A text that repeats the one `above` shares its memory.
Value column_value(sqlite3_stmt* statement, int column, const Value& above) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return sqlite3_column_int64(statement, column);
  if (type == SQLITE_FLOAT) return sqlite3_column_double(statement, column);
  // As a blob, text would come in the file's own encoding, which may be UTF-16.
  const auto* const start =
      static_cast<const char*>(type == SQLITE_TEXT ? sqlite3_column_text(statement, column)
                                                   : sqlite3_column_blob(statement, column));
  const std::string_view bytes(start, start + sqlite3_column_bytes(statement, column));
  if (type == SQLITE_BLOB) return Value::blob(std::string(bytes));
  return above.type() == Value::Type::text && above.text() == bytes ? above : Value(bytes);
}

void match_pattern_in_sql(sqlite3_context* result, int, sqlite3_value** arguments) {
  try {
    sqlite3_result_int(result,
                       matches_pattern(argument_text(arguments[0]), argument_text(arguments[1])));
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(result);
  }
}

}  // namespace

Database::Database(const std::string& path, int flags, std::function<void()> on_wait,
                   const std::string& file_system)
    : connection_(path, flags | SQLITE_OPEN_NOMUTEX, 0, file_system), on_wait_(std::move(on_wait)) {
  sqlite3_busy_handler(handle(), wait_for_lock, this);
  connection_.check(ext::register_functions(handle()));
  connection_.check(add_regexp(handle()));
  connection_.createFunction("matches_pattern", 2, true, nullptr, match_pattern_in_sql);
  tables_ = ext::tables_of(handle(), [](sqlite3* db) { throw SQLite::Exception(db); });
}

int Database::wait_for_lock(void* self, int attempts) {
  constexpr int attempts_in_silence = 25;
  Database& database = *static_cast<Database*>(self);
  const bool keeps_readers_out = database.reader_door_.tend(database.handle(), attempts);
  if (attempts >= attempts_in_silence && database.on_wait_)
    std::exchange(database.on_wait_, nullptr)();
  sqlite3_sleep(std::min(attempts + 1, keeps_readers_out ? 10 : 50));
  return stop_signal() == 0 ? 1 : 0;
}

void Database::run(sqlite3_stmt* statement, const Parameters& parameters,
                   const Listener& listener) {
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset(statement, sqlite3_reset);
  const int used = sqlite3_bind_parameter_count(statement);
  for (int i = 0; i < used; ++i) {
    const auto index = static_cast<std::size_t>(i);
    connection_.check(index < parameters.size() ? bind_value(statement, i + 1, parameters[index])
                                                : sqlite3_bind_null(statement, i + 1));
  }
  const auto step = [&] {
    const int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) throw SQLite::Exception(handle(), status);
    return status == SQLITE_ROW;
  };

  bool has_row = step();
  const int width = listener.row ? sqlite3_column_count(statement) : 0;
  if (width > 0 && listener.begin) {
    ColumnNames names;
    for (int i = 0; i < width; ++i) names.emplace_back(sqlite3_column_name(statement, i));
    listener.begin(names);
  }
  for (std::vector<Value> values(static_cast<std::size_t>(width)); has_row; has_row = step()) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = column_value(statement, static_cast<int>(i), values[i]);
    if (width > 0) listener.row(values);
  }
  if (width > 0 && listener.end) listener.end();
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
  Statement& statement = statements_[sql];
  if (!statement) {
    const char* rest = sql.c_str();
    statement = prepare_next(rest);
  }
  return statement.get();
}

Database::Statement Database::prepare_next(const char*& sql) {
  sqlite3_stmt* statement = nullptr;
  connection_.check(sqlite3_prepare_v2(handle(), sql, -1, &statement, &sql));
  return Statement(statement);
}

void Database::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Database::execute(const std::string& sql, const Parameters& parameters) {
  run(prepared(sql), parameters, {});
}

std::int64_t Database::insert(const std::string& sql, const Parameters& parameters) {
  execute(sql, parameters);
  return connection_.getLastInsertRowid();
}

Rows Database::query(const std::string& sql, const Parameters& parameters) {
  Rows result;
  std::shared_ptr<const ColumnNames> columns;
  const auto begin = [&](const ColumnNames& names) {
    result.columns = names;
    columns = std::make_shared<ColumnNames>(names);
  };
  const auto add = [&](std::span<const Value> values) {
    result.rows.emplace_back(columns, std::vector(values.begin(), values.end()));
  };
  run(prepared(sql), parameters, {begin, add, {}});
  return result;
}

Value Database::value(const std::string& sql, const Parameters& parameters) {
  std::optional<Value> first;
  const auto keep_first = [&](std::span<const Value> values) {
    if (!first) first = values.front();
  };
  run(prepared(sql), parameters, {{}, keep_first, {}});
  return first.value_or(Value());
}

std::vector<std::string> Database::texts(const std::string& sql, const Parameters& parameters) {
  std::vector<std::string> column;
  const auto add = [&](std::span<const Value> values) { column.push_back(values[0].to_string()); };
  run(prepared(sql), parameters, {{}, add, {}});
  return column;
}

void Database::stream(const std::string& sql, const Parameters& parameters,
                      const Listener& listener) {
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    if (const Statement statement = prepare_next(rest)) run(statement.get(), parameters, listener);
  }
}

TriggersOff::TriggersOff(Database& database) : database_(database) {
  sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, -1, &were_on_);
  sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
}

TriggersOff::~TriggersOff() {
  sqlite3_db_config(database_.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, were_on_, nullptr);
}

std::string_view argument_text(sqlite3_value* value) {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

std::string quote_identifier(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace latdb

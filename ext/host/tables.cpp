#include "ext/columns/tables.hpp"

#include <map>

#include "ext/functions/register.hpp"
#include "ext/host/api.hpp"

namespace latdb::ext {
namespace {

class StatementRecord final : public Tables::Record {
 public:
  explicit StatementRecord(sqlite3_stmt* statement) : statement_(statement) {}

  Value::Type type(int column) const override {
    switch (sqlite3_column_type(statement_, column)) {
      case SQLITE_INTEGER:
        return Value::Type::integer;
      case SQLITE_FLOAT:
        return Value::Type::real;
      case SQLITE_TEXT:
        return Value::Type::text;
      case SQLITE_BLOB:
        return Value::Type::blob;
      default:
        return Value::Type::null;
    }
  }
  std::int64_t integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }
  double real(int column) const override { return sqlite3_column_double(statement_, column); }
  std::string_view text(int column) const override {
    // As a blob, text would come in the file's own encoding, which may be UTF-16.
    const void* const start = type(column) == Value::Type::blob
                                  ? sqlite3_column_blob(statement_, column)
                                  : sqlite3_column_text(statement_, column);
    return {static_cast<const char*>(start),
            static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

class ConnectionTables final : public Tables {
 public:
  ConnectionTables(sqlite3* db, void (*fail)(sqlite3*)) : db_(db), fail_(fail) {}

  void for_each(const std::string& sql, const std::vector<Value>& parameters,
                const std::function<void(const Record&)>& use) override {
    Statement& held = statements_[sql];
    if (!held) {
      sqlite3_stmt* prepared = nullptr;
      if (sqlite3_prepare_v2(db_, sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail_(db_);
      held = Statement(prepared, sqlite3_finalize);
    }
    const Statement statement(held.get(), sqlite3_reset);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      bind(statement.get(), static_cast<int>(i) + 1, parameters[i]);
    const StatementRecord record(statement.get());
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) use(record);
    if (status != SQLITE_DONE) fail_(db_);
  }

 private:
  struct Statement : std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> {
    Statement() : unique_ptr(nullptr, nullptr) {}
    using unique_ptr::unique_ptr;
  };

  void bind(sqlite3_stmt* statement, int index, const Value& value) const {
    const std::string& text = value.text();
    const int status = value.type() == Value::Type::integer
                           ? sqlite3_bind_int64(statement, index, value.integer())
                           : sqlite3_bind_text64(statement, index, text.data(), text.size(),
                                                 SQLITE_STATIC, SQLITE_UTF8);
    if (status != SQLITE_OK) fail_(db_);
  }

  sqlite3* db_;
  void (*fail_)(sqlite3*);
  std::map<std::string, Statement> statements_;
};

}  // namespace

std::unique_ptr<Tables> tables_of(sqlite3* db, void (*fail)(sqlite3*)) {
  return std::make_unique<ConnectionTables>(db, fail);
}

}  // namespace latdb::ext

#pragma once

#include <memory>

struct sqlite3;

namespace latdb {
class Tables;
}

namespace latdb::ext {

// Adds all of latdb's SQL functions to a connection, and returns an SQLite result code.
// SQLITE_BUSY means that a running statement kept another extension's percentile() in place.
int register_functions(sqlite3* db);

// Reads through `db`, and must be destroyed before that is closed. `fail` throws its last error.
std::unique_ptr<Tables> tables_of(sqlite3* db, void (*fail)(sqlite3*));

}  // namespace latdb::ext

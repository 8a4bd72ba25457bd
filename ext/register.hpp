#pragma once

struct sqlite3;

namespace latdb::ext {

// Adds all of latdb's SQL functions to a connection, and returns an SQLite result code.
// SQLITE_BUSY means that a running statement kept another extension's percentile() in place.
int register_functions(sqlite3* db);

}  // namespace latdb::ext

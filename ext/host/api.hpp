// Only this folder calls SQLite. It is compiled twice: for the loadable library, where calls go
// through the host's table of functions, and with SQLITE_CORE for programs that link SQLite.
#pragma once

#include <sqlite3ext.h>

#include "ext/functions/table_function.hpp"

SQLITE_EXTENSION_INIT3

namespace latdb::ext {

// Returns an SQLite result code: SQLITE_BUSY if a running statement keeps it from replacing one.
int create_function(sqlite3* db, const Function& function, int arity) noexcept;

int create_table_function(sqlite3* db, const TableFunction& function) noexcept;

void set_result(sqlite3_context* context, const Result& result);

// In a catch block, the message for the current exception, which the caller frees with
// sqlite3_free. Null when memory has run out.
char* current_error(const Signature& signature, int blob_parameter) noexcept;

}  // namespace latdb::ext

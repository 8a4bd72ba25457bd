#include <sqlite3ext.h>

#include "ext/functions/register.hpp"

SQLITE_EXTENSION_INIT1

extern "C" {

[[gnu::visibility("default")]] int sqlite3_latdb_init(sqlite3* db, char** error,
                                                      const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api)
  // An older host's table of functions may end before one that is called here.
  if (sqlite3_libversion_number() < 3'040'000) {
    *error = sqlite3_mprintf("latdb needs SQLite 3.40 or later, not %s", sqlite3_libversion());
    return SQLITE_ERROR;
  }
  const int code = latdb::ext::register_functions(db);
  if (code == SQLITE_BUSY) {
    *error = sqlite3_mprintf(
        "latdb cannot replace another extension's percentile() from within a statement: "
        "use .load or your language's load_extension call");
  } else if (code != SQLITE_OK) {
    *error = sqlite3_mprintf("latdb could not add its functions: %s", sqlite3_errstr(code));
  }
  return code;
}

// SQLite tries this name first, so the file may be called anything.
[[gnu::visibility("default")]] int sqlite3_extension_init(sqlite3* db, char** error,
                                                          const sqlite3_api_routines* api) {
  return sqlite3_latdb_init(db, error, api);
}
}

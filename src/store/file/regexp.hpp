#pragma once

struct sqlite3;

namespace latdb {

// Adds the function behind SQL's REGEXP, which the sqlite3 shell has and the library lacks. The
// extension leaves it out, so as not to replace that of its host. Returns SQLite's status.
int add_regexp(sqlite3* db);

}  // namespace latdb

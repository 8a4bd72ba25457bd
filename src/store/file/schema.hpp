#pragma once

#include <string>
#include <vector>

#include "src/embedded.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// Raise this with any change to sql/ after a release, and add sql/migrations/VERSION/.
constexpr int format_version = 2;

// The files of sql/.
std::span<const EmbeddedFile> sql_files();

// The format version of `database`, or 0 if it is empty. Throws, having written nothing, if it is
// someone else's or too new. `path` is for those messages.
int stored_version(Database& database, const std::string& path);

// A format version, and the files that make it.
struct Schema {
  int version = format_version;
  std::span<const EmbeddedFile> files = sql_files();
};

// Brings a database from version `from` to that of `schema`. Call it inside a transaction.
// Like restore_schema(), it keeps the user's objects, and throws if one has a name of latdb's.
void upgrade_schema(Database& database, int from, const Schema& schema = {});

// An object of latdb's that is not as the current version makes it.
struct SchemaFault {
  std::string description;
  bool is_repairable = false;
  bool hides_data = false;  // Nothing that reads the tables can be relied on.
};
std::vector<SchemaFault> find_schema_faults(Database& database);

// Mends the faults that are repairable. Call it inside a transaction.
void restore_schema(Database& database);

}  // namespace latdb

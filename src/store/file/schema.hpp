#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"
#include "src/system/embedded.hpp"

namespace latdb {

// After a release, raise the first with any change to the tables, and the second with any change to
// views or triggers alone. docs/format.md has the steps.
constexpr int format_version = 3;
constexpr int views_revision = 1;

// The files of sql/.
std::span<const EmbeddedFile> sql_files();

// Whether `database` has contents, and they are not latdb's.
bool is_foreign(Database& database);

// The format version of `database`, or 0 if it is empty. Throws, having written nothing, if it is
// someone else's or too new. `path` is for those messages.
int stored_version(Database& database, const std::string& path);

// A format version, and the files that make it.
struct Schema {
  int version = format_version;
  std::span<const EmbeddedFile> files = sql_files();
  int revision = views_revision;
};

// Whether a database of that `version` has older tables or views than `schema`.
bool is_outdated(Database& database, int version, const Schema& schema = {});

// Brings a database from version `from` to the version and revision of `schema`. Call it inside a
// transaction.
// Like restore_schema(), it keeps the user's objects, and throws if one has a name of latdb's.
void upgrade_schema(Database& database, int from, const Schema& schema = {});

// For a database that is never kept or edited: the tables and views, without the triggers.
void create_scratch_schema(Database& database);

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

#pragma once

#include <string>

#include "src/embedded.hpp"
#include "src/store/database.hpp"

namespace latdb {

// Raise this with any change to sql/ after a release, and add sql/migrations/VERSION/.
constexpr int format_version = 1;

// The files of sql/.
std::span<const EmbeddedFile> sql_files();

// The format version of `database`, or 0 if it is empty. Throws, having written nothing, if it is
// someone else's or too new. `path` is for those messages.
int stored_version(Database& database, const std::string& path);

// Brings a database from version `from` to the current one. Call it inside a transaction.
void upgrade_schema(Database& database, int from);

// Makes latdb's own views and triggers afresh. Call it inside a transaction.
void install_views(Database& database);

}  // namespace latdb

#pragma once

#include <string>

namespace latdb {

// The name of an SQLite file system that is the default one, except that another thread writes the
// pages of the database while SQLite fills the next ones. That spares a large ingest a twelfth.
//
// Durability is unchanged. Journals are written directly, pages keep their order, and any other use
// of the database file, such as the sync of a commit, first waits for all of them. Once a write has
// failed, every read, write and sync of that connection does, so it cannot commit. Nor can it roll
// back: it leaves the journal to the next connection.
const std::string& write_behind_file_system();

}  // namespace latdb

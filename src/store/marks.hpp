#pragma once

// latdb_mark, and what else shows that a run holds the start of a file.

#include "src/input/prefix_search.hpp"
#include "src/read/logs/mark.hpp"
#include "src/store/runs.hpp"

namespace latdb {

struct SourceMark {
  SourceId source;
  LogMark mark;
};

// Passes on the marks of `run`, the latest first, for as long as `use` returns true.
void for_each_mark(Database& database, RunId run, const std::function<bool(SourceMark&)>& use);
std::optional<SourceMark> find_mark(Database& database, RunId run, std::int64_t id);
// Gives a new mark its id.
void store_mark(Database& database, SourceId source, LogMark& mark);
void copy_marks(Database& from, SourceId from_source, Database& to, SourceId to_source);

// The sources of `run` that hold just one whole file.
KnownFiles whole_files_of(Database& database, RunId run);

}  // namespace latdb

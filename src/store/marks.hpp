#pragma once

// latdb_mark, and what else shows that a run holds the start of a file.

#include <set>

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

// For carrying them elsewhere: a source's marks without their ids, the earliest first.
std::vector<Parameters> mark_rows(Database& database, SourceId source);
void store_mark_rows(Database& database, SourceId source, std::span<const Parameters> rows);

// What tells two states of one log from two files.
struct SourceState {
  enum class Relation : std::uint8_t { unrelated, earlier, same, later };

  static SourceState of(Database& database, SourceId source);
  // The start of the fingerprint, which all states share.
  std::string kin() const { return fingerprint.substr(0, 32); }
  // The bytes that have been read.
  std::uint64_t progress() const;
  // The hashes of the first lines of each of a log's files, where they are varied enough to name
  // it.
  std::set<std::string> first_records() const;
  // What this is to `other`.
  Relation relation_to(const SourceState& other) const;

  std::string fingerprint;
  Value size;
  std::vector<Parameters> marks;
};

// The sources of `run` that hold just one whole file.
KnownFiles whole_files_of(Database& database, RunId run);

}  // namespace latdb

#pragma once

// latdb_mark, and the identifiers of logs.

#include "src/read/resuming/mark.hpp"
#include "src/store/source_facts.hpp"

namespace latdb {

// A log is ORIGIN:PATH, where the origin names the database that read it. Format 2 recorded no
// logs, and its marks and sources have an empty one.
constexpr std::string_view path_of_pipes = "-";
// This database's origin, which it gets if it has none.
std::string origin_of(Database& database);
inline std::string path_of_log(const std::string& log) { return log.substr(log.find(':') + 1); }
inline bool is_of_pipes(const std::string& log) { return path_of_log(log) == path_of_pipes; }
// Whether the log is known, and is a chain of files.
inline bool is_of_files(const std::string& log) { return !log.empty() && !is_of_pipes(log); }
bool are_on_one_machine(const std::string& log, const std::string& other);

struct SourceMark {
  SourceId source;
  LogMark mark;
};

// Nothing if the run has no such mark.
std::optional<SourceMark> find_mark(Database& database, RunId run, std::int64_t id);
// The `most` latest of the run.
std::vector<SourceMark> latest_marks(Database& database, RunId run, int most);
// The earliest first.
std::vector<LogMark> marks_of(Database& database, SourceId source);
// Gives a new mark its id.
void store_mark(Database& database, SourceId source, LogMark& mark);
void replace_marks(Database& database, SourceId source, std::span<const LogMark> marks);

// The place and hash of a file's first record, by which marks are looked up.
struct Opening {
  static Opening of(const LogMark& mark) {
    return {mark.head.offset, mark.records.offset, mark.records.lines.front()};
  }
  auto operator<=>(const Opening&) const = default;  // NOLINT(modernize-use-nullptr): it has no 0.

  std::uint64_t head_offset;
  std::uint64_t records_offset;
  std::uint32_t line;
};
// Those that `file` would have, for each place at which a marked file's records begin.
std::vector<Opening> possible_openings(Database& database, LogFile& file);
// The id, log and source_id of the run's marks with that opening; with a `log`, only of its own.
Rows marks_with_opening(Database& database, RunId run, const Opening& opening,
                        const std::optional<std::string>& log = std::nullopt);

// A mark without its id, for a cluster. A row of format 2 is shorter.
Parameters row_of_mark(const LogMark& mark);
LogMark mark_of_row(Parameters row);
// Likewise for an export, as one word. Decoding gives nothing for any other text.
std::string encode_mark(const LogMark& mark);
std::optional<LogMark> decode_mark(std::string_view text);

}  // namespace latdb

#pragma once

// How far one file of a log has been read, and how to know that file again. Only its content
// counts, since rotation changes its name, its inode and its compression.

#include <vector>

#include "src/input/log_file.hpp"

namespace latdb {

// Consecutive lines of a file, as hashes.
struct Landmark {
  static constexpr std::size_t most_lines = 256;
  bool operator==(const Landmark&) const = default;

  std::uint64_t offset = 0;
  std::vector<std::uint32_t> lines{};
};

std::uint32_t hash_of_line(std::string_view line);

// A row of latdb_mark.
struct LogMark {
  bool operator==(const LogMark&) const = default;
  bool is_new() const { return offset == 0; }

  std::int64_t id = 0;  // 0 until it is stored.
  std::uint64_t offset = 0;
  std::int64_t lines = 0;
  Landmark head{};     // The first lines, as far as they come before the first record.
  Landmark records{};  // Those from that record on.
  Landmark tail{};     // Those that end at `offset`.
  // What a reader must see before any later lines. It starts anew at each header.
  std::uint64_t opening_start = 0;
  std::uint64_t opening_end = 0;
  std::int64_t lines_before_opening = 0;
  std::optional<std::uint64_t> archive_bytes{};  // Of a compressed copy that holds no more.
};

// What a file is to the one that was marked.
struct Kinship {
  enum Kind : std::uint8_t {
    unrelated,
    changed,   // It begins alike, and parts from it at some unknown line.
    diverges,  // It parts from it at `offset`.
    older,     // It holds no more. `offset` is above 0 if it has records, and ends early.
    same,      // It reaches the mark, and is left there.
  };
  Kind kind = unrelated;
  std::uint64_t offset = 0;
};
Kinship compare_with_mark(LogFile& file, const LogMark& mark);

// Whether `opening` starts with the marked file's first records.
bool begins_as_marked(std::string_view opening, const LogMark& mark);

// The last place after its `own` mark where a file holds the last lines of another that was marked:
// its start has been cut off, or `tail` has repeated them, or has brought them already.
struct Overlap {
  std::uint64_t end = 0;
  std::int64_t lines = 0;     // Up to there.
  bool leaves_a_gap = false;  // It has more unread lines before them than the other file had.
};
std::optional<Overlap> find_overlap(LogFile& file, const LogMark& own, std::vector<LogMark> marks);

}  // namespace latdb

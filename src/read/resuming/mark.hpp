#pragma once

// How far one file of a log has been read, and how to know that file again. Only its content
// counts, since rotation changes its name, its inode and its compression.

#include <span>
#include <vector>

#include "src/read/input/log_file.hpp"

namespace latdb {

using LineHashes = std::span<const std::uint32_t>;

std::uint32_t hash_of_line(std::string_view line);
// Whether at least half of the lines occur only once.
bool hardly_repeat(LineHashes lines);
// Whether a log could hardly write these lines a second time by chance. Equal requests in one
// second give equal lines, and so do short numbers.
bool are_distinctive(LineHashes lines);

// Consecutive lines of a file, as hashes.
struct Landmark {
  static constexpr std::size_t most_lines = 256;
  bool operator==(const Landmark&) const = default;

  std::uint64_t offset = 0;
  std::vector<std::uint32_t> lines{};
};

// A row of latdb_mark.
struct LogMark {
  enum class State : std::uint8_t {
    ended,
    growing,
    lost,  // It was growing, and could not be found again.
  };

  bool operator==(const LogMark&) const = default;
  bool is_new() const { return offset == 0; }
  // Counts one more line, and keeps `spread` up to date.
  void count_line(std::uint32_t hash);
  // The hash of the line with that number, if `tail` or `spread` has it.
  std::optional<std::uint32_t> hash_at(std::int64_t line) const;

  std::int64_t id = 0;  // 0 until it is stored.
  std::uint64_t offset = 0;
  std::int64_t lines = 0;
  Landmark head{};     // The first lines, as far as they come before the first record.
  Landmark records{};  // Those from that record on.
  Landmark tail{};     // Those that end at `offset`. The last may have had no line break.
  // What a reader must see before any later lines. It starts anew at each header.
  std::uint64_t opening_start = 0;
  std::uint64_t opening_end = 0;
  std::int64_t lines_before_opening = 0;
  std::optional<std::uint64_t> archive_bytes{};  // Of a compressed copy that holds no more.
  std::string log{};
  std::optional<std::int64_t> samples = 0;  // Those that were stored from this file.
  std::vector<std::uint32_t> spread{};      // Evenly spaced lines. A mark of format 2 has none.
  State state = State::ended;
};

// What a file is to the one that was marked.
struct Kinship {
  enum Kind : std::uint8_t {
    unrelated,
    changed,   // It begins alike, and parts from it at some unknown line.
    diverges,  // It parts from it at `offset`.
    older,     // It ends before the mark.
    same,      // It reaches the mark.
  };
  Kind kind = unrelated;
  std::uint64_t offset = 0;
  std::size_t first_records = 0;  // How many lines of the mark's `records` it shares.
  bool has_more = false;          // It is the same, and goes on after the mark.
};
Kinship compare_with_mark(LogFile& file, const LogMark& mark);

// What one marked file is to another that has the same first record.
enum class MarkRelation : std::uint8_t {
  unrelated,
  forked,         // They begin alike, and then differ.
  maybe_earlier,  // It is shorter, and its last lines lie where the other mark knows too few.
  earlier,
  same,
  later,  // It is longer, and nothing shows a difference.
};
MarkRelation compare_marks(const LogMark& mark, const LogMark& other);

}  // namespace latdb

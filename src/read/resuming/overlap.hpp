#pragma once

// Finding the last lines of other marked files within a file: its start has been cut off, or `tail`
// has repeated them, or has brought them already.

#include "src/read/resuming/mark.hpp"

namespace latdb {

struct Overlap {
  // The marks whose very last line the file has, by their places among those given.
  std::vector<std::size_t> echoed;
  std::vector<std::size_t> ended_here;  // Those of which it has enough last lines to be sure.
  // Where the last of those ends in the file; 0 if there is none.
  std::uint64_t end = 0;
  std::int64_t lines = 0;     // Up to there.
  bool leaves_a_gap = false;  // Some unread lines before that are not the marked file's.
};

// Looks at the lines after the file's `own` mark.
Overlap find_overlap(LogFile& file, const LogMark& own, std::span<const LogMark> marks);

}  // namespace latdb

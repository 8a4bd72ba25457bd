#pragma once

#include "src/read/resuming/log_reader.hpp"
#include "src/store/append/held_records.hpp"

namespace latdb {

// A file of a log, and what is kept of its reading from one transaction to the next.
struct OpenLog {
  enum class Kind : std::uint8_t {
    current,    // The file that the log is being written to.
    rotated,    // An earlier one.
    neighbour,  // A file that counts only if a mark shows it to be one of a log's.
    stream,     // A copy of what a pipe has brought. It only grows.
  };

  OpenLog(Descriptor descriptor, std::string name) : file(std::move(descriptor), std::move(name)) {}

  LogFile file;
  Kind kind = Kind::current;
  std::string live_path;  // Of its log. Empty for a neighbour whose name suggests none.
  bool is_finished = false;
  std::int64_t mark_id = 0;  // Of the mark that it had when it was last read.
  std::optional<LogReader> reader{};
  HeldRecords held{};
};

}  // namespace latdb

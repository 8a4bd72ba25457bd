#pragma once

#include "src/read/resuming/log_reader.hpp"

namespace latdb {

// What a file's first samples say of how far its lines can be trusted to name it. They are read
// when they are first asked about, which moves the file's position.
class FirstSamples {
 public:
  FirstSamples(LogFile& file, const ReadOptions& options) : file_(file), options_(options) {}

  bool are_dated() { return batch()[SampleColumn::ts].has(0); }
  // Whether so many have three different times. An idle host logs only health checks, and those are
  // the same on every host.
  bool are_varied(std::size_t count);

 private:
  const Columns& batch();

  LogFile& file_;
  const ReadOptions& options_;
  std::unique_ptr<LogReader::Lot> lot_;
};

}  // namespace latdb

#pragma once

#include <cstdint>
#include <string>

namespace latdb::bench {

// Log-normal times whose median grows with the series, in random order of series.
struct Records {
  std::int64_t count = 0;
  std::uint64_t seed = 1;
  std::uint64_t series = 8;
  bool series_are_names = false;  // Otherwise values of seq_len.
  bool in_nanoseconds = false;    // Makes nearly every time distinct.
};

// Writes CSV, or JSON Lines if `path` ends in .jsonl.
void write_records(const std::string& path, const Records& records);

// Writes a web service's log as CSV: timestamp,name,status,latency_ms,request_id.
void write_requests(const std::string& path, std::int64_t count);

}  // namespace latdb::bench

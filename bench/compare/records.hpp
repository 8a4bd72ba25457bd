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

// Writes a day of a web service's log as CSV, from 2026-03-01, with 5 routes, 12 hosts, 400
// customers and 3 regions: timestamp,route,status,latency_ms,db_ms,host,customer,region,request_id.
// If it `has_causes`, h07 is slow all day, c123 in the afternoon, and all for two minutes.
void write_requests(const std::string& path, std::int64_t count, std::uint64_t seed = 1,
                    bool has_causes = false);

}  // namespace latdb::bench

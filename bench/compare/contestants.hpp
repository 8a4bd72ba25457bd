#pragma once

#include <filesystem>

#include "bench/compare/contest.hpp"

namespace latdb::bench {

// The same report in DuckDB's SQL.
std::string duckdb_report(std::string_view table, std::string_view key = "seq_len",
                          std::string_view column = "wall_time_us", int per_microsecond = 1);

// The programs that the benchmark sets side by side, in the current folder.
class Contestants {
 public:
  Contestants(const std::filesystem::path& build, std::int64_t records, int rounds);

  // Prints the machine and the programs' versions.
  void introduce();

  std::int64_t records() const { return records_; }
  Entry latdb(Words arguments) const;
  Entry ingest(const std::string& file) const;
  Entry shell(const std::string& sql) const;
  Entry duckdb(const std::string& sql) const;
  Entry duckdb_ingest(const std::string& file) const;

  std::vector<Score> contest(const std::vector<Entry>& entries) const;
  // Returns DuckDB's score. Without a `title`, only checks the answers.
  Score contest_reports(const std::string& title, const std::string& duckdb_sql) const;
  void contest_file_reports(const std::string& duckdb_sql, const Words& options = {}) const;
  // In bytes a sample.
  std::string size_of(const char* file) const;

 protected:
  std::string latdb_;
  std::string load_;
  std::string duckdb_;
  std::string sqlite_;
  std::string sqlite_with_percentile_;
  std::int64_t records_;
  int rounds_;
};

// The part that asks many questions of a log of requests.
void contest_requests(const Contestants& all);
// The part about logs that grow.
void contest_appends(const Contestants& all);
// The part about detection, counted values and format files.
void contest_formats(const Contestants& all);

}  // namespace latdb::bench

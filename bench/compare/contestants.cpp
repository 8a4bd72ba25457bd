#include "bench/compare/contestants.hpp"

#include <fmt/format.h>

#include <fstream>
#include <thread>

#include "ext/base/text.hpp"

namespace latdb::bench {

namespace fs = std::filesystem;

// DuckDB's quantile_disc is the nearest rank too. One list sorts once for all three.
std::string duckdb_report(std::string_view table, std::string_view key, std::string_view column,
                          int per_microsecond) {
  return fmt::format(
      "SELECT {1}, n, q[1] / {3} AS p50_us, q[2] / {3} AS p95_us, q[3] / {3} AS p99_us, "
      "mean / {3} AS mean_us, std / {3} AS std_us FROM (SELECT {1}, count(*) AS n, "
      "quantile_disc({2}, [0.5, 0.95, 0.99]) AS q, avg({2}) AS mean, stddev_pop({2}) AS std "
      "FROM {0} GROUP BY {1}) ORDER BY {1}",
      table, key, column, per_microsecond);
}

Contestants::Contestants(const fs::path& build, std::int64_t records, int rounds)
    : latdb_(build / "latdb"),
      load_(fmt::format(".load '{}'", (build / "latdb.so").string())),
      duckdb_(find_program("LATDB_DUCKDB", "duckdb").value_or("")),
      sqlite_(find_program("LATDB_NEWEST_SQLITE", "sqlite3").value_or("")),
      records_(records),
      rounds_(rounds) {}

void Contestants::introduce() {
  std::string processor;
  for (std::ifstream info("/proc/cpuinfo"); std::getline(info, processor);) {
    if (processor.starts_with("model name")) break;
  }
  fmt::print("{} records; {} cores of{}\n", with_commas(records_),
             std::thread::hardware_concurrency(), processor.substr(processor.find(':') + 1));
  fmt::print("{}", execute({latdb_, "--version"}).output);
  if (!duckdb_.empty()) fmt::print("DuckDB {}", execute({duckdb_, "--version"}).output);
  if (!sqlite_.empty()) {
    fmt::print("SQLite {}", execute({sqlite_, ":memory:", "SELECT sqlite_version()"}).output);
    const Words probe{sqlite_,
                      ":memory:", "SELECT 1 FROM pragma_function_list WHERE name = 'percentile'"};
    if (!execute(probe).output.empty()) sqlite_with_percentile_ = sqlite_;
  }
  if (duckdb_.empty()) {
    fmt::print("DuckDB is skipped. To get it: micromamba install -c conda-forge duckdb-cli\n");
  }
  if (sqlite_with_percentile_.empty()) {
    fmt::print(
        "SQLite's own percentile is skipped. To get it: micromamba install -c conda-forge "
        "sqlite\n");
  }
}

Entry Contestants::latdb(Words arguments) const {
  arguments.insert(arguments.begin(), latdb_);
  return {arguments};
}
Entry Contestants::ingest(const std::string& file) const {
  return {{latdb_, "ingest", file}, "latency.db"};
}
Entry Contestants::shell(const std::string& sql) const {
  return {{sqlite_, "-csv", "-header", "latency.db", load_, sql}};
}
Entry Contestants::duckdb(const std::string& sql) const {
  return {{duckdb_, "-csv", "-readonly", "duck.db", sql}};
}
Entry Contestants::duckdb_ingest(const std::string& file) const {
  return {{duckdb_, "duck.db", fmt::format("CREATE TABLE s AS FROM '{}'", file)}, "duck.db"};
}
std::vector<Score> Contestants::contest(const std::vector<Entry>& entries) const {
  return hold_contest(entries, rounds_);
}

std::string Contestants::size_of(const char* file) const {
  if (!fs::exists(file)) return "skipped";
  return fmt::format("{:.1f}",
                     static_cast<double>(fs::file_size(file)) / static_cast<double>(records_));
}

Score Contestants::contest_reports(const std::string& title, const std::string& duckdb_sql) const {
  const auto scores = contest({latdb({"report", "--format", "csv"}), duckdb(duckdb_sql)});
  check_agreement(scores[0], scores[1]);
  if (!title.empty()) print_result(title, scores[0], "DuckDB", scores[1]);
  return scores[1];
}

void Contestants::contest_file_reports(const std::string& duckdb_sql, const Words& options) const {
  Words command{"report", "big.csv"};
  command.insert(command.end(), options.begin(), options.end());
  const std::string title = fmt::format("`latdb {}`, storing nothing", join(command, " "));
  command.emplace_back("--format=csv");
  const auto scores = contest({latdb(command), {{duckdb_, "-csv", ":memory:", duckdb_sql}}});
  check_agreement(scores[0], scores[1]);
  print_result(title, scores[0], "DuckDB", scores[1]);
}

}  // namespace latdb::bench

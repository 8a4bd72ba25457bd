// A file that another program must open gets the command that does so.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

TEST_CASE_FIXTURE(ToolFiles, "an SQLite database gets a pipe that reads it") {
  ok(R"sh(sqlite3 "my app's.db" "CREATE TABLE calls (op, latency_ms);
                              INSERT INTO calls VALUES ('get', 1.5), ('put', 20)")sh");
  std::string pipe = split(refusal(R"("my app's.db")"), '\n').at(1);
  ok(pipe.replace(pipe.find("TABLE"), 5, "calls"));
  CHECK(samples("name, wall_us") == "get|1500\nput|20000");
}

TEST_CASE_FIXTURE(ToolFiles, "a database of latdb is to be opened or merged") {
  write("calls.csv", "op,latency_ms\nget,1\n");
  ok("latdb ingest calls.csv --db other.db");
  const std::string advice = refusal("other.db");
  CHECK_CONTAINS(advice, "--db other.db");
  CHECK(advice.find("sqlite3") == std::string::npos);
  ok(advice.substr(advice.find("latdb merge")));
  CHECK(samples("wall_us") == "1000");
}

TEST_CASE_FIXTURE(ToolFiles, "Parquet and Excel files get a pipe from DuckDB") {
  write("calls", "PAR1\x15\x04");
  CHECK_CONTAINS(
      refusal("calls"),
      R"sh(duckdb -csv -nullvalue '' -c "FROM read_parquet('calls')" | latdb ingest -)sh");
  write("book.xlsx", "PK\x03\x04");
  CHECK_CONTAINS(refusal("book.xlsx"), "read_xlsx('book.xlsx')");
  write("logs.zip", "PK\x03\x04");
  CHECK_CONTAINS(refusal("logs.zip"), "unzip -p logs.zip | latdb ingest -");
}

TEST_CASE_FIXTURE(ToolFiles, "the name in such a pipe stays text") {
  write("$(touch x)'.parquet", "PAR1\x15\x04");
  const std::string pipe = split(refusal("*.parquet"), '\n').at(1);
  CHECK(ok("duckdb() { echo \"$5\"; }; " + pipe.substr(0, pipe.find(" | "))) ==
        "FROM read_parquet('$(touch x)''.parquet')\n");
}

}  // namespace

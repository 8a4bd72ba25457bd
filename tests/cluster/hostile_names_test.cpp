#include "tests/support/hostile_names.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(TwoShards, "any bytes can name a run, series, field or value on a cluster") {
  write("log.csv", hostile_csv());
  write("fields.jsonl", R"({"wall_us":1,"a'\\`{}":"x'\\\u0000y"})"
                        "\n"
                        R"({"wall_us":2,"a'\\`{}":"z"})"
                        "\n");
  // SQL alone can give a run a NUL.
  sh("latdb ingest fields.jsonl log.csv; "
     "latdb sql \"UPDATE runs SET name = 'a' || char(0) || 'b' WHERE name = 'log'\"; latdb push "
     "$URL");
  CHECK_CONTAINS(check_same("report --where 'host=a*b' --by name --format csv"), ",3,0,10,20,");
  CHECK_CONTAINS(check_same(R"(report fields --format csv --where "a'\\\`{}=x'\\*y")"), ",1,0,1,");
  for (const std::string& name : hostile_names) {
    CAPTURE(name);
    const std::string word = shell_quote(name);
    sh(fmt::format("latdb ingest log.csv --run {0} --tag {0}={0}; latdb push $URL {0}", word));
    check_same(fmt::format("report {0} --where host={0} --by name --format csv", word));
    sh(fmt::format("rm -f copy.db; latdb --db copy.db pull $URL {0}; there rm {0}; latdb rm {0}",
                   word));
    CHECK(ok("sqlite3 copy.db 'SELECT count(*) FROM samples'") == "36\n");
  }
  check_same("runs --format csv | cut -d, -f1,6");
}

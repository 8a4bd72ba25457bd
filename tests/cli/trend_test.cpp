#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Ingested latest first. `get` doubles on day 5; `put` has one bad day, and is absent on day 1.
struct Nightlies : Sandbox {
  Nightlies() {
    ok(R"(get=(0 100 101 99 100 200 202 198 200) put=(0 0 50 51 50 400 50 51 50)
      for day in 8 7 6 5 4 3 2 1; do
        { echo name,wall_us; echo "get,${get[day]}"; [ $day = 1 ] || echo "put,${put[day]}"; } |
          latdb ingest - --run "day$day" --at "2026-03-0$day"
      done)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Nightlies, "latency_trend is in time order, and marks steps but not outliers") {
  CHECK(query("PRAGMA trusted_schema = 0; SELECT run, position, p50_us, round(p50_delta_pct), "
              "p50_step_pct FROM latency_trend WHERE name = 'get'") ==
        "day1|1|100||\nday2|2|101|1.0|\nday3|3|99|-2.0|\nday4|4|100|1.0|\n"
        "day5|5|200|100.0|100.0\nday6|6|202|1.0|\nday7|7|198|-2.0|\nday8|8|200|1.0|");
  CHECK(query("SELECT count(*), count(p50_step_pct), count(p99_step_pct), max(p99_delta_pct) "
              "FROM latency_trend WHERE name = 'put'") == "7|0|0|700.0");
  CHECK(query("SELECT created_at, p50_step_pct FROM latency_trend "
              "WHERE run = 'day5' AND name = 'get'") == "2026-03-05T00:00:00.000Z|100.0");
}

TEST_CASE_FIXTURE(Nightlies, "trend draws each series and lists its steps") {
  const std::string all = ok("LC_ALL=C.UTF-8 latdb trend");
  CHECK_CONTAINS(all, "100 us  ▁▁▁▁|████   200 us");
  CHECK_CONTAINS(all, "get              p50   +100.0%  day5       2026-03-05 00:00");
  CHECK_CONTAINS(ok("LC_ALL=C latdb trend"), "____|####");

  const std::string put = ok("latdb trend 'p*' --limit 4");
  CHECK_CONTAINS(put, "4 of 7");
  CHECK_CONTAINS(put, "day5  2026-03-05 00:00  1   400 us  +700.0%");
  CHECK_CONTAINS(put, "No lasting step.");
  CHECK(put.find("day4") == std::string::npos);
}

TEST_CASE_FIXTURE(Nightlies, "trend gives programs the view's rows") {
  CHECK(parse_tsv(ok("latdb trend --format tsv")).size() == 15);
  std::vector<TsvRow> rows = parse_tsv(ok("latdb trend get --limit 4 --format tsv"));
  REQUIRE(rows.size() == 4);
  CHECK(rows[0]["run"] == "day5");
  CHECK(rows[0]["p99_step_pct"] == "100.0");
  CHECK_CONTAINS(error("latdb trend got"), "no series is called 'got'; the names are get, put");
}

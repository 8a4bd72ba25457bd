// Samples that came from a histogram are stored sorted, which must not look like one long burst.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct Histograms : ToolFiles {
  // Head's median is 185 us against base's 149, with 100,000 samples each.
  void check_narrow_interval(const std::string& sides) const {
    const TsvRow row = printed("diff " + sides + " --gate --noise 0%", 1).at(0);
    CHECK(std::stod(row.at("p50_low_pct")) == doctest::Approx(23.5).epsilon(0.003));
    CHECK(std::stod(row.at("p50_high_pct")) == doctest::Approx(25.2).epsilon(0.003));
  }
  void ingest_both() const { ingest("$M/jmh-base.json $M/jmh-head.json"); }
};

TEST_CASE_FIXTURE(Histograms, "the gate makes no allowance for bursts in a histogram") {
  check_narrow_interval("$M/jmh-base.json $M/jmh-head.json");
  ingest_both();
  check_narrow_interval("jmh-base jmh-head");
  CHECK(query("SELECT DISTINCT verdict FROM latency_gate "
              "WHERE base = 'jmh-base' AND head = 'jmh-head'") == "slower");
}

TEST_CASE_FIXTURE(Histograms, "the lack of order outlasts a merge and an export") {
  ingest_both();
  ok("mv latency.db first.db; latdb merge first.db");
  check_narrow_interval("jmh-base jmh-head");
  ok("latdb export jmh-base > base.csv; latdb export jmh-head > head.csv");
  check_narrow_interval("base.csv head.csv");
  // As pandas writes a column with gaps, and a spreadsheet its empty rows.
  ok("sed -i -e 's/,1$/,1.0/' -e '$a ,,,,,,,,,,,,,,,,,,,' base.csv head.csv");
  check_narrow_interval("base.csv head.csv");
}

TEST_CASE_FIXTURE(Histograms, "the upgrade from version 1 marks what came from JMH's histograms") {
  ok(R"(cp $DATA/databases/v1.db latency.db; sqlite3 latency.db "
          UPDATE latdb_source SET format = 'jmh' WHERE name = 'first.txt';
          UPDATE latdb_series SET labels = json_object('mode', 'sample') WHERE name = 'latency'")");
  const std::string has_order =
      "SELECT wall_order NOT NULL FROM distributions WHERE source = 'first.txt'";
  REQUIRE(query(has_order) == "1");
  ok("latdb check --repair");
  CHECK(query(has_order) == "0");
  CHECK(query("SELECT sum(unordered) FROM latdb_part") == "1");
}

TEST_CASE_FIXTURE(Histograms, "a histogram has no first samples for --warmup to leave out") {
  CHECK_CONTAINS(refusal("$M/jmh-base.json --warmup 10"), "--warmup");
}

}  // namespace

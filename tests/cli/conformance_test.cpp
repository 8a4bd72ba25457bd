// The program against the results of two upstream systems: RuVector's latency statistics and the
// summary script of the column log.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE("the report equals RuVector's statistics") {
  const Sandbox sandbox;
  for (TsvRow expected : parse_tsv(read_file(data_path("latency-stats/expected-stats.tsv")))) {
    CAPTURE(expected["input"]);
    const std::string file = shell_quote(data_path("latency-stats/inputs/" + expected["input"]));
    if (expected["n"] == "0") {
      CHECK_CONTAINS(sandbox.error("latdb report " + file), "no samples");
      continue;
    }
    // Upstream loses digits above 2^53. The deviation of x - 2, x, x + 2 is the root of 8/3.
    if (expected["input"] == "above-2-53.csv") expected["std_us"] = "1.632993161855452";
    // Upstream pools all records, whatever their seq_len.
    TsvRow actual = parse_tsv(sandbox.ok("latdb report --by name --format tsv " + file)).at(0);
    for (const char* column : {"n", "p50_us", "p95_us", "p99_us"}) {
      CHECK(actual[column] == expected[column]);
    }
    CHECK(std::stod(actual["mean_us"]) == std::stod(expected["mean_us"]));
    CHECK(std::stod(actual["std_us"]) ==
          doctest::Approx(std::stod(expected["std_us"])).epsilon(1e-12));
  }
}

TEST_CASE("RuVector's records read the same from JSON") {
  const Sandbox sandbox;
  sandbox.ok(R"(latdb ingest "$DATA/latency-stats/inputs/unsorted.json")");
  CHECK(sandbox.query("SELECT n, p50_us, p95_us, p99_us, mean_us FROM latency_report") ==
        "5|50|100|100|54.0");
}

TEST_CASE("report --jobs equals the column log's summary byte for byte") {
  for (const char* name : {"appended-runs", "cut-short", "empty", "half-even", "interpolation",
                           "realistic", "spacing"}) {
    CAPTURE(name);
    const Sandbox sandbox;
    const std::string expected =
        read_file(data_path(fmt::format("column-log/{}.expected.txt", name)));
    const std::string log = fmt::format(R"("$DATA/column-log/{}.log")", name);
    CHECK(sandbox.ok("latdb report --jobs " + log) == expected);
    if (std::string_view(name) != "empty") {
      CHECK(sandbox.ok(fmt::format("latdb ingest {} && latdb report --jobs", log)) == expected);
    }
  }
}

TEST_CASE("report --jobs warns where the lines are not the declared jobs") {
  const Sandbox sandbox;
  const Outcome outcome =
      sandbox.run(R"(latdb ingest "$DATA/column-log/cut-short.log" && latdb report --jobs)");
  CHECK_CONTAINS(outcome.err, "'fmref' has 3 samples but declares 10 jobs");
  CHECK(sandbox.query("SELECT n, jobs, mem_read_per_job, mem_read_mean FROM job_report") ==
        "3|10|270.0|900.0");
  CHECK(
      sandbox.run(R"(latdb report --jobs "$DATA/column-log/half-even.log")").err.find("warning") ==
      std::string::npos);
}

TEST_CASE("column logs that stop the script are read, unless they declare no jobs") {
  const Sandbox sandbox;
  sandbox.ok(
      R"(latdb ingest "$DATA"/column-log/error-{blank-line,decimal-time,eight-columns}.log)");
  CHECK(sandbox.query(
            "SELECT run, name, n, max_us, mem_read_per_job FROM job_report ORDER BY 1, 2") ==
        "error-blank-line|a|1|0.001|0.0\n"
        "error-blank-line|b|1|0.002|0.0\n"
        "error-decimal-time|a|1|0.0015|0.0\n"
        "error-eight-columns|adpcm_dec|2|123.2|");
  CHECK_CONTAINS(sandbox.error(R"(latdb report --jobs "$DATA/column-log/error-zero-jobs.log")"),
                 "'b' declares 0 jobs");
}

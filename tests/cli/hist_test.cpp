#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct HistSandbox : Sandbox {
  // A run of one series from times such as "1 2.5ms", where bare numbers are microseconds.
  void ingest_times(const std::string& name, const std::string& times) const {
    ok(fmt::format("printf '%s\\n' {} | latdb ingest - --unit us --run {}", times, name));
  }

  void ingest_examples() const {
    ok("latdb ingest $ROOT/examples/run.log $ROOT/examples/next.log");
  }
};

}  // namespace

TEST_CASE_FIXTURE(HistSandbox, "a time on a bound counts in the bucket above it, at every scale") {
  ingest_times("edges", "0 0.315ns 0.3149ns 1ns 999.99 1ms 1059 1060 1h 3550s 3549.999999s");
  CHECK(query("SELECT lower_us * 1000000, upper_us * 1000000, n FROM latency_histogram "
              "WHERE lower_us < 1 ORDER BY 1") ==
        "0|1.0|1\n300.0|315.0|1\n315.0|335.0|1\n1000.0|1060.0|1");
  CHECK(
      query("SELECT lower_us, upper_us, n FROM latency_histogram WHERE lower_us > 1 ORDER BY 1") ==
      "950|1000|1\n1000|1060|2\n1060|1120|1\n3350000000|3550000000|1\n3550000000|3750000000|2");
}

TEST_CASE_FIXTURE(HistSandbox, "every decimal bound starts its own bucket") {
  CHECK(query("WITH RECURSIVE i(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM i WHERE i < 24000) "
              "SELECT count(*), sum(key + 0 = i AND decade_bound(i + 1, 800) > x) "
              "FROM (SELECT i, decade_bound(i, 800) AS x FROM i), json_each("
              "(SELECT decade_counts(column1, 800) FROM (SELECT x AS column1)))") == "24001|24001");
  CHECK(query("SELECT decade_bound(key, 1), decade_bound(key + 1, 1) "
              "FROM json_each((SELECT decade_counts(1.7e308, 1)))") == "1.0e+308|Inf");
  CHECK_CONTAINS(run("sqlite3 :memory: \".load $LIB\" 'SELECT decade_counts(-1)'").err,
                 "decade_counts(): values must be at least 0, got -1");
  CHECK_CONTAINS(run("sqlite3 :memory: \".load $LIB\" 'SELECT decade_bound(1, 3)'").err,
                 "steps must be 1, 2, 5");
}

TEST_CASE_FIXTURE(HistSandbox, "latency_histogram agrees with counting the samples") {
  ingest_examples();
  ok("latdb ingest $ROOT/examples/next.log --run run");
  const std::string check =
      "PRAGMA trusted_schema = 0; SELECT sum(n), min(n) > 0, sum((n, cumulative_pct) != ("
      "SELECT sum(wall_us >= lower_us AND wall_us < upper_us), "
      "100.0 * sum(wall_us < upper_us) / count(*) FROM samples AS s "
      "WHERE s.run = h.run AND s.seq_len = h.seq_len)) FROM latency_histogram AS h";
  CHECK(query(check) == "7200|1|0");
  query("DELETE FROM samples WHERE run = 'next' AND seq_len = 128");
  CHECK(query(check) == "6400|1|0");
}

TEST_CASE_FIXTURE(HistSandbox, "latency_histogram of one run reads no other") {
  ingest_times("damaged", "1 2");
  query("UPDATE latdb_distribution SET wall_dist = x'00'");
  ingest_times("sound", "5");
  CHECK(query("SELECT lower_us, n FROM latency_histogram WHERE run = 'sound'") == "5|1");
}

TEST_CASE_FIXTURE(HistSandbox, "hist gives programs the rows of latency_histogram") {
  ingest_examples();
  CHECK(ok("latdb hist --format tsv") ==
        ok("latdb sql --format tsv \"SELECT run, name, seq_len, labels, lower_us, upper_us, n, "
           "cumulative_pct FROM latency_histogram WHERE run = 'next' ORDER BY seq_len, bucket\""));
}

TEST_CASE_FIXTURE(HistSandbox, "hist draws bars, gaps and marks, in ASCII outside UTF-8") {
  ingest_times("a", "0 10 10 11 15 20 24 900");
  CHECK(ok("LC_ALL=C COLUMNS=42 latdb hist --steps 5") ==
        "latency\n"
        "8 samples, p50 11.0 us, p99 900 us\n"
        "    from     below  n    cum\n"
        "       0  0.001 ns  1  12.5%  ##\n"
        "0.001 ns     10 us\n"
        "   10 us     16 us  4  62.5%  ######## p50\n"
        "   16 us     25 us  2  87.5%  ####\n"
        "   25 us    630 us\n"
        "  630 us      1 ms  1   100%  ## p99\n");
  CHECK_CONTAINS(ok("COLUMNS=42 latdb hist --steps 5"), "62.5%  ████████ p50\n");
}

TEST_CASE_FIXTURE(HistSandbox, "hist fits the terminal's width") {
  ingest_examples();
  for (const std::size_t width : {44U, 60U, 80U, 120U}) {
    std::size_t widest = 0;
    for (const std::string& line :
         split(ok(fmt::format("LC_ALL=C COLUMNS={} latdb hist run next | grep -v samples", width)),
               '\n')) {
      widest = std::max(widest, line.size());
    }
    CHECK(widest <= width);
    CHECK(widest > width * 3 / 4);
  }
}

TEST_CASE_FIXTURE(HistSandbox,
                  "linear buckets are exact below a nanosecond, and two runs share them") {
  ingest_times("a", "0.3ns 0.29ns 0.1ns");
  ingest_times("b", "0.3ns 10ns");
  CHECK(ok("latdb hist a --linear 0.1ns --format tsv | cut -f 5-7") ==
        "lower_us\tupper_us\tn\n0.0001\t0.0002\t1\n0.0002\t0.0003\t1\n0.0003\t0.0004\t1\n");
  // A hundred buckets of 0.1 ns end just short of 10 ns.
  CHECK(ok("latdb hist a b --linear 0.1ns --format tsv | cut -f 1,5-7 | tail -n +2") ==
        "a\t0\t0.0002\t1\na\t0.0002\t0.0004\t2\nb\t0.0002\t0.0004\t1\nb\t0.01\t0.0102\t1\n");
}

TEST_CASE_FIXTURE(HistSandbox, "hist chooses series by name and regroups by a field") {
  write("a.csv", "name,wall_us,gpu\nget[1],10,0\nget[2],10,1\nput,10,1\nidle,,1\n");
  write("b.csv", "name,wall_us\nput,20\n");
  CHECK(ok("latdb hist a.csv --name 'get[1]' --format tsv | cut -f 2") == "name\nget[1]\n");
  CHECK(ok("latdb hist a.csv --name 'get*' --name put --by gpu --format tsv | cut -f 2,5") ==
        "gpu\tn\n0\t1\n1\t2\n");
  CHECK(ok("latdb hist a.csv --name idle") == "idle\nno times\n");
  CHECK_CONTAINS(ok("latdb hist a.csv b.csv --name 'get[2]'"), "b.csv: no times\n");
  CHECK_CONTAINS(error("latdb hist a.csv --name gte"), "the names are get[1], get[2], idle, put");
}

TEST_CASE_FIXTURE(HistSandbox, "hist refuses options that make no buckets") {
  ingest_times("a", "1h");
  CHECK_CONTAINS(error("latdb hist --linear 0"), "a duration above zero");
  CHECK_CONTAINS(error("latdb hist --linear wide"), "a duration above zero");
  CHECK_CONTAINS(error("latdb hist --linear 1e-12ns"), "too fine");
  CHECK_CONTAINS(error("latdb hist --steps 7"), "--steps takes 1, 2, 5");
  CHECK_CONTAINS(error("latdb hist --steps 5 --linear 1s"), "not --linear");
  CHECK_CONTAINS(error("latdb hist a a a"), "one run or two");
}

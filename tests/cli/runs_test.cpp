// Which run a file goes to, and which database.

#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct ThreeLogs : Sandbox {
  ThreeLogs() {
    write("a.log", "wall_us=1\nwall_us=2\n");
    write("b.log", "wall_us=30\n");
    write("bad.log", "wall_us=4\nwall_us=abc\nwall_us=5\n");
  }
  std::string run_list() const {
    return query("SELECT name, sources, samples FROM runs ORDER BY name");
  }
};

}  // namespace

TEST_CASE_FIXTURE(ThreeLogs, "each file becomes a run named after it") {
  ok("gzip -c b.log >other.log.gz && latdb ingest a.log other.log.gz");
  CHECK(run_list() == "a|1|2\nother|1|1");
  ok("echo wall_us=7 >a.log && latdb ingest a.log && echo wall_us=8 >a.log && latdb ingest a.log");
  ok("echo wall_us=9 | latdb ingest -");
  CHECK(run_list() == "a|1|2\na.2|1|1\na.3|1|1\nother|1|1\nstdin|1|1");
}

TEST_CASE_FIXTURE(ThreeLogs, "the same bytes add nothing, and say so") {
  ok("latdb ingest a.log && gzip -c a.log >copy.gz");
  for (const char* again : {"a.log", "copy.gz", "--run a a.log"}) {
    const Outcome outcome = run(std::string("latdb ingest ") + again);
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.err, "nothing added: the same bytes are already in run 'a'");
    CHECK(run_list() == "a|1|2");
  }
  ok("latdb ingest --run second a.log");
  CHECK(run_list() == "a|1|2\nsecond|1|2");
}

TEST_CASE_FIXTURE(ThreeLogs, "--run adds to a run, and --replace replaces it") {
  ok("latdb ingest --run r --tag os=linux a.log && latdb ingest --run r --tag commit=3f2a b.log");
  CHECK(query("SELECT sources, samples, tags FROM runs") ==
        R"(2|3|{"commit":"3f2a","os":"linux"})");
  CHECK(query("SELECT n, max_us FROM latency_report") == "3|30");
  ok("latdb ingest --run r --replace b.log a.log && latdb ingest --run r --replace b.log");
  CHECK(query("SELECT source, wall_us FROM samples") == "b.log|30");
}

TEST_CASE_FIXTURE(ThreeLogs, "executions written to one file name stay apart") {
  ok("for t in 1 2 3; do echo wall_us=$t >out.log; latdb ingest --run r out.log; done");
  CHECK(query("SELECT source, wall_us FROM samples ORDER BY 2") ==
        "out.log|1\nout.log.2|2\nout.log.3|3");
}

TEST_CASE_FIXTURE(ThreeLogs, "an ingest is all or nothing") {
  CHECK_CONTAINS(error("latdb ingest a.log bad.log"), "bad.log:2: wall_us 'abc'");
  CHECK(ok("ls") == "a.log\nb.log\nbad.log\n");
  ok("latdb ingest b.log && cp latency.db before");
  error("latdb ingest a.log bad.log");
  error("latdb ingest --run b --replace bad.log");
  CHECK_CONTAINS(error("latdb ingest a.log missing.log"), "cannot open missing.log");
  CHECK(read("latency.db") == read("before"));
}

TEST_CASE_FIXTURE(ThreeLogs, "the receipt goes to stderr and says what was read") {
  write("r.log", "starting\nop=get latency_ms=1.5\nop=put latency_ms=2 status=500\n");
  const Outcome outcome = run("latdb ingest r.log");
  CHECK(outcome.out.empty());
  for (const char* part : {"2 samples in 2 series", "run 'r'", "key-value", "latency_ms in ms",
                           "1 failed", "1 line skipped"}) {
    CHECK_CONTAINS(outcome.err, part);
  }
}

TEST_CASE_FIXTURE(ThreeLogs, "the database is --db, else LATDB_DB, else latency.db") {
  ok("export LATDB_DB=env.db; latdb --db before.db ingest a.log; latdb ingest a.log --db after.db; "
     "latdb ingest a.log");
  CHECK(ok("ls *.db") == "after.db\nbefore.db\nenv.db\n");
  for (const char* command :
       {"runs", "report", "diff", "rm a", "shell", "sql 'SELECT * FROM runs'"}) {
    CHECK_CONTAINS(error(std::string("latdb ") + command), "no database at latency.db");
  }
  CHECK(ok("ls *.db") == "after.db\nbefore.db\nenv.db\n");
}

TEST_CASE_FIXTURE(ThreeLogs, "someone else's database, or a newer one, is refused untouched") {
  std::string cause = "not a latdb database";
  SUBCASE("tables of its own") { ok("sqlite3 latency.db 'CREATE TABLE t (x)'"); }
  SUBCASE("another application") { ok("sqlite3 latency.db 'PRAGMA application_id = 7'"); }
  SUBCASE("no database at all") { ok("seq 1000 >latency.db"); }
  SUBCASE("a newer format") {
    ok("latdb ingest b.log && sqlite3 latency.db 'PRAGMA user_version = 99'");
    cause = "format version 99";
  }
  const std::string before = read("latency.db");
  for (const char* command : {"ingest a.log", "report", "runs", "rm b", "sql 'SELECT 1'"}) {
    CHECK_CONTAINS(error(std::string("latdb ") + command), cause);
  }
  CHECK(read("latency.db") == before);
}

TEST_CASE_FIXTURE(ThreeLogs, "a database restored from .dump still works") {
  ok("latdb ingest a.log && sqlite3 latency.db .dump >dump.sql && rm latency.db && sqlite3 "
     "latency.db <dump.sql");
  ok("latdb ingest b.log");
  CHECK(query("SELECT run, n, max_us FROM latency_report ORDER BY run") == "a|2|2\nb|1|30");
}

TEST_CASE_FIXTURE(ThreeLogs, "rm removes whole runs, or none if one is mistyped") {
  ok("latdb ingest a.log b.log");
  CHECK_CONTAINS(error("latdb rm a c"), "the runs are b, a");
  CHECK(run_list() == "a|1|2\nb|1|1");
  ok("latdb rm a");
  CHECK(run_list() == "b|1|1");
  CHECK(query("SELECT (SELECT count(*) FROM latdb_sample), (SELECT count(*) FROM "
              "latdb_distribution)") == "1|1");
}

TEST_CASE_FIXTURE(ThreeLogs, "a file stands for a run and is not stored") {
  CHECK(parse_tsv(ok("latdb report a.log --format tsv")).at(0)["max_us"] == "2");
  CHECK(ok("ls") == "a.log\nb.log\nbad.log\n");
  ok("latdb ingest a.log && cp latency.db before");
  TsvRow row = parse_tsv(ok("latdb diff a b.log --format tsv")).at(0);
  CHECK(row["p99_base_us"] == "2");
  CHECK(row["p99_head_us"] == "30");
  CHECK(parse_tsv(ok("seq 5 | latdb report - --unit ms --warmup 2 --format tsv")).at(0)["min_us"] ==
        "3000");
  CHECK(read("latency.db") == read("before"));
  CHECK_CONTAINS(error("latdb report a --warmup 1"), "do not apply to the stored run 'a'");
}

TEST_CASE("a progress bar appears on a terminal only") {
  const Sandbox sandbox;
  // The bar waits for a tenth of a second of work, which a pause in the input supplies.
  sandbox.write("slow.sh", "(sleep 0.3; seq 20000) | latdb ingest - --unit us --replace\n");
  CHECK_CONTAINS(sandbox.ok("script -qec 'sh slow.sh' /dev/null"), "\r\x1b[Kstdin");
  CHECK(sandbox.run("sh slow.sh").err.find('\r') == std::string::npos);
}

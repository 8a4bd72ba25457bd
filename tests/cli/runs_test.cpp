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

TEST_CASE_FIXTURE(ThreeLogs, "a duplicate names the run to replace, and what that would delete") {
  ok("echo wall_us=7 | latdb ingest - --run a; latdb ingest a.log; latdb ingest b.log --run a.2");
  const std::string said =
      ok("latdb ingest a.log --name x --warmup 1 --tag k=v --at 2026-03-01 2>&1");
  for (const char* part :
       {"not applied to run 'a.2': --tag, --at", "already held: --name, --warmup",
        "--run 'a.2' --replace, which first deletes all of run 'a.2': a.log, b.log\n"}) {
    CHECK_CONTAINS(said, part);
  }
  CHECK(run("latdb ingest a.log").err.find("not applied") == std::string::npos);
  CHECK_CONTAINS(run("latdb ingest a.log --run a.2 --replace").err,
                 "(replacing 2 sources of 3 samples)");
  CHECK(run_list() == "a|1|1\na.2|1|2");
}

TEST_CASE_FIXTURE(ThreeLogs, "identical files of one call are named together") {
  const std::string said = ok("cp a.log c.log; latdb ingest --run r --tag k=v a.log c.log 2>&1");
  CHECK(
      said.ends_with("c.log: nothing added: the same bytes are already in run 'r', from a.log; "
                     "identical files count as one execution\n"));
}

TEST_CASE_FIXTURE(ThreeLogs, "one series read from unlike fields draws a warning") {
  ok(R"(for t in 1 2 3 4; do printf 'real_ms,cpu_ms,real_us\n%s,1,1\n' $t >$t.csv; done
        latdb ingest 1.csv --value real_ms; latdb ingest 2.csv --value cpu_ms
        latdb ingest 3.csv --value real_us; latdb ingest 4.csv --value cpu_ms --name other
        latdb ingest a.log)");
  CHECK(run("latdb diff 1 2").err ==
        "warning: the times of '1' are from the field real_ms, those of '2' from cpu_ms\n");
  for (const std::string alike : {"3", "4"}) CHECK(run("latdb diff 1 " + alike).err.empty());
  CHECK(run("latdb diff 1 a").err ==
        "warning: CPU time is not judged, since base has 'cpu_ms' and head has none\n");
  CHECK_CONTAINS(run("latdb ingest 2.csv --value cpu_ms --run 1").err,
                 "warning: run '1' mixes times from the fields cpu_ms and real_ms");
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
  std::vector<std::string> commands{"ingest a.log", "report", "runs", "rm b", "pack b"};
  SUBCASE("tables of its own") { ok("sqlite3 latency.db 'CREATE TABLE t (x)'"); }
  SUBCASE("another application") { ok("sqlite3 latency.db 'PRAGMA application_id = 7'"); }
  SUBCASE("no database at all") {
    ok("seq 1000 >latency.db");
    commands.insert(commands.end(), {"sql 'SELECT 1'", "shell 'SELECT 1'"});
  }
  SUBCASE("a newer format") {
    ok("latdb ingest b.log && sqlite3 latency.db 'PRAGMA user_version = 99'");
    cause = "format version 99";
    commands.insert(commands.end(), {"sql 'SELECT 1'", "shell 'SELECT 1'"});
  }
  const std::string before = read("latency.db");
  for (const std::string& command : commands) CHECK_CONTAINS(error("latdb " + command), cause);
  CHECK(read("latency.db") == before);
}

TEST_CASE("sql and shell bring the functions to someone else's database, and add nothing to it") {
  const Sandbox box;
  box.ok("sqlite3 app.db 'CREATE TABLE t (x); INSERT INTO t VALUES (1), (2), (30)'");
  const std::string before = box.read("app.db");
  const std::string query = " --db app.db 'SELECT percentile(x, 0.5) AS p FROM t'";
  CHECK(box.ok("latdb sql --format csv" + query) == "p\n2\n");
  CHECK(box.ok("latdb shell" + query) == "2\n");
  CHECK(box.read("app.db") == before);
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

TEST_CASE("a tag that changes its value within a run is warned of") {
  const Sandbox box;
  const auto add = [&](const std::string& count, const std::string& tag) {
    return box.ok("seq " + count + " 9 | latdb ingest - --unit us --run n --tag " + tag + " 2>&1");
  };
  add("3", "machine=a");
  CHECK(add("4", "machine=a").find("warning") == std::string::npos);
  CHECK_CONTAINS(add("5", "machine=b"),
                 "warning: run 'n' was tagged 'machine=a' and is now tagged 'machine=b'");
  CHECK(add("6", "machine=c --replace").find("warning") == std::string::npos);
}

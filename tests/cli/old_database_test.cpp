// The committed database of each format version. tests/data/databases/make.sh makes one.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

int current_format_version(const Sandbox& box) {
  return std::stoi(
      box.ok("seq 3 | latdb --db fresh.db ingest - --unit us;"
             "sqlite3 fresh.db 'PRAGMA user_version'"));
}

}  // namespace

TEST_CASE("a database of each format version opens, and merges, with all that it held") {
  const Sandbox box;
  const int current = current_format_version(box);
  for (int version = 1; version <= current; ++version) {
    for (const char* take : {"cp old.db latency.db", "latdb merge old.db"}) {
      box.ok(fmt::format(R"(rm -f latency.db; cp "$DATA/databases/v{0}.db" old.db; {1}
                            latdb check; cmp old.db "$DATA/databases/v{0}.db")",
                         version, take));
      CHECK(box.query("SELECT run, name, seq_len, n, n_failed, p50_us, p99_us FROM latency_report "
                      "ORDER BY run") ==
            "base|latency||200|0|100|198\nhead|get|128|3|1|1500|2000.5");
      CHECK(box.query("SELECT sum(wall_us), count(*), max(extra) FROM samples") ==
            R"(24600.5|204|{"user":"bo"})");
      CHECK(box.query("SELECT created_at, tags, sources FROM runs WHERE name = 'base'") ==
            R"(2026-03-01T00:00:00.000Z|{"commit":"3f2a"}|2)");
      CHECK(box.query("SELECT self_pct FROM profile_report WHERE method = 'parse'") == "75.0");
      CHECK(box.query("SELECT pattern, stat, budget FROM budgets") == "get|p99|20%");
    }
  }
}

TEST_CASE("packed, appended and raced runs of each version go on as they were") {
  const Sandbox box;
  for (int version = 2; version <= current_format_version(box); ++version) {
    for (const char* take : {"cp old.db latency.db", "latdb merge old.db"}) {
      CAPTURE(version);
      box.ok(fmt::format(R"(rm -f latency.db; cp "$DATA/databases/v{}-full.db" old.db; {})",
                         version, take));
      // The extension alone reads a file that no command has upgraded yet.
      const std::string raced =
          "SELECT verdict, rounds FROM latency_gate WHERE base = 'raced-base' AND head = "
          "'raced-head' AND stat = 'p50'";
      CHECK(box.query(raced) == "regressed|8");
      // Requests 1 to 300 take as many ms, and every fiftieth fails.
      for (const std::string run : {"packed", "appended"}) {
        CHECK(box.ok("latdb report --by host --format csv " + run + " | cut -d, -f2-4,6") ==
              "host,n,n_failed,p50_us\nweb0,150,6,150000\nweb1,150,0,149000\n");
        CHECK(box.run("latdb report --gate --until 100s " + run).status == 1);
      }
      CHECK(box.query(raced) == "regressed|8");
      CHECK(box.query("SELECT pattern, stat, budget FROM budgets ORDER BY 1, 2") ==
            "get|p99|250ms\nr*|p50|8%\nr*|slow|50%");
      box.ok(R"(seq 201 310 | awk '{ printf "ts=%d name=get latency_ms=%d host=web%d status=%d\n",
                  1772355600 + $1, $1, $1 % 2, $1 % 50 ? 200 : 503 }' >app.log
                (head -n 100 app.log; echo ts=1772359999 name=get latency_ms=1 host=other status=200) >all.txt
                latdb ingest --append --run appended app.log; latdb check; latdb budget allocs:p50=+1)");
      CHECK(
          box.query(
              "SELECT run, count(*), sum(wall_us) FROM samples WHERE name = 'get' GROUP BY run") ==
          "appended|310|48205000\npacked|300|45150000");
    }
  }
}

TEST_CASE_FIXTURE(Sandbox, "in an upgraded database the present level is accepted") {
  ok(R"(cp "$DATA/databases/v2-full.db" latency.db; cp "$DATA/databases/v3-full.db" never-upgraded.db)");
  const auto gate_after = [&](int night, int time) {
    return run(fmt::format("echo name=nightly wall_us={} | latdb ingest - --run night-{} --tag "
                           "kind=nightly;"
                           "latdb trend --tag kind=nightly --gate",
                           time, night))
        .status;
  };
  CHECK(run("latdb trend nightly --gate --db never-upgraded.db").status == 1);
  CHECK(gate_after(34, 150) == 0);
  CHECK(gate_after(35, 150) == 0);
  CHECK(gate_after(36, 170) == 0);
  CHECK(gate_after(37, 170) == 1);
}

TEST_CASE("sql/ makes the schema that was released under the current format version") {
  const Sandbox box;
  const Outcome difference = box.run(fmt::format(
      R"(cp "$DATA/databases/v{}.db" released.db
         schema() {{ sqlite3 "$1" 'SELECT sql FROM sqlite_schema ORDER BY name'; }}
         diff <(schema released.db) <(schema fresh.db))",
      current_format_version(box)));
  CHECK_MESSAGE(difference.status == 0,
                "a change to sql/ needs a new version or revision; see docs/format.md\n",
                difference.out);
}

namespace {

// The database of version 1, with a table, a view and a trigger of the user's.
struct VersionOne : Sandbox {
  VersionOne() {
    ok(R"(cp "$DATA/databases/v1.db" latency.db; chmod u+w latency.db; seq 3 >new.txt
          sqlite3 latency.db "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine');
            CREATE VIEW slow AS SELECT wall_us FROM samples WHERE wall_us > 1999;
            CREATE TRIGGER noted INSTEAD OF INSERT ON samples BEGIN INSERT INTO notes VALUES (1); END"
          cp latency.db before.db)");
  }

  void check_whole() const {
    CHECK(ok("latdb check") == "latency.db: ok\n");
    CHECK(query("SELECT * FROM notes; SELECT * FROM slow; SELECT name FROM sqlite_schema WHERE "
                "name = 'noted';"
                "SELECT sum(wall_us), count(*) FROM samples WHERE run <> 'new'") ==
          "mine\n2000.5\nnoted\n24600.5|204");
  }
};

}  // namespace

TEST_CASE_FIXTURE(
    VersionOne,
    "a file that cannot be written is read through a copy, and gives what its upgrade does") {
  const std::string commands = R"sh(set -e
      latdb runs; latdb report head --by user; latdb hist base; latdb trend; latdb budget; latdb check
      latdb diff base head -p 0.9 --by-stat; latdb diff base head --by source; latdb export --all
      latdb html base head -o -; latdb profile report head; latdb rm --keep 0 --dry-run
      latdb diff base new.txt --unit us; latdb shell 'SELECT * FROM latency_summary'
      latdb sql "SELECT labels, n FROM slices('head', '--by user'); SELECT run FROM acceptances")sh";
  write("commands", commands);
  const std::string unprivileged =
      R"(mkdir -p tmp; TMPDIR=$PWD/tmp $([ $UID != 0 ] || echo setpriv --bounding-set=-dac_override) )";
  ok("chmod a-w latency.db");
  const std::string before = ok(unprivileged + "bash commands");
  CHECK_CONTAINS(error(unprivileged + "latdb sql 'DELETE FROM runs'"), "readonly");
  CHECK(run(unprivileged + "latdb shell 'DELETE FROM runs'").status != 0);
  CHECK(read("latency.db") == read("before.db"));
  CHECK(ok("ls tmp").empty());

  CHECK(
      ok("chmod u+w latency.db; latdb runs >/dev/null; sqlite3 latency.db 'PRAGMA user_version'") ==
      "3\n");
  CHECK(ok(commands) == before);
  CHECK(ok("sqlite3 latency.db 'SELECT run, n, p99_us FROM latency_summary ORDER BY run'") ==
        "base|200|198\nhead|3|2000.5\n");
  check_whole();
}

TEST_CASE_FIXTURE(VersionOne, "readers that start together upgrade a file once") {
  ok("for i in 1 2 3 4; do latdb report base >$i & pids+=($!); done; for pid in ${pids[@]}; do "
     "wait $pid || exit; done");
  CHECK(query("SELECT count(*) FROM acceptances") == "2");
  check_whole();
}

TEST_CASE_FIXTURE(VersionOne, "the user's views and triggers outlast packing") {
  ok("latdb pack base head");
  check_whole();
  ok("latdb unpack base head");
  check_whole();
}

TEST_CASE_FIXTURE(VersionOne, "an upgrade that is killed part-way leaves version 1, whole") {
  for (const char* call : {"pwrite64:when=1", "pwrite64:when=9", "pwrite64:when=25", "unlink"}) {
    CAPTURE(call);
    CHECK(run(fmt::format(
                  "strace -f -o /dev/null -e inject={}:signal=KILL latdb ingest new.txt --unit us",
                  call))
              .status == 137);
    check_whole();
    CHECK(read("latency.db") == read("before.db"));
  }
  ok("latdb ingest new.txt --unit us");
  check_whole();
}

// Its blocks leave out the fields that are nearly unique, as `request` is.
TEST_CASE_FIXTURE(Sandbox,
                  "an upgrade of version 2 completes its blocks, or if killed changes nothing") {
  ok(R"(cp "$DATA/databases/v2-partial-blocks.db" latency.db; chmod u+w latency.db; cp latency.db before.db)");
  const std::string totals = "SELECT count(*), sum(wall_us), count(DISTINCT extra) FROM samples";
  for (const char* call : {"pwrite64:when=1", "pwrite64:when=9", "pwrite64:when=40", "unlink"}) {
    CAPTURE(call);
    CHECK(run(fmt::format("strace -f -o /dev/null -e inject={}:signal=KILL latdb budget '*' p99=1%",
                          call))
              .status == 137);
    CHECK(query(totals) == "2000|2001000|2000");
    CHECK(read("latency.db") == read("before.db"));
  }
  ok("latdb budget '*' p99=1%; latdb check; latdb pack requests; latdb check");
  CHECK(query(totals) == "2000|2001000|2000");
  CHECK(ok("latdb report requests --where request=r1234 --format csv | cut -d, -f5,8") ==
        "n,p50_us\n1,1234\n");
}

TEST_CASE("views of an older revision are replaced, and newer ones are kept") {
  const Sandbox box;
  box.ok(R"(seq 3 | latdb ingest - --unit us; latdb budget '*' p99=1%
            sqlite3 latency.db "DROP VIEW budgets; CREATE VIEW budgets AS SELECT 'other' AS pattern, 'p50' AS stat, '1%' AS budget")");
  const std::string listing = "latdb budget --format csv | tail -n 1";
  const std::string stored = "sqlite3 latency.db 'SELECT pattern FROM budgets'";
  SUBCASE("older") {
    box.ok("sqlite3 latency.db 'UPDATE latdb_format SET revision = revision - 1'");
    CHECK(box.ok(listing + "; " + stored) == "*,p99,1%\n*\n");
  }
  SUBCASE("newer") {
    box.ok("sqlite3 latency.db 'UPDATE latdb_format SET revision = revision + 1'");
    CHECK(box.ok("seq 4 | latdb ingest - --unit us; latdb check; " + stored) ==
          "latency.db: ok\nother\n");
  }
}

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
    "reading a database of version 1 leaves it untouched, and gives what its upgrade does") {
  const std::string commands = R"sh(
      latdb runs; latdb report head --by user; latdb hist base; latdb trend; latdb budget; latdb check
      latdb diff base head -p 0.9 --by-stat; latdb diff base head --by source; latdb export --all
      latdb html base head -o -; latdb profile report head; latdb rm --keep 0 --dry-run
      latdb diff base new.txt --unit us; latdb shell 'SELECT * FROM latency_report'
      latdb sql "SELECT labels, n FROM slices('head', '--by user')")sh";
  const std::string before = ok(commands);
  CHECK(read("latency.db") == read("before.db"));
  CHECK(ok("latdb check --repair >/dev/null; sqlite3 latency.db 'PRAGMA user_version'") == "2\n");
  CHECK(ok(commands) == before);
  CHECK(ok("sqlite3 latency.db 'SELECT run, n, p99_us FROM latency_summary ORDER BY run'") ==
        "base|200|198\nhead|3|2000.5\n");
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

TEST_CASE("views of an older revision are read around and then replaced, and newer ones are kept") {
  const Sandbox box;
  box.ok(R"(seq 3 | latdb ingest - --unit us; latdb budget '*' p99=1%
            sqlite3 latency.db "DROP VIEW budgets; CREATE VIEW budgets AS SELECT 'other' AS pattern, 'p50' AS stat, '1%' AS budget")");
  const std::string listing = "latdb budget --format csv | tail -n 1";
  const std::string stored = "sqlite3 latency.db 'SELECT pattern FROM budgets'";
  SUBCASE("older") {
    box.ok("sqlite3 latency.db 'UPDATE latdb_format SET revision = revision - 1'");
    CHECK(box.ok(listing + "; " + stored) == "*,p99,1%\nother\n");
    CHECK(box.ok("seq 4 | latdb ingest - --unit us; " + stored) == "*\n");
  }
  SUBCASE("newer") {
    box.ok("sqlite3 latency.db 'UPDATE latdb_format SET revision = revision + 1'");
    CHECK(box.ok("seq 4 | latdb ingest - --unit us; latdb check; " + stored) ==
          "latency.db: ok\nother\n");
  }
}

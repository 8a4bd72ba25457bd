#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Two runs from the examples, with a profile, and with gaps and an edit made by SQL.
struct Packing : Sandbox {
  Packing() {
    ok(R"(cp "$ROOT"/examples/*.log "$ROOT"/examples/run.folded .
          latdb ingest --run run --at 2026-03-01 run.log run.folded; latdb ingest --at 2026-03-02 next.log
          sqlite3 latency.db "DELETE FROM samples WHERE id % 97 = 0;
            UPDATE samples SET mem_read = 5.0, extra = '{ \"a\" : [1.50, null] }' WHERE id = 5")");
  }

  std::string answers() const {
    return ok(R"(latdb report run --format csv -p 0.9; latdb report run --by gpu --metric kernel_us --every 20s
                 latdb diff run next --by name,gpu --by-stat --format csv; latdb hist run next; latdb trend
                 latdb export --all; latdb export run --where gpu=1; latdb html run next -o - | cksum
                 latdb html run --by gpu -o - | cksum; latdb report run --jobs; latdb profile report run
                 latdb check; latdb runs --format csv | cut -d, -f1-7)") +
           query("SELECT *, typeof(mem_read) FROM samples ORDER BY id");
  }
};

}  // namespace

TEST_CASE_FIXTURE(
    Packing, "every command gives the same on a packed run, and unpacking gives the rows back") {
  const std::string before = answers();
  const std::string rows = query("SELECT * FROM latdb_sample");
  const std::string views = query("SELECT sql FROM sqlite_schema ORDER BY name");
  CHECK(ok("latdb pack run next 2>&1") ==
        "packed 2,376 samples of run 'run'\npacked 2,375 samples of run 'next'\n");
  CHECK(query("SELECT count(*) FROM latdb_sample") == "0");
  CHECK(answers() == before);
  CHECK(ok("latdb unpack next 2>&1; latdb unpack next 2>&1") ==
        "unpacked 2,375 samples of run 'next'\nrun 'next' is not packed\n");
  CHECK(answers() == before);
  ok("latdb unpack run");
  CHECK(query("SELECT * FROM latdb_sample") == rows);
  CHECK(query("SELECT sql FROM sqlite_schema ORDER BY name") == views);
}

TEST_CASE_FIXTURE(Packing, "a merge keeps a run packed, and the same") {
  const std::string exported = ok("latdb export --all");
  ok("latdb pack run; latdb --db all.db merge latency.db; mv all.db latency.db; latdb check");
  CHECK(ok("latdb export --all") == exported);
  CHECK(query("SELECT name, samples, packed FROM runs ORDER BY created_at") ==
        "run|2376|2376\nnext|2375|0");
}

TEST_CASE_FIXTURE(Packing, "ingest --pack stores what ingest does, without a row") {
  ok("latdb --db rows.db ingest --at 2026-03-01 *.log; latdb --db packed.db ingest --pack --at "
     "2026-03-01 *.log");
  CHECK(ok("latdb --db packed.db export --all") == ok("latdb --db rows.db export --all"));
  CHECK(ok("sqlite3 packed.db 'SELECT count(*) FROM latdb_sample'; latdb --db packed.db check") ==
        "0\npacked.db: ok\n");
  CHECK_CONTAINS(ok("latdb --db rows.db ingest --pack run.log 2>&1"), "latdb pack 'run' does");
}

TEST_CASE_FIXTURE(Packing, "samples stored after a packed run get ids of their own") {
  ok(R"(latdb pack next; seq 300 >a.txt; seq 5 >b.txt
        latdb ingest a.txt --unit us --run next; latdb ingest --pack b.txt --unit us; latdb ingest a.txt --unit us --run c)");
  for (const char* step : {"true", "latdb unpack --keep 0"}) {
    CHECK(ok(fmt::format("{}; latdb check", step)) == "latency.db: ok\n");
    CHECK(query("SELECT count(*), count(DISTINCT id) FROM samples") == "5356|5356");
  }
}

TEST_CASE_FIXTURE(Packing,
                  "without the extension, samples fails rather than leave a packed run out") {
  ok("latdb pack --older-than 2026-03-02");
  const Outcome outcome = run("sqlite3 latency.db 'SELECT count(*) FROM samples'");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "packed_runs_need_latdb_extension");
  CHECK(ok("sqlite3 latency.db 'SELECT samples, packed FROM runs; SELECT sum(n) FROM "
           "latency_summary WHERE run = '\"'run'\"") == "2376|2376\n2375|0\n2376\n");
  CHECK(query("PRAGMA trusted_schema = 0; SELECT count(*) FROM samples") == "4751");
  CHECK(ok("latdb rm run; sqlite3 latency.db 'SELECT count(*) FROM samples; SELECT count(*) FROM "
           "latdb_block WHERE packed'") == "2375\n0\n");
}

TEST_CASE_FIXTURE(Packing,
                  "an SQL edit of a packed run is refused, and other runs can still be edited") {
  ok("latdb pack run");
  const std::string before = read("latency.db");
  for (const char* sql :
       {"DELETE FROM samples WHERE wall_us > 9000", "UPDATE samples SET failed = 1",
        "DELETE FROM latdb_block", "UPDATE latdb_block SET n_samples = 1"}) {
    CHECK_CONTAINS(error(fmt::format("latdb sql '{}'", sql)), "latdb unpack RUN");
  }
  CHECK(read("latency.db") == before);
  query(
      "DELETE FROM samples WHERE run = 'next' AND seq_len > 128; UPDATE runs SET name = 'old' "
      "WHERE name = 'run'");
  CHECK(query("SELECT run, count(DISTINCT seq_len) FROM samples GROUP BY run") == "next|1\nold|3");
  CHECK(ok("cp latency.db copy.db; latdb --db copy.db sql 'DELETE FROM runs'; sqlite3 copy.db "
           "'SELECT count(*) FROM samples'") == "0\n");
  query("DELETE FROM runs WHERE name = 'old'");
  CHECK(ok("latdb check; sqlite3 latency.db 'SELECT count(*) FROM latdb_block WHERE packed'") ==
        "latency.db: ok\n0\n");
}

TEST_CASE_FIXTURE(Packing, "check finds a damaged block, and repairs it only if it is a cache") {
  ok("latdb check --repair; latdb pack next");
  const auto damage = [&](const char* sql) {
    ok(fmt::format("sqlite3 latency.db '.dbconfig enable_trigger off' \"{}\"", sql));
  };
  const auto check_finds = [&](const char* fault, int status_after_repair) {
    CHECK_CONTAINS(run("latdb check").out, fault);
    run("latdb check --repair");
    CHECK(run("latdb check").status == status_after_repair);
  };
  SUBCASE("a cache with damaged bytes") {
    const std::string report = ok("latdb report run --by gpu");
    damage("UPDATE latdb_block SET data = substr(data, 1, 99) WHERE NOT packed");
    CHECK_CONTAINS(error("latdb report run --by gpu"), "a damaged block of samples; latdb check");
    check_finds("a cached block differs", 0);
    CHECK(ok("latdb report run --by gpu") == report);
  }
  SUBCASE("a cache that no longer matches its rows") {
    damage("UPDATE latdb_sample SET extra = json_object('gpu', 7) WHERE id = 9");
    check_finds("a cached block differs", 0);
    CHECK(parse_tsv(ok("latdb report run --where gpu=7 --format tsv")).at(0).at("n") == "1");
  }
  SUBCASE("a packed block") {
    damage("UPDATE latdb_block SET data = substr(data, 1, 99) WHERE packed");
    check_finds("a packed block is damaged", 1);
    for (const char* command :
         {"latdb export next", "latdb unpack next", "latdb --db new.db merge latency.db"}) {
      CHECK_CONTAINS(error(command), "damaged block");
    }
  }
  SUBCASE("a packed block that is gone") {
    damage("DELETE FROM latdb_block WHERE id = (SELECT max(id) FROM latdb_block WHERE packed)");
    check_finds("packed blocks are missing", 1);
  }
}

TEST_CASE_FIXTURE(Packing, "a pack that is killed at any write leaves the run whole") {
  const std::string exported = ok("cp latency.db before.db; latdb export --all");
  for (const int write : {1, 5, 20, 40}) {
    run(
        fmt::format("cp before.db latency.db; strace -f -o /dev/null -e "
                    "inject=pwrite64:signal=KILL:when={} latdb pack run next",
                    write));
    CHECK(ok("latdb check >/dev/null; latdb export --all") == exported);
  }
}

TEST_CASE_FIXTURE(
    Packing, "beside a packed run, SQLite reads samples in place, or indexes them for a join") {
  const std::string pairs = "SELECT count(*) FROM samples AS a JOIN samples AS b USING (id)";
  const std::string of_rows = query(pairs);
  ok("latdb pack run");
  CHECK(query(pairs) == of_rows);
  CHECK_CONTAINS(query("EXPLAIN QUERY PLAN " + pairs), "SEARCH b USING AUTOMATIC");
  const std::string plan =
      query("EXPLAIN QUERY PLAN SELECT percentile(wall_us, 0.99) FROM samples GROUP BY seq_len");
  for (const char* copy : {"MATERIALIZE", "CO-ROUTINE"})
    CHECK_MESSAGE(plan.find(copy) == std::string::npos, plan);
}

// merge and rm: how runs come into a warehouse from others, and how they leave it.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Two hosts hold the odd and the even numbers up to 1000 in a run of one name.
struct TwoHosts : Sandbox {
  TwoHosts() {
    ok("seq 1 2 999 | latdb --db a.db ingest - --unit us --run v1 --tag host=a --at 2026-01-01;"
       "seq 2 2 1000 | latdb --db b.db ingest - --unit us --run v1 --tag host=b --tag os=linux;"
       "printf 'main;f 30\\nmain;g 10\\n' | latdb --db b.db ingest - --run profiled");
  }
};

// Runs d1 to d5, of the first five days of 2020, and a run of now. The odd days are tagged.
struct Dated : Sandbox {
  Dated() {
    ok("for i in 3 1 2 5 4; do seq $i | latdb ingest - --unit us --run d$i --at 2020-01-0$i "
       "--tag odd=$((i % 2)); done; seq 9 | latdb ingest - --unit us --run now; cp latency.db all");
  }

  std::string left_by(std::string_view options) const {
    ok(fmt::format("cp all latency.db; latdb rm {}", options));
    return query("SELECT group_concat(name, ' ') FROM (SELECT name FROM runs ORDER BY name)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(TwoHosts, "merged runs unite, with exact percentiles, tags and profiles") {
  CHECK_CONTAINS(ok("latdb merge a.db b.db 2>&1"), "keeps its tag host, so 'host=b' is left out");
  CHECK(query("SELECT n, p50_us, p99_us, mean_us FROM latency_report") == "1000|500|990|500.5");
  CHECK(query("SELECT source, count(*), sum(wall_us) FROM samples GROUP BY 1") ==
        "stdin|500|250000\nstdin.2|500|250500");
  CHECK(query("SELECT tags, date(created_at) FROM runs WHERE name = 'v1'") ==
        R"({"host":"a","os":"linux"}|2026-01-01)");
  CHECK(query("SELECT self_pct FROM profile_report WHERE method = 'f'") == "75.0");
  ok("latdb check");
}

TEST_CASE_FIXTURE(TwoHosts, "merging again changes nothing, and inputs are never changed") {
  ok("cksum a.db b.db > sums; latdb merge a.db b.db a.db; cp latency.db once.db");
  CHECK_CONTAINS(ok("latdb merge b.db a.db once.db ./latency.db 2>&1"),
                 "b.db: nothing added; 2 sources already here");
  ok("cmp latency.db once.db; cksum a.db b.db | cmp - sums");
  CHECK(query("SELECT count(*) FROM samples") == "1000");
}

TEST_CASE_FIXTURE(TwoHosts, "merge brings the budgets that do not conflict") {
  ok("latdb --db a.db budget '*' p99=5%; latdb --db b.db budget '*' p99=9%;"
     "latdb --db b.db budget x p50=2%");
  CHECK_CONTAINS(ok("latdb merge a.db b.db 2>&1"), "the p99 budget of '*' stays 5%, not 9%");
  CHECK(query("SELECT pattern, stat, budget FROM budgets ORDER BY 1") == "*|p99|5%\nx|p50|2%");
}

TEST_CASE_FIXTURE(TwoHosts, "one bad input stops the whole merge, and is named") {
  ok("echo text > text.db; cp b.db stale.db; sqlite3 stale.db 'UPDATE latdb_distribution SET "
     "n_samples = 3'");
  CHECK_CONTAINS(error("latdb merge a.db missing.db"), "there is no database at missing.db");
  CHECK_CONTAINS(error("latdb merge a.db text.db"), "text.db is not a latdb database");
  CHECK_CONTAINS(error("latdb merge a.db stale.db"), "cannot merge stale.db");
  CHECK(ok("ls") == "a.db\nb.db\nstale.db\ntext.db\n");
}

TEST_CASE_FIXTURE(TwoHosts, "merge takes more inputs than it may have files open") {
  ok("for i in $(seq 40); do ln -s a.db in$i.db; done; ulimit -n 20; latdb merge in*.db b.db");
  CHECK(query("SELECT count(*) FROM samples") == "1000");
}

TEST_CASE_FIXTURE(TwoHosts, "two databases can be merged into each other at the same time") {
  ok("timeout 60 latdb --db a.db merge b.db & timeout 60 latdb --db b.db merge a.db; wait $!");
  CHECK(ok("for db in a b; do sqlite3 $db.db 'SELECT count(*) FROM samples'; done") ==
        "1000\n1000\n");
}

TEST_CASE("merge copies every column of every sample, in order, after changes by SQL too") {
  const Sandbox box;
  box.ok(R"(latdb --db a.db ingest "$ROOT/examples/run.log" "$DATA/column-log/realistic.log"
      sqlite3 a.db 'DELETE FROM samples WHERE id % 7 = 0; UPDATE samples SET failed = 1 WHERE id = 3'
      latdb merge a.db; latdb check
      for db in a latency; do
        latdb --db $db.db sql --format csv 'SELECT * FROM job_report; SELECT run, source, name,
          seq_len, labels, sample_id, ts, wall_us, kernel_us, mem_read, mem_write, failed, extra
          FROM samples ORDER BY run, name, seq_len, id' > $db.csv
      done; cmp a.csv latency.csv)");
}

TEST_CASE_FIXTURE(Dated, "rm chooses runs by age, by count, by both, and within a tag") {
  CHECK(left_by("--keep 2") == "d5 now");
  CHECK(left_by("--keep 0").empty());
  CHECK(left_by("--older-than 30d") == "now");
  CHECK(left_by("--older-than '2 hours'") == "now");
  CHECK(left_by("--older-than 2020-01-03") == "d3 d4 d5 now");
  CHECK(left_by("--older-than 1w --keep 3") == "d4 d5 now");
  CHECK(left_by("--keep 1 --tag odd=1") == "d2 d4 d5 now");
  CHECK(left_by("d1 odd=0 d1") == "d2 d3 d5 now");
  CHECK(left_by("--keep 1 --dry-run") == "d1 d2 d3 d4 d5 now");
}

TEST_CASE_FIXTURE(Dated, "rm removes nothing when it is not clear what is meant") {
  for (const char* options : {"", "d1 --keep 1", "d1 nonesuch", "--older-than 30", "--keep -1",
                              "--older-than 3m", "--older-than ''", "--tag odd=1"}) {
    error(fmt::format("latdb rm {}", options));
  }
  ok("cmp all latency.db");
}

TEST_CASE("rm gives the space back, from the middle of the file too") {
  const Sandbox box;
  const std::vector<std::string> sizes = split(box.ok(R"(
      seq 100 | latdb ingest - --unit us --run first; stat -c %s latency.db
      seq 100000 | latdb ingest - --unit us --run big
      seq 101 200 | latdb ingest - --unit us --run last; stat -c %s latency.db
      latdb rm big; stat -c %s latency.db; latdb check)"),
                                               '\n');
  CHECK(std::stol(sizes[1]) > std::stol(sizes[0]) + 1'000'000);
  CHECK(std::stol(sizes[2]) < std::stol(sizes[0]) + 100'000);
  CHECK(box.query("SELECT sum(wall_us) FROM samples") == "20100");
}

TEST_CASE_FIXTURE(TwoHosts, "a merge leaves nothing beside a database in WAL mode") {
  ok("mkdir in; mv a.db in; sqlite3 in/a.db 'PRAGMA journal_mode = WAL'; cp in/a.db before;"
     "latdb merge in/a.db; cmp in/a.db before");
  CHECK(ok("ls in") == "a.db\n");
  CHECK(query("SELECT count(*) FROM samples") == "500");
}

TEST_CASE("a database in UTF-16 works as any other") {
  const Sandbox box;
  box.ok(R"(sqlite3 latency.db "PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (x); DROP TABLE t"
            printf 'op,latency_us,who\ncafé,3,zoë\ncafé,5,zoë\n' > été.csv
            latdb ingest été.csv --tag k=é; latdb check; latdb --db plain.db merge latency.db)");
  CHECK(box.query("PRAGMA encoding") == "UTF-16le");
  for (const std::string file : {"latency.db", "plain.db"}) {
    CHECK(box.ok("latdb --db " + file +
                 " report k=é --by name,who --format csv | cut -d, -f 1-4,9") ==
          "run,name,who,n,p99_us\nété,café,zoë,2,5\n");
  }
}

TEST_CASE("rm says that a run is gone if only the file's shortening fails") {
  const Sandbox box;
  box.ok(
      "seq 5 | latdb ingest - --unit us --run kept; seq 50000 | latdb ingest - --unit us --run "
      "old");
  // LeakSanitizer cannot work under a tracer.
  CHECK_CONTAINS(box.ok("ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e trace=ftruncate "
                        "-e inject=ftruncate:error=EIO latdb rm old 2>&1"),
                 "removed run 'old'\nthe space will be reused, but could not be given back");
  box.ok("latdb check");
  CHECK(box.query("SELECT name FROM runs") == "kept");
}

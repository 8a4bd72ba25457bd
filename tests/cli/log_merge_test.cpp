// Two states of one log meet in a merge, or through an export.

#include <doctest/doctest.h>

#include "tests/support/logging.hpp"

using namespace latdb::testing;

namespace {

// `take FILE` brings the run of that database into latency.db.
struct Meeting : Logging {
  Meeting() {
    SUBCASE("by merge") { take_ = "take() { latdb merge $1; }\n"; }
    SUBCASE("by export") { take_ = "take() { latdb export --db $1 | latdb ingest -; }\n"; }
  }
  std::string sh(const std::string& commands) const { return Logging::sh(take_ + commands); }
  std::string refusal(const std::string& commands) const {
    return Logging::refusal(take_ + commands);
  }

 private:
  std::string take_;
};

}  // namespace

TEST_CASE_FIXTURE(Meeting, "a host's later state leaves the central machine's own log alone") {
  sh(R"(lines 0 100 a >a.log; lines 0 50 b >b.log; append --db a.db a.log; take a.db; append b.log
        lines 100 300 a >>a.log; append --db a.db a.log; take a.db)");
  check_once(350);
  CHECK(query("SELECT source, count(*) FROM samples GROUP BY 1") == "a.log|300\nb.log|50");
}

TEST_CASE_FIXTURE(Meeting, "one log counts once, however its reading was cut") {
  sh(R"(lines 0 100 >x.log; append --db a.db x.log; lines 100 2000 >>x.log; append --db a.db x.log
        append --db b.db x.log; latdb ingest --db whole.db --run p x.log; cat x.log | append --db piped.db -
        lines 2000 5000 >>x.log; append --db later.db x.log; latdb ingest --db longer.db --run p x.log
        take whole.db; take a.db; take b.db; take piped.db)");
  check_once(2000);
  sh("take later.db; take a.db; take longer.db; take whole.db; lines 5000 5010 >>x.log; append "
     "x.log");
  check_once(5010);
  CHECK(query("SELECT sources FROM runs") == "1");
}

TEST_CASE_FIXTURE(Meeting, "two copies of a database that each went on are both kept") {
  sh(R"(lines 0 1000 >x.log; append x.log; cp latency.db b.db; cp latency.db c.db; cp x.log start
        lines 1000 3000 >>x.log; append x.log
        (cat start; lines 1000 1500 b) >x.log; append --db b.db x.log
        lines 0 50 c >x.log; append --db c.db x.log; take b.db; take c.db; take b.db)");
  check_once(3550);
}

TEST_CASE_FIXTURE(Meeting, "states that each have a file of their own are united") {
  sh(R"(lines 0 400 >x.log.1; lines 400 800 >x.log; append x.log*; mv x.log x.log.1
        lines 800 900 >>x.log.1; lines 900 1000 >x.log; append --db b.db x.log*; take b.db; append x.log*)");
  check_once(1000);
}

TEST_CASE_FIXTURE(Meeting, "a host that keeps less than the central machine adds what is new") {
  sh(R"(lines 0 1000 >x.log; append --db a.db x.log; take a.db; lines 1000 2000 >>x.log
        append --db a.db x.log; latdb rm --db a.db p --until 1772359280; take a.db)");
  check_once(2000);
  sh("latdb rm p --until 1772359350; lines 2000 2100 >>x.log; append --db a.db x.log; take a.db");
  check_once(600);
}

TEST_CASE_FIXTURE(Logging, "two pieces of a log become one when a state has gone on from both") {
  sh(R"(lines 0 100 >a.log; append --db 1.db a.log; lines 100 150 >>a.log; mv a.log a.log.1
        lines 150 200 >a.log; append --db 2.db a.log; latdb merge 1.db 2.db
        lines 200 220 >>a.log; append --db 2.db a.log*; latdb merge 2.db
        lines 220 230 >>a.log; append a.log*)");
  check_once(230);
  CHECK(query("SELECT source, gaps FROM sources") == "a.log|0");
}

TEST_CASE_FIXTURE(Meeting, "idle hosts with equal lines stay apart") {
  sh(R"(mkdir a b; for host in a b; do idle 0 400 >$host/x.log; append --db $host.db $host/x.log; done
        take a.db; take b.db; take a.db; take b.db)");
  CHECK(query("SELECT sources, samples FROM runs") == "2|800");
}

TEST_CASE_FIXTURE(Meeting, "a piece of a log that another database has whole counts once") {
  sh(R"(lines 0 1000 >x.log; append x.log; lines 900 1200 | append --db b.db -; take b.db)");
  check_once(1200);
  sh("lines 1000 1300 >>x.log; append x.log");
  check_once(1300);
}

TEST_CASE_FIXTURE(Meeting, "states whose records cannot be told apart are refused") {
  sh(R"(lines 0 1000 >x.log; append --db a.db x.log; take a.db; lines 1000 1100 >>x.log
        append --db a.db x.log; latdb sql 'UPDATE samples SET wall_us = 7 WHERE wall_us = 1000')");
  CHECK_CONTAINS(refusal("take a.db"), "its other records cannot be told from those");
  check_once(1000);
}

TEST_CASE_FIXTURE(Logging,
                  "a filtered export adds nothing to its run, and two that overlap unite") {
  sh(R"(lines 0 1000 >x.log; append --db a.db x.log
        latdb export --db a.db --until 1772359260 -o early.csv; latdb export --db a.db --since 1772359240 -o late.csv
        latdb ingest --db a.db early.csv; latdb ingest early.csv late.csv)");
  check_once(1000);
  CHECK(ok("latdb sql --db a.db --format tsv 'SELECT count(*) AS n FROM samples'") == "n\n1000\n");
  sh("lines 1000 1100 >>x.log; append x.log");
  check_once(1100);
}

TEST_CASE_FIXTURE(Logging, "a run that appends grew past a file's limit on series reads back") {
  sh(R"(seq -f 'name=n%.0f latency_ms=1' 1 130000 >x.log; append x.log
        seq -f 'name=n%.0f latency_ms=1' 130001 250010 >>x.log; append x.log
        latdb export | latdb ingest --db copy.db -)");
  CHECK(ok("sqlite3 copy.db 'SELECT series FROM runs'") == "250010\n");
}

TEST_CASE_FIXTURE(Logging, "appended logs are together one execution to the gate") {
  sh(R"(for host in a b c; do lines 0 300 $host >$host.log; done; append ?.log
        latdb ingest --run whole ?.log)");
  CHECK(query("SELECT DISTINCT sources_base, sources_head FROM latency_gate WHERE base = 'p' AND "
              "head = 'whole'") == "1|3");
  CHECK_CONTAINS(sh("latdb diff p p --where 'i<200' --by-stat --format csv"), ",samples,");
}

TEST_CASE_FIXTURE(Meeting, "a trimmed state does not take back its old samples") {
  sh(R"(lines 0 3000 >x.log; append --db a.db x.log; cp a.db b.db; lines 3000 4000 >>x.log
        append --db a.db x.log; lines 4000 5000 >>x.log; append --db b.db x.log
        latdb rm --db b.db p --until 1772359300; take b.db; take a.db)");
  check_once(4000);
}

TEST_CASE_FIXTURE(Meeting, "a log that gathers other logs' lines is held, or else refused") {
  sh(R"(lines 0 500 a >a.log; lines 0 500 b >b.log; append a.log b.log
        sort -s -k1,1 -t, a.log b.log >all.log; append --db all.db all.log; take all.db
        tail -n 100 a.log >end.log; append --db end.db end.log; take end.db)");
  check_once(1000);
  sh("lines 500 600 a >>end.log; append --db end.db end.log");
  CHECK_CONTAINS(refusal("take end.db"), "'end.log' has some records of the source 'a.log'");
  check_once(1000);
}

TEST_CASE_FIXTURE(Meeting, "hosts whose lines are often equal by chance stay apart") {
  // Both have each second's health check, and a tenth of their requests have a twin.
  sh(R"(host() { awk -v seed="$1" 'BEGIN { srand(seed); for (t = 1772359200; t < 1772362200; t++) {
          printf "ts=%d name=health latency_ms=0\n", t
          printf "ts=%d name=get latency_ms=%d\n", t, 1 + rand() * 10 } }'; }
        mkdir 1 2; host 1 >1/a.log; host 2 >2/a.log
        append 1/a.log; append --db 2.db --set host=2 2/a.log; take 2.db; host 3 >>3.log
        sed -i 1d 3.log; append --db 3.db 3.log; take 3.db
        for host in 1 2; do latdb ingest --run whole $host/a.log; done)");
  CHECK(query("SELECT name, samples FROM runs ORDER BY 1") == "p|17999\nwhole|12000");
}

TEST_CASE_FIXTURE(Meeting, "hosts that probe the same things at the same moments stay apart") {
  sh(R"(for host in 1 2 3 4 5 6; do mkdir $host
        awk -v seed=$host 'BEGIN { srand(seed); for (i = 0; i < 90; i++) printf \
          "ts=%d name=p%d latency_ms=%d\n", 1772359200 + int(i / 3), i % 3, 1 + i % 3 * 4 + (rand() < 0.15) }' >$host/a.log
        append --db $host.db $host/a.log; take $host.db; append --db direct.db $host/a.log; done)");
  CHECK(samples() == "540");
  CHECK(ok("sqlite3 direct.db 'SELECT samples FROM runs'") == "540\n");
}

TEST_CASE_FIXTURE(Meeting, "two greps of one log are not taken for two hosts") {
  sh(R"(lines 0 3000 | awk 'NR % 2 == 0' >one.log; lines 0 3000 | awk 'NR % 5 == 3' >other.log
        append one.log; append --db other.db other.log)");
  CHECK_CONTAINS(refusal("take other.db"), "'other.log' has some records of the source 'one.log'");
  check_once(1500);
}

TEST_CASE_FIXTURE(Meeting,
                  "hosts that number their requests alike and differ in times stay apart") {
  sh(R"(for host in 1 2 3; do mkdir $host
        awk -v seed=$host 'BEGIN { srand(seed); for (i = 0; i < 2000; i++) printf \
          "ts=%d name=ping n=%d latency_ms=%d\n", 1772359200 + 5 * i, i, 1 + rand() * 8 }' >$host/a.log
        append --db $host.db $host/a.log; take $host.db; append --db direct.db $host/a.log; done)");
  CHECK(samples() == "6000");
  CHECK(ok("sqlite3 direct.db 'SELECT samples FROM runs'") == "6000\n");
}

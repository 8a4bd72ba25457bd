// Which lines of an input are new, and which of them are whole.

#include <doctest/doctest.h>

#include "tests/support/logging.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(Logging, "each host's log is a source, even where two hold equal lines") {
  sh(R"(mkdir web{1,2,3}; for host in web?; do lines 0 300 >$host/access.log; done
        append web*/access.log; lines 300 310 | tee -a web?/access.log >/dev/null
        mv web2/access.log web2/access.log.1; lines 310 330 >web2/access.log; append web*/access.log)");
  CHECK(query("SELECT source, count(*) FROM samples GROUP BY 1") ==
        "web1/access.log|310\nweb2/access.log|330\nweb3/access.log|310");
}

TEST_CASE_FIXTURE(Logging, "hosts that are appended one by one stay apart, and a copy does not") {
  sh("mkdir a b");
  SUBCASE("idle ones") {
    sh("for host in a b a b; do idle 0 50 >$host/x.log; append $host/x.log; done");
    CHECK(samples() == "100");
  }
  SUBCASE("by --set") {
    sh(R"(lines 0 50 | tee a/x.log >b/x.log
          for host in a b a b; do append --set site=$host $host/x.log; done
          for host in c d c d; do cat a/x.log | append --set site=$host -; done
          for host in e f e f; do latdb ingest --run p --set site=$host <(cat a/x.log); done)");
    check_once(300);
  }
  SUBCASE("a copy that has grown") {
    sh("lines 0 50 >a/x.log; lines 0 80 >b/x.log; append a/x.log; append b/x.log");
    check_once(80);
  }
  SUBCASE("a log whose --set changes") {
    sh("lines 0 50 >x.log; append x.log; lines 50 80 >>x.log; append --set release=2 x.log");
    check_once(80);
  }
}

TEST_CASE_FIXTURE(Logging, "input that cannot grow is read to its very end") {
  sh("cp $DATA/records/no-newline.log.1.gz .; zcat no-newline.log.1.gz >plain");
  std::string command;
  SUBCASE("an archive") { command = "append no-newline.log.1.gz"; }
  SUBCASE("a pipe") { command = "cat plain | append -"; }
  SUBCASE("a followed pipe") { command = "cat plain | latdb ingest --follow --run p -"; }
  SUBCASE("a rotated file") { command = "cp plain a.log.1; append a.log.1"; }
  SUBCASE("a file that was read before it was rotated") {
    sh("cp plain a.log; append a.log; mv a.log a.log.1; : >a.log");
    CHECK(samples() == "9");
    command = "append a.log";
  }
  CHECK(sh(command + "; " + command).find("waits") == std::string::npos);
  check_once(10);
}

TEST_CASE_FIXTURE(Logging, "a rotated file that its writer still has open is not finished") {
  sh(R"(exec 3>a.log; seq -f 'op=a latency_ms=%g' 1 9 >&3; printf 'op=a latency_ms=1' >&3
        mv a.log a.log.1; append a.log.1; echo 0 >&3; append a.log.1)");
  CHECK(query("SELECT count(*), sum(wall_us) FROM samples") == "10|55000");
}

TEST_CASE_FIXTURE(Logging, "a pipe that ended within a line does not double it or lose it") {
  SUBCASE("before its line break") { sh("lines 0 20 | head -c -1 | append -"); }
  SUBCASE("earlier") {
    CHECK_CONTAINS(sh("lines 0 20 | head -c -30 | append -"), "line 20 is cut short");
  }
  sh("lines 0 30 | append -; lines 0 40 | append -");
  check_once(40);
}

TEST_CASE_FIXTURE(Logging, "a record of several lines waits for its end") {
  write("slow.log",
        "# Time: 2026-03-01T10:00:00.000000Z\n# User@Host: app[app] @ localhost []  Id: 8\n"
        "# Query_time: 1.5  Lock_time: 0.0 Rows_sent: 1  Rows_examined: 9\nSET "
        "timestamp=1772359200;\n"
        "SELECT a FROM t;\n# User@Host: app[app] @ localhost []  Id: 8\n"
        "# Query_time: 2.5  Lock_time: 0.0 Rows_sent: 1  Rows_examined: 9\nSET "
        "timestamp=1772359201;\n");
  CHECK_CONTAINS(sh("append slow.log; echo 'SELECT b' >>slow.log; append slow.log"),
                 "line 6 waits");
  CHECK(samples() == "1");
  sh("echo 'FROM u;' >>slow.log; append slow.log");
  CHECK(query("SELECT lower(name) FROM samples ORDER BY wall_us") ==
        "select a from t\nselect b from u");
}

TEST_CASE_FIXTURE(Logging, "a line past the limit does not make its file pass for another") {
  sh(R"(lines 0 100 >a.log; append a.log; (head -c 17000000 /dev/zero | tr '\0' x; echo; lines 100 200) >>a.log
        append --skip-bad a.log; append --skip-bad a.log; lines 200 210 >>a.log; append --skip-bad a.log)");
  check_once(210);
}

TEST_CASE_FIXTURE(Logging, "a file of mostly other lines is read as the rest of its log is") {
  sh("lines 2 50 >a.log");
  SUBCASE("rotated") { sh("cp $DATA/records/stack-trace.log a.log.1; append a.log*"); }
  SUBCASE("under another name") { sh("append $DATA/records/stack-trace.log a.log"); }
  check_once(50);
}

TEST_CASE_FIXTURE(Logging, "a stretch that the run holds is not stored again") {
  SUBCASE("hosts' logs, joined") {
    sh("cat $DATA/records/concat-first.log | append -; cat $DATA/records/concat-second.log | "
       "append -");
    CHECK(query("SELECT wall_us, count(*) FROM samples GROUP BY 1") == "10000|9\n500000|6");
  }
  SUBCASE("long ones, joined") {
    sh("for end in 1000 1100 1101; do (lines 0 $end a; lines 0 $end b; lines 0 900 c) | append -; "
       "done");
    check_once(3102);
  }
  SUBCASE("from the middle") {
    sh(R"(lines 0 5000 >a.log; append a.log; lines 1000 2000 | append -; lines 3000 3002 | append -
          lines 4001 4002 | append -; lines 2000 2500 >cut.log; append cut.log
          (lines 0 20 b; lines 700 800; lines 20 30 b) | append -)");
    check_once(5030);
  }
  SUBCASE("that came before the file had it") {
    sh("lines 0 100 >a.log; append a.log; lines 150 155 | append -; lines 100 200 >>a.log; append "
       "a.log");
    check_once(200);
  }
  SUBCASE("without dates") {
    sh(R"(seq -f 'op=a latency_us=%g' 1 5000 >a.log; append a.log; sed -n 1000,2000p a.log | append -)");
    CHECK(samples() == "5000");
  }
  SUBCASE("without --append") {
    sh(R"(lines 0 1000 >a.log; lines 900 1200 >b.log; lines 100 300 >c.log
          for file in ?.log; do latdb ingest --run p $file; done)");
    check_once(1200);
  }
}

TEST_CASE_FIXTURE(Logging, "equal lines that are really new all count") {
  SUBCASE("in pipes") {
    sh("for i in 1 2 3; do echo op=a latency_ms=5 | append -; done");
    CHECK(samples() == "3");
  }
  SUBCASE("in rotated files") {
    sh(R"(same() { yes 'op=a latency_ms=5' | head -n $1 || true; }
          same 100 >a.log; append a.log; mv a.log a.log.1; same 150 >a.log; append a.log
          mv a.log.1 a.log.2; same 10 >>a.log; mv a.log a.log.1; same 40 >a.log; append a.log*; append a.log*
          same 7 >a.log; append a.log)");
    CHECK(samples() == "307");
  }
  SUBCASE("on both sides of a rotation") {
    sh("lines 0 100 >a.log; append a.log; mv a.log a.log.1; lines 99 200 >a.log; append a.log");
    CHECK(samples() == "201");
  }
  SUBCASE("on busy hosts whose lines say little") {
    sh(R"(for host in 1 2; do awk -v seed=$host 'BEGIN { srand(seed); for (i = 0; i < 20000; i++)
            printf "ts=%d op=get latency_ms=%d\n", 1772359200 + i / 500, 1 + rand() * rand() * 40 }' >$host.log
          append $host.log; latdb ingest --run whole $host.log; cat $host.log | latdb ingest --append --run piped -; done)");
    CHECK(query("SELECT DISTINCT samples FROM runs") == "40000");
  }
}

TEST_CASE_FIXTURE(Logging,
                  "a file that begins with a source adds only the rest, without --append") {
  sh("lines 0 100 >a.log");
  SUBCASE("ingested") { sh("latdb ingest --run p a.log"); }
  SUBCASE("within a line") { sh("truncate -s -20 a.log; latdb ingest --run p a.log"); }
  SUBCASE("appended") { sh("append a.log"); }
  SUBCASE("without its size, as format 1 has it") {
    sh("latdb ingest --run p a.log; sqlite3 latency.db 'UPDATE latdb_source SET size = NULL'");
  }
  CHECK_CONTAINS(sh("lines 0 150 >a.log; latdb ingest --run p a.log"), "only the rest was added");
  check_once(150);
  sh("lines 0 30000 | latdb ingest --run p -; lines 0 120 >old.log; latdb ingest --run p old.log");
  check_once(30000);
  CHECK(query("SELECT source FROM sources") == "a.log");
}

TEST_CASE_FIXTURE(Logging,
                  "without --run a log that grew stays one run, and other results do not") {
  sh(R"(lines 0 100 >a.log; latdb ingest a.log; lines 100 150 >>a.log; latdb ingest a.log
        seq 9 >b.txt; latdb ingest --unit ms b.txt; seq 12 >b.txt; latdb ingest --unit ms b.txt)");
  CHECK(query("SELECT name, samples FROM runs ORDER BY 1") == "a|150\nb|9\nb.2|12");
}

TEST_CASE_FIXTURE(Logging, "a tool's output that was written on to is one execution") {
  sh(R"(seq -f 'BenchmarkGet-4 100 %g ns/op' 11 15 >go.txt; latdb ingest --run p go.txt
        seq -f 'BenchmarkGet-4 100 %g ns/op' 16 20 >>go.txt; latdb ingest --run p go.txt
        echo 5 >one.txt; printf '5\n6\n' >two.txt; latdb ingest --run q --unit ms one.txt two.txt)");
  CHECK(query("SELECT sources, samples FROM runs ORDER BY name") == "1|10\n2|3");
}

TEST_CASE("records that the run holds are left out from among others") {
  for (const char* const reader : {"append", "latdb ingest --run p"}) {
    CAPTURE(reader);
    const Logging logs;
    logs.sh(fmt::format(R"(lines 0 500 a >a.log; lines 0 500 b >b.log; lines 0 500 c >c.log
      {0} b.log c.log; sort -s -k1,1 -t, a.log b.log c.log >all.log; {0} all.log
      awk 'NR % 7 < 2' b.log >some.log; {0} some.log)",
                        reader));
    logs.check_once(1500);
  }
}

TEST_CASE_FIXTURE(Logging, "a line that turns out to have been cut short is told of") {
  sh("seq -f 'latency_ms=%g' 150 163 >a.log; head -c -3 a.log | append -");
  CHECK_CONTAINS(sh("append - <a.log"), "line 14 was stored from input that ended within it");
  CHECK(samples() == "14");
}

TEST_CASE_FIXTURE(Logging, "a file that begins with one source may also hold another") {
  sh(R"(lines 0 300 >full; head -n 100 full >head; tail -n 100 full >tail
        latdb ingest --run p tail; latdb ingest --run p head)");
  CHECK_CONTAINS(sh("latdb ingest --run p full"), "full: 100 samples");
  check_once(300);
}

TEST_CASE("the lines that two greps of one log both have count once") {
  for (const char* const reader : {"append", "latdb ingest --run p"}) {
    CAPTURE(reader);
    const Logging logs;
    // Of 3,000 lines, the one has every second and the other every fifth, and 300 are in both.
    logs.sh(fmt::format(
        R"(lines 0 3000 | awk 'NR % 2 == 0' >one.log; lines 0 3000 | awk 'NR % 5 == 3' >other.log
      {0} one.log; {0} other.log)",
        reader));
    logs.check_once(1800);
  }
}

TEST_CASE_FIXTURE(Logging, "a central log that goes on gathering a host's lines doubles none") {
  sh(R"(grow() { lines $1 $2 a >>a.log; sort -s -k1,1 -t, <(lines $1 $2 a) <(lines $1 $2 b) >>all.log; }
        grow 0 100; append a.log; append all.log
        grow 100 200; append a.log; append all.log
        grow 200 202; append all.log; append a.log
        grow 202 203; append a.log all.log)");
  check_once(406);
}

TEST_CASE_FIXTURE(Logging,
                  "a pipe that repeats a growing log does not store a number that is cut") {
  sh("seq -f 'latency_ms=%g' 150 163 >a.log; head -n 9 a.log | append -");
  CHECK_CONTAINS(sh("head -c -2 a.log | append -"), "line 14 waits");
  sh("append - <a.log");
  CHECK(query("SELECT count(*), min(wall_us), max(wall_us) FROM samples") == "14|150000|163000");
}

TEST_CASE_FIXTURE(Logging, "a producer that never ends its last line has that stored each time") {
  sh("for last in 155 160 163; do seq -f 'latency_ms=%g' 150 $last | head -c -1 | append -; done");
  CHECK(query("SELECT count(*), max(wall_us) FROM samples") == "14|163000");
}

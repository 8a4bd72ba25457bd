#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// `requests A B` writes nginx's lines for the requests A to B, one a second from 2026-03-01. Each
// takes as many milliseconds as its number.
struct Growing : Sandbox {
  static std::string with_requests(std::string_view commands) {
    return R"sh(requests() { awk -v a="$1" -v b="$2" 'BEGIN { for (i = a; i <= b; i++) printf \
        "10.0.0.1 - - [01/Mar/2026:%02d:%02d:%02d +0000] \"GET /%s HTTP/1.1\" 200 9 \"-\" \"c\" rt=%.3f\n",
        i / 3600, i / 60 % 60, i % 60, i % 3 ? "a" : "b", i / 1000 }'; }
      append() { latdb ingest --append --run prod "$@"; }
      )sh" +
           std::string(commands);
  }
  std::string sh(std::string_view commands) const {
    return ok("exec 2>&1\n" + with_requests(commands));
  }

  void check_holds(int first, int last) const {
    CHECK(query("SELECT count(*), count(DISTINCT wall_us), min(wall_us) / 1000, max(wall_us) / "
                "1000 FROM samples") ==
          fmt::format("{0}|{0}|{1}|{2}", last - first + 1, first, last));
    CHECK(ok("latdb check") == "latency.db: ok\n");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Growing, "each record is stored once, whatever rotation does to its file") {
  sh(R"(requests 1 400 >access.log; append access.log*; append access.log*
        requests 401 500 >>access.log; mv access.log access.log.1; requests 501 510 >access.log
        append access.log*
        requests 511 520 >>access.log; gzip access.log.1; mv access.log.1.gz access.log.2.gz
        cp access.log access.log.1; : >access.log; append access.log*
        requests 521 1200 >>access.log; zstd -q --rm access.log.1; append access.log*
        requests 1201 1205 >new; mv new access.log)");
  CHECK(sh("append access.log*") ==
        "warning: lines of access.log may be missing: the file that was last read there has been "
        "truncated, replaced or removed, and no rotated file has its end. If you have one, append "
        "it\n"
        "access.log.2.gz: nothing new\naccess.log.1.zst: nothing new\n"
        "access.log: 5 samples in 2 series -> run 'prod'\n"
        "  format nginx, field rt in s; 0 failed, 0 lines skipped\n");
  check_holds(1, 1205);
  CHECK(query("SELECT sources FROM runs") == "1");
  CHECK(query("SELECT n, p50_us FROM latency_summary WHERE name = '/b'") == "401|603000");
}

TEST_CASE_FIXTURE(Growing, "a half-written line waits for its end") {
  CHECK_CONTAINS(sh("requests 1 3 | head -c -2 >access.log; append access.log"),
                 "note: line 3 waits for its record to end");
  check_holds(1, 2);
  sh("echo 3 >>access.log; append access.log");
  check_holds(1, 3);
}

TEST_CASE_FIXTURE(Growing, "only what is new in a plain file is read") {
  sh("requests 1 60000 >access.log; append access.log; requests 60001 60010 >>access.log");
  const std::string bytes =
      ok("ASAN_OPTIONS=detect_leaks=0 strace -f -o trace -P access.log -e trace=read,pread64 latdb "
         "ingest --append --run prod "
         "access.log; awk '{ sum += $NF } END { print sum }' trace");
  CHECK(std::stol(bytes) > 0);
  CHECK(std::stol(bytes) < std::ssize(read("access.log")) / 5);
  CHECK(query("SELECT samples FROM runs") == "60010");
}

TEST_CASE_FIXTURE(Growing, "a writer that keeps its place after a truncation leaves a hole") {
  sh(R"(exec 3>access.log; requests 1 300 >&3; append access.log
        truncate -s 0 access.log; requests 301 310 >&3; append access.log
        requests 311 320 >&3; gzip access.log; append access.log.gz)");
  check_holds(1, 320);
}

TEST_CASE_FIXTURE(Growing,
                  "a file that has lost its start or its last lines goes on where it should") {
  sh("requests 1 900 >access.log; append access.log");
  SUBCASE("trimmed") {
    CHECK_CONTAINS(sh("requests 881 950 >access.log; append access.log"),
                   "left out 20 samples that the run holds");
    check_holds(1, 950);
  }
  SUBCASE("partly through a pipe") {
    sh(R"(requests 901 920 >>access.log; tail -n 30 access.log | append -
          requests 921 930 >>access.log; append access.log; mv access.log access.log.1
          requests 931 940 >access.log; append access.log
          requests 941 950 >>access.log; cat access.log.1 access.log | append -; append access.log*)");
    check_holds(1, 950);
  }
  SUBCASE("after a power cut") {
    sh("(requests 1 890; requests 901 950) >access.log; append access.log; append access.log");
    check_holds(1, 950);
  }
  SUBCASE("an older copy") {
    CHECK_CONTAINS(sh("requests 1 500 >copy; append copy"), "the run holds a longer file");
    check_holds(1, 900);
  }
  SUBCASE("edited") {
    CHECK_CONTAINS(error(with_requests(
                       "sed -i 400d access.log; requests 901 950 >>access.log; append access.log")),
                   "access.log: this begins as a file that the run holds, but lines");
    check_holds(1, 900);
  }
}

TEST_CASE_FIXTURE(Growing, "equal lines on both sides of a rotation are different requests") {
  sh(R"(requests 1 9 >access.log; for i in 1 2 3 4; do requests 10 12; done >same
        cat same >>access.log; append access.log; mv access.log access.log.1; cp same access.log
        append access.log*)");
  CHECK(query("SELECT count(*) FROM samples") == "33");
}

TEST_CASE_FIXTURE(Growing, "a flood of other lines does not change how a file is read") {
  sh(R"(requests 1 1 >access.log; echo latency_ms=2 >app.log; append access.log; append app.log
        seq -f 'retry n=%g' 300 | tee -a access.log >>app.log; append access.log app.log
        requests 3 3 >>access.log; append access.log)");
  check_holds(1, 3);
  CHECK(query("SELECT format FROM sources ORDER BY 1") == "key-value\nnginx");
}

TEST_CASE_FIXTURE(Growing,
                  "a table that rotation has left without its header is read by the one before") {
  sh("printf 'op,latency_ms\\na,1\\n' >app.csv; append app.csv; cp app.csv app.csv.1; printf "
     "'a,2\\na,3\\n' >app.csv");
  sh("append app.csv*; echo a,4 >>app.csv; append app.csv");
  check_holds(1, 4);
  CHECK(query("SELECT sources FROM runs") == "1");
}

TEST_CASE_FIXTURE(Growing, "a long banner does not make one file pass for another") {
  sh(R"(seq -f 'setting number %g is on' 300 >banner
        (cat banner; seq -f 'op=a latency_ms=%g' 1 400) >app.log; append app.log
        (cat banner; seq -f 'op=a latency_ms=%g' 401 402) >app.log; append app.log)");
  check_holds(1, 402);
}

TEST_CASE_FIXTURE(Growing, "--append goes on from a file that was ingested without it") {
  sh("requests 1 150 >all");
  SUBCASE("whole lines") { sh("requests 1 100 >access.log"); }
  SUBCASE("a last line that was skipped") { sh("requests 1 100 | head -c -20 >access.log"); }
  SUBCASE("a last line that was stored") { sh("requests 1 100 | head -c -1 >access.log"); }
  sh("latdb ingest --run prod access.log; cp all access.log; append access.log; append access.log");
  check_holds(1, 150);
  CHECK(query("SELECT sources FROM runs") == "1");
}

TEST_CASE_FIXTURE(Growing, "a bad record is named by its line in the file, and nothing is lost") {
  sh("(echo latency_ms,op; seq -f %g,a 1 3000) >app.csv; append app.csv; printf "
     "'3001,a\\nx1,a\\n3002,a\\n' >>app.csv");
  CHECK_CONTAINS(error(with_requests("append app.csv")), "app.csv:3003: ");
  check_holds(1, 3000);
  CHECK_CONTAINS(sh("append --skip-bad app.csv"), "first bad record: line 3003");
  check_holds(1, 3002);
}

TEST_CASE_FIXTURE(Growing, "what cannot be appended is refused, and a file without records waits") {
  const auto refusal = [this](const char* commands) { return error(with_requests(commands)); };
  CHECK_CONTAINS(refusal("append $ROOT/examples/run.folded"), "the collapsed format is read whole");
  CHECK_CONTAINS(refusal("requests 1 9 | iconv -t UTF-16 >wide.log; append wide.log"), "UTF-16");
  CHECK_CONTAINS(refusal("append --warmup 1 wide.log"), "--warmup does not go with --append");
  CHECK_CONTAINS(refusal("append missing.log"), "cannot open missing.log");
  sh("append - </dev/null; test ! -e latency.db");
  sh("echo op,latency_ms >app.csv; : >empty.csv; append app.csv empty.csv");
  CHECK(query("SELECT name, sources FROM runs") == "prod|0");
  sh("echo a,1 >>app.csv; printf 'some other\\nwords\\n' >notes.txt; append app.csv notes.txt");
  check_holds(1, 1);
  CHECK_CONTAINS(refusal("append latency.db"), "is the database itself");
}

TEST_CASE_FIXTURE(Growing,
                  "the run is named after the log, and a merged one goes on from the same place") {
  sh(R"(requests 1 9 | gzip >access.log.2.gz; requests 10 20 >access.log
        latdb --db host.db ingest --append access.log.2.gz access.log; latdb merge host.db
        requests 21 30 >>access.log; latdb ingest --append access.log*)");
  check_holds(1, 30);
  CHECK(query("SELECT run, source FROM sources") == "access|access.log");
  CHECK_CONTAINS(sh("latdb merge host.db"), "nothing added");
  sh("requests 31 40 >>access.log; latdb --db host.db ingest --append access.log; latdb merge "
     "host.db");
  check_holds(1, 40);
  CHECK(query("SELECT run, source FROM sources") == "access|access.log");
}

TEST_CASE_FIXTURE(Growing, "an append after an edit by SQL, or after its source was deleted") {
  sh(R"(requests 1 400 >access.log; append access.log; sqlite3 latency.db 'DELETE FROM samples WHERE wall_us <= 10000'
        requests 401 410 >>access.log; append access.log)");
  check_holds(11, 410);
  sh("sqlite3 latency.db 'DELETE FROM sources'; append access.log");
  check_holds(1, 410);
}

TEST_CASE_FIXTURE(Growing, "old samples are packed by their ts, and every answer stays the same") {
  sh("requests 1 2000 >access.log; append access.log");
  const std::string answers =
      "latdb export; latdb report --every 5m --format csv; latdb html -o - | cksum";
  const std::string before = ok(answers);
  CHECK(sh("latdb pack prod --until 2026-03-01T00:20Z") == "packed 1,199 samples of run 'prod'\n");
  CHECK(query("SELECT packed, (SELECT min(wall_us) FROM latdb_sample) FROM runs") ==
        "1199|1200000");
  CHECK(ok(answers) == before);
  sh("requests 2001 2100 >>access.log; append access.log");
  check_holds(1, 2100);
  SUBCASE("the rows can all be deleted") {
    sh("latdb sql 'DELETE FROM samples WHERE wall_us >= 1200000'");
    check_holds(1, 1199);
  }
  SUBCASE("an append can pack the rest") {
    sh("requests 2101 2110 >>access.log; append --pack access.log");
    CHECK(query("SELECT packed FROM runs") == "2110");
    sh("latdb unpack prod");
    check_holds(1, 2110);
  }
}

TEST_CASE_FIXTURE(Growing, "old samples are removed by their ts, and no append brings them back") {
  sh("requests 1 2000 >access.log; append access.log");
  SUBCASE("from rows") {}
  SUBCASE("from packed blocks") { sh("latdb pack prod"); }
  SUBCASE("from both") { sh("latdb pack prod --until 25m"); }
  CHECK(sh("latdb rm prod --until 10m --dry-run") ==
        "would remove 1,399 samples of run 'prod' from before 2026-03-01T00:23:20.000Z\n");
  CHECK_CONTAINS(sh("latdb rm prod --until 10m; append access.log"), "removed 1,399 samples");
  check_holds(1400, 2000);
  CHECK(query("SELECT n, min_us FROM latency_summary WHERE name = '/b'") == "200|1401000");
  sh("latdb rm prod --until 2027-01-01; requests 2001 2002 >>access.log; append access.log");
  check_holds(2001, 2002);
}

TEST_CASE_FIXTURE(Growing,
                  "removal spares samples without a ts, and does not count back from the future") {
  sh("printf 'ts,latency_ms\\n2026-03-01,1\\n,2\\n2126-03-01,3\\n' >odd.csv; latdb ingest odd.csv");
  CHECK_CONTAINS(error("latdb rm odd --until 30d"), "is from the future");
  sh("latdb rm odd --until 2026-04-01");
  check_holds(2, 3);
}

TEST_CASE_FIXTURE(Sandbox, "a quoted cell of many lines waits for its end, wherever it is cut") {
  write("q.csv", "op,latency_us,msg\nget,2,a\nget,3,b\nget,5,\"x\nget,1,fake\n");
  CHECK_CONTAINS(ok("latdb ingest --append --skip-bad q.csv 2>&1"), "line 4 waits");
  ok(R"((echo 'y"'; seq -f get,10,%.0f 45000; echo 'get,7,"'; seq -f get,1,%.0f 9000; echo '"') >>q.csv
        latdb ingest --append q.csv)");
  CHECK(query("SELECT count(*), sum(wall_us) FROM samples") == "45004|450017");
  CHECK_CONTAINS(
      error(
          R"((echo 'get,1,"stray'; seq -f get,1,%.0f 1500) >>q.csv; latdb ingest --append q.csv)"),
      "q.csv:54009: a quote opens here and is still open after 1,501 lines");
}

TEST_CASE_FIXTURE(Sandbox, "a run takes more new logs than the process may have open files") {
  ok(R"(for host in $(seq 120); do mkdir web$host; echo op=get latency_us=$host >web$host/app.log; done
        latdb ingest --append --run prod web1/app.log
        ulimit -n 64; latdb ingest --append --run prod web*/app.log)");
  CHECK(query("SELECT count(*), sum(wall_us) FROM samples") == "120|7260");
}

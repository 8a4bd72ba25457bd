// Finding a log's earlier files, when only its live path is named.

#include <doctest/doctest.h>

#include <array>

#include "tests/support/logging.hpp"

using namespace latdb::testing;

namespace {

// `follow N` follows logs/app.log until the database has N samples, and `start` and `stop N` do
// that in two steps. The limit on waiting only ends a test that hangs.
struct Rotating : Logging {
  Rotating() { ok("mkdir logs logs/old archive"); }

  std::string sh(const std::string& commands) const {
    return Logging::sh(R"sh(PATH=$PATH:/usr/sbin; trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT
      export LATDB_DB=$PWD/latency.db; cd logs
      start() { latdb ingest --follow --run p app.log & follower=$!; }
      stored() { for _ in $(seq 600); do
        n=$(sqlite3 -readonly -cmd '.timeout 60000' "$LATDB_DB" 'SELECT samples FROM runs' 2>/dev/null || true)
        if ((${n:-0} >= $1)); then return; fi; sleep 0.05; done; }
      stop() { stored $1; kill $follower; wait $follower || true; }
      follow() { start; stop $1; }
      )sh" + commands);
  }

  void check_whole(const std::string& told, int count) const {
    CHECK_MESSAGE(told.find("warning") == std::string::npos, told);
    check_once(count);
    CHECK(query("SELECT source, gaps FROM sources") == "app.log|0");
  }
};

}  // namespace

TEST_CASE("two rotations while nothing reads the log") {
  for (const auto& [older, newer, then] : std::initializer_list<std::array<const char*, 3>>{
           {"app.log.2", "app.log.1", "true"},
           {"app.2.log", "app.1.log", "true"},
           {"app-1.log", "app-2.log", "true"},
           {"app-2026-03-01T10-00-00.000.log", "app-2026-03-01T11-00-00.000.log", "gzip app-*"},
           {"app.2026-03-01.0.log", "app.2026-03-01.1.log", "true"},
           {"app.log.20260301-100000", "app.log.20260301-110000", "gzip app.log.*-10*"},
           {"old/app.log.2", "old/app.log.1", "true"},
           {"../archive/app.log.2", "../archive/app.log.1", "zstd -q --rm ../archive/*"},
           {"app.log.2", "app.log.1", "xz app.log.?"},
           {"app.log.2", "app.log.1", "bzip2 app.log.?"}}) {
    for (const char* const reader : {"follow", "append app.log; :"}) {
      const std::string way = fmt::format("{} {} {}", older, then, reader);
      CAPTURE(way);
      const Rotating logs;
      logs.check_whole(
          logs.sh(fmt::format(R"(lines 0 50 b >app-other.log; lines 0 100 >app.log; append app.log
            lines 100 200 >>app.log; mv app.log {}; lines 200 300 >app.log; mv app.log {}
            lines 300 400 >app.log; {}; {} 400)",
                              older, newer, then, reader)),
          400);
    }
  }
}

TEST_CASE_FIXTURE(Rotating, "a link that is repointed") {
  std::string target;
  SUBCASE("within its folder") { target = "to() { echo app-$1.log; }"; }
  SUBCASE("to a folder for each day") {
    target = "to() { mkdir -p ../2026-03-0$1; echo ../2026-03-0$1/web.log; }";
  }
  check_whole(sh(target + R"(
    begin() { ln -sfn $(to $1) app.log; }
    begin 1; lines 0 100 >app.log; follow 100; lines 100 200 >>app.log
    begin 2; lines 200 300 >app.log; begin 3; lines 300 400 >app.log; start; stored 400
    lines 400 450 >>app.log; begin 4; lines 450 500 >app.log; begin 5; lines 500 600 >app.log; stop 600)"),
              600);
}

TEST_CASE_FIXTURE(Rotating, "real logrotate, faster than the follower looks") {
  std::string rules;
  SUBCASE("olddir") { rules = "olddir old"; }
  SUBCASE("xz") { rules = R"(compress\ncompresscmd /usr/bin/xz\ncompressext .xz)"; }
  SUBCASE("both, by copying") {
    rules =
        R"(olddir ../archive\ncopytruncate\ncompress\ncompresscmd /usr/bin/xz\ncompressext .xz)";
  }
  check_whole(sh("rules='" + rules + R"sh('; umask 022; chmod 755 .. . old ../archive
    printf "\"$PWD/app.log\" {\nrotate 99\n$rules\n}\n" >../rotate.conf
    lines 0 100 >app.log; start; stored 100
    for round in $(seq 10); do
      lines $((round * 100)) $((round * 100 + 100)) >>app.log; sleep 0.3; logrotate -f -s ../state ../rotate.conf
      if ((round == 5)); then kill -9 $follower; wait $follower 2>/dev/null || true; fi
      if ((round == 7)); then start; fi
    done; stop 1100)sh"),
              1100);
}

TEST_CASE_FIXTURE(Rotating, "where the end of a file cannot be found, latdb says so until it is") {
  sh("lines 0 100 >app.log; append app.log; lines 100 200 >>app.log; gzip <app.log >../kept; lines "
     "200 300 >app.log");
  std::string told;
  SUBCASE("appending") { told = sh("append app.log"); }
  SUBCASE("following") { told = sh("follow 200"); }
  CHECK_CONTAINS(told, "warning: lines of app.log may be missing");
  CHECK(query("SELECT gaps FROM sources") == "1");
  CHECK(ok("latdb merge --db all.db latency.db; sqlite3 all.db 'SELECT gaps FROM sources'") ==
        "1\n");
  check_whole(sh("append app.log; append ../kept"), 300);
}

TEST_CASE_FIXTURE(Rotating, "a log that is trimmed to its last lines has no gap") {
  check_whole(sh(R"(lines 0 100 >app.log; append app.log; lines 100 120 >>app.log
    tail -n 50 app.log >../rest; mv ../rest app.log; append app.log)"),
              120);
}

TEST_CASE_FIXTURE(Rotating, "a database goes on from where the export that made it ended") {
  sh(R"(lines 0 100 >app.log; append --db ../first.db app.log
    latdb --db ../first.db export | latdb ingest -
    lines 100 120 >>app.log; mv app.log old/app.log.1; lines 120 150 >app.log; append app.log)");
  check_once(150);
}

TEST_CASE_FIXTURE(Rotating,
                  "other logs beside it, and its files from before it was read, stay out") {
  check_whole(
      sh(R"(lines 0 50 >app.log.1; touch -d yesterday app.log.1; lines 50 100 >app.log; append app.log
    mkdir web2; lines 0 70 b >web2/app.log; lines 70 90 b >web2/app.log.1; lines 0 30 c >app-2.log
    mv app.log.1 app.log.2; mv app.log old/app.log.1; lines 100 110 >app.log; append app.log)"),
      60);
}

TEST_CASE_FIXTURE(Logging, "a private log makes a private database") {
  sh("umask 022; lines 0 9 >a.log; chmod 600 a.log; append a.log; append --db piped.db - <a.log");
  CHECK(ok("stat -c %a latency.db piped.db") == "600\n600\n");
}

TEST_CASE("a log that was empty when it was last read") {
  for (const char* const place : {"app.log", "old/app.log", "../archive/app.log"}) {
    for (const char* const reader : {"follow", "append app.log; :"}) {
      const std::string way = fmt::format("{} {}", place, reader);
      CAPTURE(way);
      const Rotating logs;
      logs.check_whole(logs.sh(fmt::format(R"(lines 0 100 >app.log; append app.log
        mv app.log {0}.2; : >app.log; append app.log
        lines 100 200 >app.log; mv app.log {0}.1; xz {0}.1; lines 200 210 >app.log; {1} 210)",
                                           place, reader)),
                       210);
    }
  }
}

TEST_CASE("a log that was empty at its first append") {
  for (const char* const place : {"app.log.1", "old/app.log.1"}) {
    const Rotating logs;
    logs.check_whole(logs.sh(fmt::format(R"(lines 0 9 b >app.log.2; touch -d yesterday app.log.2
      : >app.log; append app.log; sleep 0.02
      lines 0 50 >app.log; mv app.log {}; lines 50 60 >app.log; append app.log)",
                                         place)),
                     60);
  }
}

TEST_CASE_FIXTURE(Rotating,
                  "an empty log has a gap only once it is rotated with no known file left") {
  check_whole(sh(R"(lines 0 100 >app.log; append app.log; mv app.log app.log.1; : >app.log
    append app.log; rm app.log.1; append app.log)"),
              100);
  CHECK_CONTAINS(sh("lines 200 300 >app.log.1; lines 300 310 >app.log; append app.log"),
                 "lines of app.log may be missing");
  check_once(210);
  CHECK(query("SELECT gaps FROM sources") == "1");
}

TEST_CASE_FIXTURE(Rotating, "a file that is still being compressed is read from the plain one") {
  check_whole(
      sh(R"(lines 0 100 >app.log; append app.log; lines 100 5000 >>app.log; mv app.log app.log.1
    gzip -k app.log.1; truncate -s 9000 app.log.1.gz; lines 5000 5010 >app.log
    append app.log; append app.log*)"),
      5010);
}

TEST_CASE_FIXTURE(Rotating, "a short rotated file with an odd name is known when it is named") {
  check_whole(sh(R"(lines 0 100 >app.log; append app.log; mv app.log app.log.2.old
    lines 100 102 >app.log.1.old; lines 102 110 >app.log; append app.log; append app.log*)"),
              110);
}

TEST_CASE_FIXTURE(Logging, "logs that are named for their ports stay apart") {
  sh("lines 0 10 a >a.log.8080; lines 0 20 b >a.log.8081.1; lines 20 30 b >a.log.8081; append "
     "a.log.*");
  CHECK(query("SELECT source, count(*) FROM samples GROUP BY 1") == "a.log.8080|10\na.log.8081|30");
}

TEST_CASE_FIXTURE(Rotating, "a follower that waits for a private log makes a private database") {
  sh(R"(umask 022; start 2>../told; until [ -s ../told ]; do sleep 0.01; done; sleep 0.1
    (umask 077; lines 0 9 >app.log); stop 9)");
  CHECK(ok("stat -c %a latency.db") == "600\n");
}

TEST_CASE_FIXTURE(Rotating, "a link to a file that was empty at its first append") {
  check_whole(sh(R"(: >../archive/0.log; ln -s ../archive/0.log app.log; append app.log; sleep 0.02
    lines 0 50 >../archive/0.log.20260301-100000; lines 50 60 >app.log; append app.log)"),
              60);
}

TEST_CASE("a log does not take the rotated files of one with another number") {
  for (const char* const folder : {".", "old", "../archive"}) {
    CAPTURE(folder);
    const Rotating logs;
    logs.sh(fmt::format(R"(for round in 0 1 2; do
        for n in 1 2; do lines ${{round}}0 ${{round}}5 $n >>web$n.log; done; append web1.log
        for n in 1 2; do mv web$n.log {}/web$n.log.$((3 - round)); : >web$n.log; done; append web1.log
      done)",
                        folder));
    logs.check_once(15);
  }
}

TEST_CASE_FIXTURE(Logging, "hosts in folders that are named for their addresses stay apart") {
  sh(R"(mkdir 10.0.0.{1,2}; for host in 10.*; do lines 0 10 $host >$host/a.log; done; append */a.log
    for host in 10.*; do mv $host/a.log $host/a.log.2; lines 10 20 $host >$host/a.log.1
      lines 20 30 $host >$host/a.log; done; append */a.log)");
  CHECK(query("SELECT source, count(*) FROM samples GROUP BY 1") ==
        "10.0.0.1/a.log|30\n10.0.0.2/a.log|30");
}

TEST_CASE_FIXTURE(Rotating, "a log that has no live file until its next line") {
  check_whole(
      sh(R"(lines 0 10 >app.log; append app.log; lines 10 20 >>app.log; mv app.log old/app.log.1
    append app.log; rm old/*; lines 20 30 >app.log; append app.log)"),
      30);
  CHECK_CONTAINS(refusal("append logs/app.log logs/ap.log"), "cannot open logs/ap.log");
}

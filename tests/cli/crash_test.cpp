// Nothing is lost: kills, signals, limits, and processes that share a database.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// A database with the run "old" and its copy before.db, and shell functions for these tests.
// endless.gz takes minutes to ingest, so a test that interrupts it never comes too late.
struct Crashing : Sandbox {
  Crashing() {
    ok("seq 100 > old.txt; latdb ingest old.txt --unit us; cp latency.db ../before.db");
  }

  std::string script(std::string_view commands) const {
    return ok(fmt::format(R"sh(
      trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT
      await() {{ for _ in $(seq 3000); do eval "$1" && return; sleep 0.01; done; return 1; }}
      start_endless() {{
        seq 100000 | gzip -1 > ../part.gz
        for _ in $(seq 100); do echo ../part.gz; done | xargs cat > ../endless.gz
        env --default-signal latdb ingest --unit us --db "$1" --run new ../endless.gz \
          $(yes ../endless.gz | head -n 200) 2>../message &
        writer=$!
        await "[ -e $1 ] && [ \$(stat -c %s $1) -gt 2000000 ]"
      }}
      status_of() {{ wait "$1" && echo 0 || echo $?; }}
      unprivileged() {{
        if [ "$(id -u)" = 0 ]; then setpriv --bounding-set=-dac_override "$@"; else "$@"; fi
      }}
      {})sh",
                          commands));
  }

  void check_unchanged() const {
    CHECK(ok("ls -A") == "latency.db\nold.txt\n");
    CHECK(run("cmp latency.db ../before.db").status == 0);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Crashing, "a read-only command undoes a killed ingest") {
  CHECK(script("start_endless latency.db; kill -9 $writer; status_of $writer; ls *journal") ==
        "137\nlatency.db-journal\n");
  CHECK(parse_tsv(ok("latdb report --format tsv")).at(0).at("p99_us") == "99");
  check_unchanged();
}

TEST_CASE_FIXTURE(Crashing, "a killed first ingest leaves nothing in the way") {
  script("start_endless new.db; kill -9 $writer; status_of $writer");
  CHECK_CONTAINS(ok("latdb --db new.db report old.txt --unit us --format csv"), ",100,");
  CHECK_CONTAINS(error("latdb --db new.db runs"), "there is no database at new.db");
  CHECK(ok("latdb --db new.db ingest old.txt --unit us; ls new*") == "new.db\n");
}

TEST_CASE_FIXTURE(Crashing, "an ingest killed at any moment is wholly there or wholly absent") {
  ok("seq 100000 > ../new.txt");
  for (const char* seconds : {"0.005", "0.015", "0.03", "0.06", "0.12"}) {
    // Without --foreground, timeout kills itself too, and so does not wait.
    run(fmt::format("timeout --foreground -s KILL {} latdb ingest ../new.txt --unit us", seconds));
    CHECK(ok("latdb check; ls") == "latency.db: ok\nlatency.db\nold.txt\n");
    const std::string sums = query("SELECT sum(wall_us) FROM samples GROUP BY run ORDER BY 1");
    CHECK((sums == "5050" || sums == "5050\n5000050000"));
  }
}

TEST_CASE_FIXTURE(Crashing, "Ctrl-C and SIGTERM roll back and leave one file, or none if new") {
  CHECK(script("start_endless latency.db; kill -INT $writer; status_of $writer; cat ../message") ==
        "130\nlatdb: interrupted; any unfinished change was rolled back\n");
  CHECK(script("start_endless new.db; kill -TERM $writer; status_of $writer") == "143\n");
  check_unchanged();
}

TEST_CASE_FIXTURE(Crashing, "a signal rolls back SQL that writes") {
  CHECK(script(R"(latdb sql 'CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL
                    SELECT i + 1 FROM n) SELECT i FROM n' &
                  await '[ -e latency.db-journal ]'; kill $!; status_of $!)") == "143\n");
  check_unchanged();
}

TEST_CASE_FIXTURE(Crashing, "a file-size limit is an error that changes nothing") {
  ok("seq 300000 > ../new.txt");
  for (const char* setting : {"ulimit -f 1500", "ulimit -f 1500; export LATDB_DB=new.db",
                              "ulimit -f 20", "ulimit -f 20; export LATDB_DB=new.db"}) {
    CHECK_CONTAINS(error(fmt::format("{}; latdb ingest ../new.txt --unit us", setting)),
                   "file-size limit");
    check_unchanged();
  }
}

TEST_CASE_FIXTURE(Crashing, "a full disk is an error that changes nothing") {
  if (run("mkdir ../disk && unshare -rm mount -t tmpfs none ../disk").status != 0) {
    MESSAGE("skipped: this system does not let a user mount a small disk");
    return;
  }
  CHECK(ok(R"(seq 300000 > ../new.txt; unshare -rm sh -c '
      mount -t tmpfs -o size=2m none ../disk && cp latency.db ../disk && cd ../disk
      latdb ingest ../new.txt --unit us 2>&1; ls; cmp latency.db ../before.db')") ==
        "latdb: latency.db: its disk, or that of TMPDIR, is full; the unfinished change was rolled "
        "back\nlatency.db\n");
}

TEST_CASE_FIXTURE(Crashing, "a gzip that is cut short stores nothing, nor do the files before it") {
  ok("seq 7 > ../good.txt; seq 300000 | gzip -1 > ../cut.gz; truncate -s -1000 ../cut.gz");
  CHECK_CONTAINS(error("latdb ingest ../good.txt ../cut.gz --unit us"), "cut.gz");
  error("latdb ingest ../cut.gz --unit us --run old --replace");
  error("latdb ingest ../cut.gz --unit us --db new.db");
  check_unchanged();
}

TEST_CASE_FIXTURE(Crashing, "eight ingests into one new file all succeed, beside some that fail") {
  CHECK(script(R"(rm latency.db
      for i in $(seq 8); do
        latdb ingest old.txt --from jsonl 2>/dev/null &
        seq $((i * 2000)) | latdb ingest - --unit us --run r$i & writers+=($!)
      done
      for writer in "${writers[@]}"; do wait $writer; done; wait; latdb check; ls)") ==
        "latency.db: ok\nlatency.db\nold.txt\n");
  CHECK(query("SELECT count(DISTINCT run), count(*) FROM samples") == "8|72000");
}

TEST_CASE_FIXTURE(Crashing, "others wait for an ingest with a message, and never see part of it") {
  CHECK(script(R"(start_endless latency.db; kill -STOP $writer
      latdb sql 'SELECT count(*) AS n FROM samples WHERE run <> '"'next'" --format csv >../seen 2>../reader & reader=$!
      seq 5 | latdb ingest - --unit us --run next 2>../next & next=$!
      latdb rm old 2>../impatient & impatient=$!
      await 'grep -q waiting ../reader && grep -q waiting ../next && grep -q waiting ../impatient'
      kill $impatient; status_of $impatient
      kill -9 $writer; wait $reader; wait $next; cat ../seen ../reader)") ==
        "143\nn\n100\nwaiting for another process to finish with latency.db\n");
  CHECK(query("SELECT name, samples FROM runs ORDER BY name") == "next|5\nold|100");
}

TEST_CASE_FIXTURE(Crashing, "a slow producer on stdin locks nobody out") {
  script(R"(mkfifo ../a ../b
      latdb ingest - --unit us --run slow < ../a & slow=$!
      latdb diff old - --unit us < ../b & comparing=$!
      exec 7>../a 8>../b; seq 30000 >&7; seq 30000 >&8
      seq 5 | timeout 30 latdb ingest - --unit us --run quick
      exec 7>&- 8>&-; wait $slow; wait $comparing)");
  CHECK(query("SELECT name, samples FROM runs ORDER BY name") == "old|100\nquick|5\nslow|30000");
}

TEST_CASE_FIXTURE(Crashing, "a slow consumer locks no writer out, and still gets everything") {
  script(R"(seq 20000 | latdb ingest - --unit us --run big; latdb export big > ../whole
      mkfifo ../pipe; latdb export big > ../pipe & exec 7<../pipe; read -r header <&7
      timeout 30 latdb rm big
      { echo "$header"; cat <&7; } | cmp - ../whole)");
  CHECK(query("SELECT name FROM runs") == "old");
}

TEST_CASE_FIXTURE(Crashing, "a copy of the file can be read from a read-only directory") {
  CHECK(script(R"(mkdir ../shelf; cp latency.db ../shelf; cd ../shelf; chmod a-w . latency.db
      unprivileged latdb sql 'SELECT p50_us FROM latency_report' --format csv
      unprivileged latdb check
      unprivileged latdb rm old 2>&1 || true
      chmod u+w latency.db; unprivileged latdb rm old 2>&1 | grep -c read-only || true
      chmod u+w .; ls)") ==
        "p50_us\n50\nlatency.db: ok\nlatdb: cannot write latency.db: Permission denied\n1\n"
        "latency.db\n");
}

TEST_CASE_FIXTURE(Crashing, "messages never land in the database when stderr is closed") {
  CHECK(ok("seq 5 > ../a.txt; latdb ingest ../a.txt --unit us <&- >&- 2>&-; latdb check") ==
        "latency.db: ok\n");
}

TEST_CASE_FIXTURE(Crashing, "a closed pipe ends quietly, and a failed write is an error") {
  ok("seq 20000 | latdb ingest - --unit us");
  for (const char* setting : {"true", "trap '' PIPE"}) {
    CHECK(run(fmt::format("{}; latdb export stdin | head -c 1", setting)).err.empty());
  }
  CHECK_CONTAINS(error("latdb report > /dev/full"), "cannot write to stdout: No space left");
  CHECK_CONTAINS(error("latdb report >&-"), "cannot write to stdout");
}

TEST_CASE_FIXTURE(Crashing, "an output file is replaced whole or not at all") {
  ok("seq 20000 | latdb ingest - --unit us; mkdir out; echo old > out/a.csv; chmod 640 out/a.csv");
  CHECK_CONTAINS(error("ulimit -f 100; latdb export -o out/a.csv"), "cannot write out/a.csv");
  error("latdb export no-such-run -o out/b.csv");
  CHECK(ok("ls -A out; cat out/a.csv") == "a.csv\nold\n");

  CHECK(ok("ln -s out/a.csv link; latdb export old -o link; readlink link; ls -A out;"
           "stat -c %a out/a.csv; wc -l < out/a.csv") == "out/a.csv\na.csv\n640\n101\n");
  CHECK(ok("mkfifo fifo; latdb export old -o fifo & wc -l < fifo; test -p fifo") == "101\n");
  CHECK(ok("{ echo first; latdb export old -o /dev/stdout; } > all; wc -l < all") == "102\n");
  CHECK_CONTAINS(error("latdb export -o ./latency.db"), "is the database");
  CHECK_CONTAINS(error("latdb export -o nowhere/a.csv"), "No such file or directory");
}

TEST_CASE_FIXTURE(Crashing, "a file that is not a warehouse, or is too new, is left untouched") {
  ok("sqlite3 theirs.db 'CREATE TABLE t (x)'; cp latency.db newer.db;"
     "sqlite3 newer.db 'PRAGMA user_version = 999'; cksum *.db old.txt > ../sums");
  for (const char* command :
       {"ingest - --unit us <<< 1", "runs", "check --repair", "rm --keep 0"}) {
    CHECK_CONTAINS(error(fmt::format("latdb --db theirs.db {}", command)), "not a latdb database");
    CHECK_CONTAINS(error(fmt::format("latdb --db old.txt {}", command)), "not a latdb database");
    CHECK_CONTAINS(error(fmt::format("latdb --db newer.db {}", command)), "upgrade latdb");
    CHECK_CONTAINS(error(fmt::format("latdb --db . {}", command)), "is a directory");
  }
  ok("cksum *.db old.txt | cmp - ../sums");
}

TEST_CASE("the database among the inputs is refused before any file is opened") {
  const Sandbox box;
  box.ok(
      "seq 9 > a.txt; latdb ingest a.txt --unit us; cp latency.db before; ln latency.db hard;"
      "ln -s latency.db soft; mkfifo never");
  // Opening the pipe would wait for ever, and the missing file would be the error.
  for (const std::string files : {"latency.db", "hard", "soft", "- < latency.db"}) {
    CHECK_CONTAINS(box.error("timeout 20 latdb ingest --unit us never missing " + files),
                   "is the database itself");
  }
  CHECK_CONTAINS(box.error("latdb diff a hard"), "hard is the database itself");
  box.ok("cmp before latency.db");
}

TEST_CASE_FIXTURE(Crashing, "a writer that waits for a long read lets other readers pass") {
  ok(R"(seq 1500000 >../big.txt; seq 5 >../log; latdb --db ../other.db ingest ../log --unit us
        sqlite3 "$DATA/databases/v2.db" '.backup ../outdated.db')");
  // The change of big.txt outgrows the cache, and so waits before its commit.
  for (const auto& [file, writer] :
       {std::pair{"before.db", "ingest ../log --unit us --append --run new"},
        {"before.db", "ingest ../big.txt --unit us --run new"},
        {"before.db", "merge ../other.db"},
        {"before.db", "sql \"UPDATE runs SET name = 'new'\""},
        {"outdated.db", "ingest ../log --unit us --run new"}}) {
    const std::string command = writer;
    CAPTURE(command);
    // The long read ends only after the others have answered.
    CHECK(script(fmt::format(R"(cp ../{} latency.db; rm -f ../sql ../held ../message; mkfifo ../sql
        names='SELECT group_concat(name) FROM runs'; sqlite3 latency.db "$names" >../names
        sqlite3 latency.db <../sql & exec 7>../sql
        printf 'BEGIN; SELECT 1 FROM runs WHERE 0;\n.shell touch ../held\n' >&7; await '[ -e ../held ]'
        latdb {} 2>../message 7>&- & writer=$!
        await 'grep -q waiting ../message'
        timeout 60 latdb runs >/dev/null
        sqlite3 -cmd '.timeout 60000' latency.db "$names" | cmp - ../names
        sqlite3 latency.db 'BEGIN IMMEDIATE' 2>&1 | grep -o locked || true
        exec 7>&-; wait $writer; latdb check
        sqlite3 latency.db "$names" | cmp -s - ../names || echo changed)",
                             file, command)) == "locked\nlatency.db: ok\nchanged\n");
  }
}

TEST_CASE_FIXTURE(Crashing, "a writer gets its turn among readers that always overlap") {
  // Each reader ends only when the next has begun, or has been kept out for a tenth of a second.
  write("../relay.py", R"py(
import subprocess
def reader():
    shell = subprocess.Popen(["sqlite3", "-bail", "-cmd", ".timeout 100", "latency.db"],
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    shell.stdin.write(b"BEGIN; SELECT count(*) FROM runs;\n")
    shell.stdout.readline()
    return shell
last = reader()
writer = subprocess.Popen(["timeout", "60", "latdb", "rm", "old"])
while writer.poll() is None:
    last, earlier = reader(), last
    earlier.communicate()
last.communicate()
exit(writer.returncode)
)py");
  ok("python3 ../relay.py");
  CHECK(query("SELECT count(*) FROM runs") == "0");
}

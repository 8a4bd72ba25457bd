#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// `sh bench TIME [SERIES=TIME...]` logs its turn, and prints 20 times near TIME for `get`.
struct Track : Sandbox {
  Track() {
    write("bench", R"sh(printf %s "$LATDB_SIDE" | cut -c1 >>turns; first=$1; shift
      echo name,host,wall_us
      for each in "get=$first" "$@"; do
        for i in 0 1 2 3 4 5 6 7 8 9; do
          echo "${each%=*},a,$((${each#*=} + i + LATDB_ROUND % 3))"
          echo "${each%=*},b,$((${each#*=} + i))"
        done
      done)sh");
  }

  Outcome race(const std::string& arguments) const {
    return run("rm -f turns; latdb race --base-run b --head-run h --replace " + arguments);
  }
  std::string turns() const { return ok("tr -d '\\n' <turns"); }
  std::string stored() const { return query("SELECT sources FROM runs"); }
};

// Against 1000, faster in one round and slower in the next, which proves nothing and cannot pass.
constexpr const char* undecidable = "near=$((990 + LATDB_ROUND % 2 * 500))";

}  // namespace

TEST_CASE_FIXTURE(Track, "a race takes turns until all is decided, and ends as diff does") {
  const Outcome slower = race("'sh bench 1000' 'sh bench 1200' --gate");
  CHECK(slower.status == 1);
  CHECK(turns() == "bhhbbhhbbhhbbhhb");
  CHECK_CONTAINS(slower.err, "round 8 of at most 40");
  CHECK_CONTAINS(slower.err, "stopped after 8 rounds: every comparison is decided");
  CHECK_CONTAINS(slower.err, "latdb: the gate failed: 1 regressed");
  CHECK_CONTAINS(slower.out, "Base and head are those of a typical execution.");
  CHECK(slower.out == ok("latdb diff b h"));
  CHECK(query("PRAGMA trusted_schema = 0; SELECT stat, verdict, rounds, base_us IS NULL, "
              "round(0.05 / (1 - confidence)) FROM latency_gate WHERE base = 'b' AND head = 'h' "
              "ORDER BY 1") == "p50|regressed|8|0|3.0\np99|regressed|8|0|3.0\nslow|ok|8|1|3.0");
  CHECK(race("'sh bench 1000' 'sh bench 1200'").status == 0);
  CHECK(race("'sh bench 1000' 'sh bench 1000' --strict").status == 0);
  CHECK(ok("latdb check") == "latency.db: ok\n");
}

TEST_CASE_FIXTURE(Track, "a race stops at its limits, and says what is undecided") {
  const std::string sides =
      std::string("'sh bench 1000 near=1000' 'sh bench 1200 ") + undecidable + "' -p 0.5 ";
  const Outcome capped = race(sides + "--max-rounds 11");
  CHECK_CONTAINS(capped.err, "1 regressed; 1 undecided: near p50\nround 11 of at most 11");
  CHECK_CONTAINS(capped.err, "stopped after 11 rounds, by --max-rounds");
  CHECK(stored() == "11\n11");
  CHECK_CONTAINS(race(sides + "--fail-fast").err, "stopped after 8 rounds, by --fail-fast");
  CHECK_CONTAINS(race(sides + "--max-time 1us").err, "stopped after 1 round, by --max-time");
  CHECK_CONTAINS(race("'sh bench 1000' 'sh bench 1200' --rounds 10").err, "ran 10 rounds");
  CHECK(query("SELECT DISTINCT rounds FROM latency_gate WHERE base = 'b' AND head = 'h'") == "10");
}

TEST_CASE_FIXTURE(Track, "a race takes diff's budgets and selections") {
  const auto verdicts = [&](const std::string& options) {
    std::string all;
    for (TsvRow& row : parse_tsv(race("'sh bench 1000' 'sh bench 1200' --rounds 4 --by-stat "
                                      "--format tsv " +
                                      options)
                                     .out)) {
      all += row["host"] + row["stat"] + '=' + row["verdict"] + '/' + row["budget"] +
             row["rounds"] + ' ';
    }
    return all;
  };
  CHECK(verdicts("--by host -p 0.5") == "ap50=regressed/5%4 bp50=regressed/5%4 ");
  CHECK(verdicts("--where host=b --budget p99=30%") ==
        "p50=regressed/5%4 p99=ok/30%4 slow=ok/30%4 ");
  ok("latdb budget get p50=25% p99=+1ms");
  CHECK(verdicts("") == "p50=ok/25%4 p99=ok/+1ms4 ");
  ok("latdb budget 'g*' slow=70%");
  CHECK(verdicts("") == "p50=ok/25%4 p99=ok/+1ms4 slow=ok/70%4 ");
  CHECK_CONTAINS(error("latdb budget get slow=5ms"), "that of slow is in percent");
  CHECK_CONTAINS(race("'sh bench 1' 'sh bench 1' --by nonesuch").err, "nonesuch");
  CHECK(turns() == "bh");
}

TEST_CASE_FIXTURE(Track, "the verdicts of a race survive merging, exporting and packing") {
  // Only the look after 8 rounds sees that `get` regressed.
  race(std::string("'sh bench 1000 near=1000' 'sh bench $((LATDB_ROUND > 8 ? 1000 : 1200)) ") +
       undecidable + "' --max-rounds 24");
  const std::string diff = " diff b h --by-stat --format csv";
  const std::string verdicts = ok("latdb" + diff);
  CHECK_CONTAINS(ok("latdb diff b h --format tsv | grep get"), "regressed");
  ok("latdb race --db all.db --rounds 3 'echo 1ms' 'echo 1ms'; latdb merge --db all.db latency.db");
  CHECK(ok("latdb --db all.db" + diff) == verdicts);
  for (const std::string format : {"csv", "jsonl"}) {
    ok("rm -f copy.db; latdb export b h --format " + format + " | latdb ingest --db copy.db -");
    CHECK(ok("latdb --db copy.db" + diff) == verdicts);
  }
  ok("latdb pack b h; echo 'main;f 1' | latdb ingest --run h -");
  CHECK(ok("latdb" + diff + " --paired") == verdicts);
  CHECK_CONTAINS(ok("latdb html b h -o page.html; cat page.html"),
                 "Rounds is how many the verdict took");

  ok("LATDB_ROUND=1 sh bench 1000 | latdb ingest --run h -");
  CHECK_CONTAINS(run("latdb diff b h").err, "1 series is judged without pairing");
}

TEST_CASE_FIXTURE(Track, "rounds with equal output all count") {
  const Outcome outcome = race("'echo 12ms | gzip' 'echo 95ms | gzip' --gate");
  CHECK(outcome.status == 1);
  CHECK(outcome.err.find("warning") == std::string::npos);
  ok("latdb merge --db all.db latency.db; latdb merge --db all.db latency.db");
  CHECK(ok("sqlite3 all.db 'SELECT sources, samples FROM runs'") == "8|8\n8|8\n");
}

TEST_CASE_FIXTURE(Track, "a command may write to {out}, or be timed") {
  ok("mkdir \"it's tmp\"; TMPDIR=\"it's tmp\" latdb race --rounds 3 --unit ms "
     "'echo noise; echo 12 >{out}' 'echo 13 >{out}'; rmdir \"it's tmp\"");
  CHECK(query("SELECT p50_us FROM latency_report ORDER BY 1") == "12000\n13000");
  CHECK(race("--rounds 3 'out=5; echo ${out}ms' 'echo 5ms'").status == 0);
  CHECK(race("--time --rounds 3 true 'sleep 0.05; echo 1us' --name nap").status == 0);
  CHECK(query("SELECT name, n, min_us >= 50000 FROM latency_report WHERE run = 'h'") == "nap|3|1");

  race(
      "'sh bench 1' 'sh bench 1' --rounds 2 --warmup-rounds 1 --tag k=v --head-tag commit=3f2a "
      "--prepare 'echo $LATDB_ROUND >>turns'");
  CHECK(turns() == "0b0h1b1h2h2b");
  CHECK(query("SELECT sources, tags FROM runs WHERE name = 'h'") ==
        R"(2|{"commit":"3f2a","k":"v"})");
  CHECK_CONTAINS(race("'sh bench 1' 'sh bench 1' --show-plan").out, "wall_us");
}

TEST_CASE_FIXTURE(Track, "a failure names its round and stderr, and keeps the finished rounds") {
  const auto failure = [&](const std::string& head) {
    const Outcome outcome =
        race("'echo 5ms' 'echo on the floor >&2; [ $LATDB_ROUND = 3 ] || " + head);
    CHECK(outcome.status == 2);
    CHECK_CONTAINS(outcome.err, "its stderr:\n  on the floor");
    CHECK(stored() == "2\n2");
    return outcome.err;
  };
  CHECK_CONTAINS(failure("exec echo 5ms; exit 7'"), "round 3: the head command exited with 7");
  CHECK_CONTAINS(failure("exec echo 5ms; kill -9 $$'"), "was killed by signal 9");
  CHECK_CONTAINS(failure("exec echo 5ms'"), "round 3: the head command printed nothing");
  CHECK_CONTAINS(failure("echo 5ms >{out}'"), "wrote nothing to {out}");
  CHECK_CONTAINS(failure("exec echo 5ms; echo 5ms; echo -1ms'"), "round 3 of head:2:");

  CHECK_CONTAINS(error("latdb race --db new.db --time true 'echo $$ >pid; exec sleep 60' "
                       "--timeout 0.5"),
                 "round 1: the head command ran past --timeout");
  CHECK(run("kill -0 $(cat pid) || test -e new.db").status != 0);
  CHECK_CONTAINS(error("latdb race true true --prepare 'echo FAIL; false' --warmup-rounds 1"),
                 "warm-up round 1: --prepare for base exited with 1; its stderr is empty, and its "
                 "stdout:\n  FAIL");
}

TEST_CASE_FIXTURE(Track, "a stop signal keeps the finished rounds, and leaves no process") {
  write("hang", R"sh([ "$LATDB_ROUND" = 4 ] || exec echo 5ms
    (setsid sh -c 'echo $$ >>pids; exec sleep 60' &)
    until [ -s pids ]; do sleep 0.01; done
    echo $$ >>pids; kill -"$1" "$(cat latdb.pid)"; exec sleep 60)sh");
  for (const auto& [signal, status] : {std::pair{"INT", 130}, {"TERM", 143}}) {
    const Outcome outcome =
        run(std::string("rm -f pids latency.db; env --default-signal sh -c 'echo $$ >latdb.pid; "
                        "exec latdb race \"echo 5ms\" \"sh hang ") +
            signal + "\"'");
    CHECK(outcome.status == status);
    CHECK_CONTAINS(outcome.err, "interrupted after 3 rounds");
    CHECK_CONTAINS(outcome.out, "(3 executions)");
    CHECK(stored() == "3\n3");
    CHECK(ok("wc -l <pids; for pid in $(cat pids); do [ ! -d /proc/$pid ] || echo $pid; done") ==
          "2\n");
  }
}

TEST_CASE_FIXTURE(Track, "a race whose messages nobody reads is still stored") {
  run("env --default-signal latdb race --rounds 3 'until [ -e closed ]; do sleep 0.01; done; echo "
      "5ms' "
      "'echo 5ms' 2>&1 | { exec <&-; touch closed; }");
  CHECK(stored() == "3\n3");
}

TEST_CASE_FIXTURE(Track, "the commands may write to the database, and take the runs' names") {
  ok("echo 1ms | latdb ingest - --run first");
  ok("latdb race --rounds 2 --base-run b 'echo 5ms' "
     "'sqlite3 latency.db \"BEGIN EXCLUSIVE; COMMIT\" && echo 9ms | latdb ingest - --run b && "
     "echo 5ms'");
  CHECK(query("SELECT name, sources FROM runs WHERE name GLOB 'b*' ORDER BY 1") == "b|1\nb.2|2");
}

TEST_CASE_FIXTURE(Track, "what cannot work is refused before any command runs") {
  ok("echo 1ms | latdb ingest - --run taken");
  for (const auto& [options, message] :
       {std::pair{"--base-run taken", "there is already a run 'taken'"},
        {"--db bench", "bench"},
        {"--db none/x.db", "none/x.db"},
        {"--rounds 0", "--rounds takes a whole number from 1"},
        {"--rounds 5 --fail-fast", "does not go with --fail-fast"},
        {"--max-rounds 1001", "at most 1000"},
        {"--timeout soon", "--timeout takes a time"},
        {"--time --unit ms", "--unit is for reading output"},
        {"-p 1", "-p must be above 0 and below 1"}}) {
    CHECK_CONTAINS(error(std::string("latdb race 'touch ran' 'touch ran' ") + options), message);
  }
  CHECK(run("test -e ran").status == 1);
}

TEST_CASE_FIXTURE(Sandbox, "diff --paired pairs files in order, and leaves the database alone") {
  ok(R"(i=0; for ms in 100 102 131 99 101 140 103 100; do echo $ms ms >base-$((++i)); done
        i=0; for ms in 111 112 143 110 150 113 114 109; do echo $ms ms >head-$((++i)); done)");
  const auto estimate = [&](const std::string& arguments) {
    TsvRow row = parse_tsv(ok("latdb diff -p 0.5 --by-stat --format tsv " + arguments)).at(0);
    return row["method"] + ' ' + row["delta_pct"].substr(0, 6) + ' ' + row["rounds"];
  };
  // exp(0.099819) and exp(0.098849).
  CHECK(estimate("--paired base-? head-?") == "faster_halves 10.497 8");
  ok("latdb ingest --run b base-?; latdb ingest --run h head-?");
  CHECK_CONTAINS(error("latdb diff b h --paired"), "'b' has 7 executions and 'h' has 8");

  ok("echo >>base-8; latdb ingest --run b base-8; cp latency.db before.db");
  CHECK(estimate("b h --paired") == "faster_halves 10.497 8");
  CHECK(estimate("b h --paired --where 'wall_us<1s'") == "faster_halves 10.497 8");
  CHECK(estimate("b h") == "hodges_lehmann 10.389 ");
  ok("cmp latency.db before.db");

  CHECK_CONTAINS(error("latdb diff --paired base-1 head-1"), "needs a file for each round");
  CHECK_CONTAINS(error("latdb diff --paired base-? head-1"), "got 9 files");
  CHECK_CONTAINS(error("latdb diff --paired base-? head-[1-4]"), "and 'base-7' in head");
  CHECK_CONTAINS(error("latdb diff --paired base-1 head-1 base-2 head-2"), "and 'base-2' in head");
  CHECK_CONTAINS(run("latdb diff --paired base-[124] head-[134]; "
                     "latdb diff --paired base-[234] head-[123]")
                     .err,
                 "sets 'base-2' against 'head-1', not against 'head-2'");
}

TEST_CASE_FIXTURE(Track,
                  "a killed race has stored its finished rounds, and leaves nothing behind") {
  // One of the processes that it leaves is deaf to SIGTERM.
  write("hang", R"sh([ "$LATDB_ROUND" = 30 ] || exec echo "$LATDB_ROUND"ms
    (setsid sh -c 'trap "" TERM; echo $$ >>pids; exec sleep 600' &)
    until [ -s pids ]; do sleep 0.01; done
    sleep 600 & echo $! >>pids; echo $$ >>pids; eval "kill -9 $(cat victim)"; wait)sh");
  for (const std::string victim : {"$$", "-$$", "\\$(cat parent)"}) {
    CAPTURE(victim);
    // `cat` ends once the last process that shares the race's stdout has.
    run("rm -f pids latency.db; mkdir -p tmp; TMPDIR=tmp setsid -w sh -c 'echo \"" + victim +
        "\" >victim; exec latdb race --rounds 40 --base-run b --head-run h \"echo 1ms\" "
        "\"echo \\$PPID >parent; sh hang\"' | cat");
    CHECK(ok("wc -l <pids; for pid in $(cat pids); do [ ! -d /proc/$pid ] || echo $pid; done; "
             "ls -A tmp; latdb check") == "3\nlatency.db: ok\n");
    CHECK(query("SELECT run, count(*), sum(wall_us) FROM samples GROUP BY run ORDER BY run") ==
          "b|29|29000\nh|29|435000");
    CHECK(query("SELECT max(p50_us) FROM latency_summary") == "15000");
    TsvRow verdict = parse_tsv(ok("latdb diff b h --by-stat --format tsv")).at(0);
    CHECK(verdict["rounds"] + ' ' + verdict["verdict"] == "29 regressed");
  }
}

TEST_CASE_FIXTURE(Track,
                  "a race goes on while others use the database, and stores its rounds later") {
  // The other process holds on from before the race until round 3.
  write("look", R"sh(if [ "$LATDB_ROUND" = 3 ]; then
      echo 'COMMIT;' >sql; echo .quit >sql; until [ -e done ]; do sleep 0.01; done
    fi
    sqlite3 latency.db "SELECT count(*) FROM sources WHERE run <> 'first'" >>seen; echo 5ms)sh");
  for (const std::string begin : {"BEGIN", "BEGIN IMMEDIATE"}) {
    CHECK(
        ok(R"(rm -f latency.db sql held done seen; echo 1ms | latdb ingest - --run first; mkfifo sql
        { sqlite3 latency.db <sql; touch done; } & exec 7>sql
        echo ')" +
           begin + R"(; SELECT 1 FROM runs WHERE 0;' >&7; echo '.shell touch held' >&7
        until [ -e held ]; do sleep 0.01; done
        timeout 60 latdb race --rounds 5 'sh look' 'echo 5ms' >/dev/null; cat seen)") ==
        "0\n0\n0\n6\n8\n");
    CHECK(query("SELECT sum(n) FROM latency_summary") == "11");
  }
}

TEST_CASE_FIXTURE(Track, "a race keeps all its rounds when others rename or replace its runs") {
  write("meddle", R"sh(echo 5ms; [ "$LATDB_ROUND" = 3 ] || exit 0
    sqlite3 latency.db "UPDATE runs SET name = 'mine' WHERE name = 'h'"
    echo 9ms | latdb ingest - --run b --replace)sh");
  CHECK_CONTAINS(race("--rounds 5 'sh meddle' 'echo 5ms'").err, "as the runs 'b.2' and 'mine'");
  CHECK(query("SELECT name, sources FROM runs ORDER BY name") == "b|1\nb.2|5\nmine|5");
  // Without a finished round, there is nothing to replace them with.
  CHECK(race("false false").status == 2);
  CHECK(query("SELECT sources FROM runs WHERE name = 'b'") == "1");
}

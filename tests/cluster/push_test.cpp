#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/cluster/lossy_relay.hpp"
#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

namespace {

struct Pushing : TwoShards {
  // Checks that run `prod` holds the requests from `first` to `last` once each: by its
  // distributions, by its samples, and in the view.
  void check_holds(std::int64_t first, std::int64_t last) const {
    const std::int64_t count = last - first + 1;
    const std::string row = fmt::format("{},{},{}\n", count, first * 1000, last * 1000);
    const std::string figures = " --by seq_len --format csv | tail -n +2 | cut -d, -f3,5,9";
    CHECK(sh("there report prod" + figures) == row);
    CHECK(sh("there report prod --where 'host=h*'" + figures) == row);
    CHECK(
        sh(R"(ask 1 "SELECT count(), toUInt64(sum(wall_us)) FROM latdb.samples WHERE run = 'prod'")") ==
        fmt::format("{}\t{}\n", count, (first + last) * count * 500));
  }

  std::string stored_rows() const {
    return sh("ask 1 'SELECT count() FROM latdb.latdb_sample_all'");
  }

  void wait_for_deletes() const {
    sh(R"sh(for node in 1 2; do
            while [ "$(ask $node 'SELECT count() FROM system.mutations WHERE NOT is_done')" != 0 ]; do sleep 0.1; done
          done)sh");
  }

  std::string append(int first, int last) const {
    return sh(
        fmt::format("requests {} {} >>app.log; latdb ingest --append --run prod app.log "
                    "2>/dev/null; latdb push $URL",
                    first, last));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Pushing, "a push means what a merge does") {
  sh(R"(mkdir a b; requests 1 50 >a/app.log; requests 51 80 >b/app.log
        latdb --db a.db ingest a/app.log --run prod --tag v=1 --at 2026-03-02; latdb --db a.db budget p99=5%
        latdb --db b.db ingest a/app.log b/app.log --run prod --tag v=2 --tag os=x --at 2026-03-01
        latdb --db b.db budget p99=6% p50=7%; latdb --db b.db ingest "$ROOT/examples/run.log"
        latdb merge a.db b.db; latdb --db a.db push $URL)");
  const std::string said = sh("latdb --db b.db push $URL2 prod");
  CHECK_CONTAINS(said, "1 source with 30 samples -> 1 run; 1 budget; 1 source already here");
  CHECK_CONTAINS(said, "run 'prod' keeps its tag v, so 'v=2' is left out");
  CHECK_CONTAINS(said, "the p99 budget of '*' stays 5%, not 6%");
  check_holds(1, 80);
  CHECK_CONTAINS(refusal("there report run"), "no run is called 'run'");
  sh("latdb --db b.db push $URL");
  for (const char* const arguments : {"runs --format csv", "budget", "report prod --by source",
                                      "budget 'op*' p99=1ms", "budget --rm '*' p50", "budget"})
    check_same(arguments);
  CHECK_CONTAINS(sh("latdb --db a.db push $URL"), "nothing added; 1 source already here");
  CHECK(stored_rows() == "2480\n");

  sh(R"(latdb --db a.db ingest "$ROOT/examples/run.folded" --run prod; latdb --db a.db push $URL
        latdb --db b.db ingest "$DATA/profiles/rperf/profiles/sixty-head.json" --run prod)");
  CHECK_CONTAINS(refusal("latdb --db b.db push $URL"), "cannot be added together");
}

TEST_CASE_FIXTURE(Pushing, "a log that grew sends only what is new") {
  sh("requests 1 400 >app.log; latdb ingest --run prod app.log; latdb push $URL; cp latency.db "
     "early.db");
  CHECK_CONTAINS(append(401, 9000), "1 source with 8,600 samples");
  sh("latdb pack prod --until 1h; latdb --db copy.db pull $URL prod");
  CHECK_CONTAINS(append(9001, 9002), "1 source with 2 samples");
  CHECK_CONTAINS(sh("latdb --db early.db push $URL"), "nothing added");
  check_holds(1, 9002);
  CHECK(stored_rows() == "9002\n");
  check_same("runs --format csv");
  check_same("diff prod prod --by-stat");
  CHECK(sh("latdb --db copy.db pull $URL prod 2>/dev/null; latdb --db copy.db check >/dev/null; "
           "latdb --db copy.db export") == sh("latdb export"));

  // The host keeps less than the cluster, and then more.
  sh("latdb rm prod --until 100s");
  CHECK_CONTAINS(append(9003, 9100), "1 source with 98 samples");
  CHECK_CONTAINS(append(9101, 9200), "1 source with 100 samples");
  check_holds(1, 9200);
  CHECK_CONTAINS(sh("there rm prod --until 150s"), "removed 9,049 samples");
  append(9201, 9210);
  sh("latdb rm prod --until 200s");
  append(9211, 9220);
  check_holds(9050, 9220);
  sh("latdb --db late.db pull $URL prod; latdb --db late.db check");
  CHECK_CONTAINS(sh("latdb --db copy.db pull $URL prod"), "1 source with 171 samples");
  wait_for_deletes();
  CHECK(stored_rows() == "171\n");

  sh("sqlite3 latency.db 'DELETE FROM samples WHERE wall_us = 9215000'; requests 9221 9230 "
     ">>app.log\n"
     "latdb ingest --append --run prod app.log");
  CHECK_CONTAINS(sh("latdb push $URL"), "1 source with 10 samples");
  check_holds(9050, 9230);
  sh("sqlite3 latency.db 'UPDATE samples SET wall_us = 1 WHERE wall_us = 9225000'");
  CHECK_CONTAINS(refusal("requests 9231 9240 >>app.log; latdb ingest --append --run prod app.log; "
                         "latdb push $URL"),
                 "cannot be told from those");
  check_holds(9050, 9230);
}

TEST_CASE_FIXTURE(Pushing, "records that come late are sent, or the push says that they are not") {
  const std::string count = " runs --format csv | tail -1 | cut -d, -f6";
  append(11, 50);
  sh("latdb rm prod --until 29s; requests 15 15 >>app.log");
  CHECK_CONTAINS(append(51, 52), "1 source with 3 samples");
  CHECK(sh("there" + count) == "43\n");

  sh("there rm prod --until 2030-01-01; requests 16 16 >>app.log");
  CHECK_CONTAINS(append(53, 54), "1 source with 3 samples");
  CHECK(sh("there" + count) == "3\n");

  // Now only a count can find the place, and that cannot tell 18 from one that was removed.
  sh("latdb rm prod --until 0s; requests 18 18 >>app.log");
  const std::string said = append(55, 57);
  CHECK_CONTAINS(said, "1 source with 3 samples");
  CHECK_CONTAINS(said, "left out 1 sample of 'app.log' from before the time of an earlier rm");
}

TEST_CASE_FIXTURE(Pushing, "a pull says which late records it leaves out") {
  append(11, 50);
  const std::string pull = "latdb --db pulled.db pull $URL prod";
  sh(pull + "; latdb --db pulled.db rm prod --until 29s; requests 15 15 >>app.log");
  append(51, 52);
  CHECK_CONTAINS(sh(pull), "left out 1 sample of 'app.log' from before the time of an earlier rm");
  append(53, 54);
  CHECK(sh(pull).find("left out") == std::string::npos);
}

TEST_CASE_FIXTURE(Pushing, "a log that a new database has read again does not count twice") {
  append(1, 100);
  sh("rm latency.db; requests 101 150 >>app.log; latdb ingest --append --run prod app.log");
  CHECK_CONTAINS(sh("latdb push $URL"), "1 source with 50 samples");
  sh("rm latency.db; latdb pull $URL prod");
  CHECK_CONTAINS(append(151, 160), "1 source with 10 samples");
  sh("rm latency.db; requests 161 170 >>app.log; mv app.log app.log.1; requests 171 200 >app.log\n"
     "latdb ingest --append --run prod app.log*; latdb push $URL\n"
     "rm latency.db app.log.1; latdb ingest --run prod app.log; latdb push $URL; rm latency.db");
  CHECK_CONTAINS(append(201, 210), "1 source with 10 samples");
  CHECK_CONTAINS(append(211, 220), "1 source with 10 samples");
  check_holds(1, 220);
}

TEST_CASE_FIXTURE(Pushing, "two pieces of a log become one when a state has gone on from both") {
  sh(R"(take() { rm -f latency.db; latdb ingest --append --run prod "$@"; latdb push $URL; }
        requests 1 100 >app.log; take app.log; requests 101 150 >>app.log; mv app.log app.log.1
        requests 151 200 >app.log; take app.log; requests 201 220 >>app.log)");
  CHECK_CONTAINS(sh("latdb ingest --append --run prod app.log*; latdb push $URL 2>&1"),
                 " 70 samples");
  sh(R"(requests 221 230 >>app.log; latdb ingest --append --run prod app.log; latdb push $URL
        latdb --db pulled.db pull $URL prod; latdb --db pulled.db ingest --append --run prod app.log*)");
  CHECK(sh("sqlite3 pulled.db 'SELECT count(*), count(DISTINCT ts), count(DISTINCT source) FROM "
           "samples'") == "230|230|1\n");
  check_holds(1, 230);
}

TEST_CASE_FIXTURE(Pushing, "a pull leaves alone what was appended since the last") {
  append(1, 100);
  sh("latdb --db all.db pull $URL prod; requests 301 350 >own.log; latdb --db all.db ingest "
     "--append --run prod own.log");
  append(101, 300);
  sh("latdb --db all.db pull $URL prod; latdb --db all.db push $URL");
  CHECK(sh("sqlite3 all.db 'SELECT sources, samples FROM runs'") == "2|350\n");
  check_holds(1, 350);
}

TEST_CASE_FIXTURE(Pushing, "two copies of a database that each went on are both pushed") {
  append(1, 400);
  sh("cp latency.db copy.db; cp app.log start");
  append(401, 1000);
  sh("mv app.log own; (cat start; requests 1001 1200) >app.log\n"
     "latdb --db copy.db ingest --append --run prod app.log; latdb --db copy.db push $URL; mv own "
     "app.log");
  CHECK_CONTAINS(append(1201, 1210), "1 source with 10 samples");
  check_holds(1, 1210);
}

TEST_CASE_FIXTURE(Pushing, "a source that is skipped, and differs, gets a note") {
  sh("requests 1 40 >a.jsonl; seq 9 >b.txt; latdb ingest a.jsonl; latdb ingest b.txt --unit us\n"
     "latdb push $URL; latdb rm a --until 9s; latdb ingest b.txt --unit ms --replace");
  const char* const other = "run 'b' keeps 'b.txt' as it was first read, with other options";
  CHECK_CONTAINS(sh("latdb push $URL"), other);
  const std::string said = sh("latdb pull $URL a b");
  CHECK_CONTAINS(said, other);
  CHECK_CONTAINS(said, "run 'a' keeps only its 10 of the 40 samples of 'a.jsonl'");
}

TEST_CASE_FIXTURE(Pushing, "two logs that began with the same line stay two") {
  sh(R"(for host in 1 2; do
          requests 1 1 >$host.log; latdb --db $host.db ingest --append --run prod $host.log
          requests ${host}0 ${host}9 >>$host.log; latdb --db $host.db ingest --append --run prod $host.log
          latdb --db $host.db push $URL; latdb --db $host.db push $URL
        done)");
  CHECK(sh("there runs --format csv | cut -d, -f4,6") == "sources,samples\n2,22\n");
}

TEST_CASE_FIXTURE(Pushing, "eight pushes at once") {
  const std::string eight =
      "pids=; for i in {1..8}; do latdb --db $i.db push $to 2>$i.err & pids+=\" $!\"; done\n"
      "for pid in $pids; do wait $pid || { cat ?.err; false; }; done";
  // Each has a state of one log, and a file of its own with the same name as the others'.
  sh(R"(for i in {1..8}; do
          requests $((i * 100 - 99)) $((i * 100)) >>app.log; latdb ingest --append --run prod app.log
          cp latency.db $i.db; requests $((i * 100 + 701)) $((i * 100 + 800)) >own.log
          latdb --db $i.db ingest --run prod own.log
        done; to=$URL; )" +
     eight);
  check_holds(1, 1600);
  CHECK(sh("ask 1 'SELECT uniqExact(source) FROM latdb.samples'") == "9\n");

  // A single server needs no init, even then.
  sh("to=${URL}-alone; " + eight);
  CHECK(sh("latdb --db ${URL}-alone report") == sh("there report"));
  CHECK_CONTAINS(refusal("latdb --db ${URL2}-alone runs"), "there is no latdb database");
}

TEST_CASE_FIXTURE(Pushing, "pushes killed at random") {
  sh(R"sh(RANDOM=18; requests 1 20000 >app.log; latdb ingest --append --run prod app.log
        began=$(date +%s%N); latdb push $URL; span_us=$((($(date +%s%N) - began) / 1000)); there rm prod
        for round in {1..12}; do
          last=$((20000 + round * 500)); requests $((last - 499)) $last >>app.log
          latdb ingest --append --run prod app.log
          timeout -s KILL $((span_us * (RANDOM % 100 + 20) / 100))e-6 latdb push $URL prod || true
          held=$(there runs --format tsv | tail -n +2 | cut -f6)
          [ -z "$held" ] || [ "$(there report prod --where 'host=h*' --by seq_len --format csv | tail -1 | cut -d, -f3,9)" = "$held,${held}000" ]
        done; latdb push $URL prod)sh");
  check_holds(1, 26'000);
}

TEST_CASE_FIXTURE(Pushing, "whichever answer is lost, no sample counts twice") {
  LossyRelay relay(std::stoi(read("nodes/1/http")));
  const std::string relayed = fmt::format("clickhouse://127.0.0.1:{}/latdb", relay.port());
  int last = 0;
  int failures = 0;
  for (int lost = 1; lost == 1 || relay.has_lost_it(); ++lost) {
    sh(fmt::format("requests {} {} >>app.log; latdb ingest --append --run prod app.log", last + 1,
                   last + 10));
    last += 10;
    relay.lose_answer(lost);
    failures +=
        sh("latdb push " + relayed + " || { echo failed; latdb push $URL; }").find("failed") !=
        std::string::npos;
  }
  CHECK(failures == 1);  // Only samples are not sent again.
  check_holds(1, last);
  relay.lose_answer(1);
  CHECK(sh("latdb --db " + relayed + " report") == sh("latdb report"));
}

TEST_CASE_FIXTURE(Pushing, "a push and rm --until both hold, whichever overtakes the other") {
  LossyRelay relay(std::stoi(read("nodes/1/http")));
  const std::string relayed = fmt::format("clickhouse://127.0.0.1:{}/latdb", relay.port());
  int first = 1;
  int last = 100;
  append(first, last);
  // Only an insert has its table in the URL, and so before an escaped space.
  for (const std::string request : {"AND push IN", "latdb_sample_all%20", "latdb_commit_all%20"}) {
    for (const bool is_push_held : {false, true}) {
      CAPTURE(request);
      CAPTURE(is_push_held);
      sh(fmt::format("requests {} {} >>app.log; latdb ingest --append --run prod app.log", last + 1,
                     last + 10));
      last += 10;
      first += 10;
      const std::string push = "latdb push ";
      const std::string rm = fmt::format("latdb rm prod --until 2026-03-01T00:{:02}:{:02}Z --db ",
                                         first / 60, first % 60);
      sh(fmt::format(R"(echo "cd $PWD; PATH=$PATH; {}$URL 2>other" >other.sh)",
                     is_push_held ? rm : push));
      relay.run_before(request, "sh " + path("other.sh"));
      std::string said = sh("rm -f other; " + (is_push_held ? push : rm) + relayed);
      said += read("other");
      CHECK_CONTAINS(said, "removed 10 samples");
      CHECK_CONTAINS(said, "1 source with 10 samples");
      CHECK(said.find("note") == std::string::npos);
      check_holds(first, last);
    }
  }
}

TEST_CASE_FIXTURE(Pushing, "rm gives back the space of runs, and of what pushes left a day ago") {
  append(1, 100);
  append(101, 200);
  sh(R"sh(latdb ingest "$ROOT/examples/run.log"; latdb push $URL
      for push in '1, now() - 90000' '2, now()'; do
        ask 2 "INSERT INTO latdb.latdb_piece (push, pushed) VALUES ($push)"
        ask 2 "INSERT INTO latdb.latdb_sample (run, push) VALUES ('prod', ${push%%,*})"
      done)sh");
  check_same("rm run");
  wait_for_deletes();
  CHECK(stored_rows() == "201\n");

  // A day later, the first push has samples that count, and pieces and a commit that do not.
  sh(R"(for node in 1 2; do for table in piece commit; do
          ask $node "ALTER TABLE latdb.latdb_$table UPDATE pushed = toDateTime(1000000) WHERE 1"
        done; done)");
  wait_for_deletes();
  sh("there rm --keep 9");
  wait_for_deletes();
  CHECK(stored_rows() == "200\n");
  CHECK(sh("ask 1 'SELECT kind, count() FROM latdb.latdb_piece_all WHERE kind > 0 GROUP BY kind "
           "ORDER BY kind'") == "1\t1\n2\t3\n3\t1\n");
  append(201, 210);
  check_holds(1, 210);

  sh("there rm prod");
  CHECK_CONTAINS(sh("latdb push $URL prod"), "1 source with 210 samples");
  check_holds(1, 210);
}

TEST_CASE_FIXTURE(Pushing, "what was removed on the cluster stays so, unless it is named") {
  const std::string left_out = "left out 1 run that was removed on the cluster: 'prod'";
  const std::string runs = "there runs --format csv | tail -n +2 | cut -d, -f1,6";
  sh("requests 901 905 >b.log; latdb --db b.db ingest b.log --run prod --tag v=1; latdb --db b.db "
     "push $URL");
  append(1, 10);
  sh("latdb budget p99=5%; latdb push $URL; there rm prod; there budget --rm '*' p99");
  const std::string said = append(11, 20);
  CHECK_CONTAINS(said, left_out);
  CHECK_CONTAINS(said, "the p99 budget of '*' stays removed");
  CHECK_CONTAINS(sh("latdb --db b.db push $URL v=1"), left_out);
  CHECK(sh(runs + "; there budget --format csv 2>/dev/null | tail -n +2").empty());

  // Naming it brings back that host's part alone, which then goes on as usual.
  sh("latdb push $URL prod");
  append(21, 30);
  CHECK_CONTAINS(sh("latdb --db b.db push $URL"), left_out);
  check_holds(1, 30);

  // Another run may take the name.
  sh("there rm prod; requests 801 803 | latdb --db c.db ingest - --run prod; latdb --db c.db push "
     "$URL");
  CHECK_CONTAINS(sh("latdb --db b.db push $URL"), left_out);
  CHECK(sh(runs) == "prod,3\n");
}

TEST_CASE_FIXTURE(Pushing, "a push and a merge notice samples that SQL has edited since") {
  const std::string note = "as it was before it was edited by SQL";
  sh("requests 1 50 >a.log; latdb ingest --run prod a.log");
  for (const std::string edit :
       {"UPDATE samples SET wall_us = 1 WHERE wall_us = 25000",
        "UPDATE samples SET extra = json_set(extra, '$.host', 'h9') WHERE wall_us = 26000",
        "DELETE FROM samples WHERE wall_us = 27000",
        "UPDATE latdb_series SET name = 'x' WHERE name = 'op1'"}) {
    CAPTURE(edit);
    sh("latdb push $URL prod; rm -f copy.db; latdb --db copy.db pull $URL prod");
    CHECK(sh("latdb push $URL; latdb --db copy.db push $URL").find(note) == std::string::npos);
    sh("sqlite3 latency.db " + shell_quote(edit));
    CHECK_CONTAINS(sh("latdb push $URL"), note);
    CHECK_CONTAINS(sh("latdb --db copy.db merge latency.db"), note);
    sh("there rm prod");
  }
}

TEST_CASE_FIXTURE(Pushing,
                  "a damaged source is not replaced by one that has lost its oldest samples") {
  append(1, 100);
  sh("ask 1 'ALTER TABLE latdb.latdb_sample DELETE WHERE position = 30'; "
     "ask 2 'ALTER TABLE latdb.latdb_sample DELETE WHERE position = 30'; latdb rm prod --until "
     "20s");
  wait_for_deletes();
  CHECK_CONTAINS(refusal("latdb push $URL"), "no longer has the oldest samples");
  CHECK(stored_rows() == "97\n");
  // The other runs still go.
  CHECK_CONTAINS(refusal("requests 1 5 >b.log; latdb ingest b.log; latdb push $URL"),
                 "1 source with 5 samples");
  check_same("report b --by host");
}

TEST_CASE_FIXTURE(Pushing, "a field may outgrow its codes, or come late") {
  const std::string grow = R"sh(grow() {
      seq $1 $2 | awk '{ printf "{\"latency_ms\":%d,\"user\":\"u%d\"%s}\n", $1 % 97, $1 / 2, ($1 > 100 ? ",\"zone\":" $1 % 3 : "") }' >>app.log
      latdb ingest --append --run prod app.log; latdb push $URL
    }; grow )sh";
  for (const char* const lines : {"1 100", "101 3000", "3001 5000", "5001 5100"}) {
    sh(grow + lines);
    check_same("report --by user --where 'user=u*9' --format csv");
    check_same("report --by zone --where 'zone>0' --format csv");
  }
}

TEST_CASE_FIXTURE(Pushing, "samples that SQL inserts are pushed once each") {
  sh("latdb init");
  for (const int first : {1, 101, 201}) {
    sh(fmt::format(
        R"sh(sqlite3 latency.db "INSERT INTO samples (run, wall_us, extra) SELECT 'prod', value * 1000,
               json_object('host', 'h1') FROM generate_series({}, {})"; latdb push $URL; latdb push $URL)sh",
        first, first + 99));
    check_holds(1, first + 99);
  }
}

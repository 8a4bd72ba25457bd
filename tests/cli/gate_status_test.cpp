// A gate exits with 0 only if it has judged, with 1 only on proof, and else with 2.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct GateCases : Sandbox {
  GateCases() { ok("cp $DATA/gate/* ."); }

  int status(const std::string& arguments) const { return run("latdb " + arguments).status; }
  // A column of what `arguments` print, each cell with a semicolon after it.
  std::string cells(const std::string& arguments, const std::string& column) const {
    std::string all;
    for (const TsvRow& row : parse_tsv(run("latdb " + arguments + " --format tsv").out))
      all += row.at(column) + ';';
    return all;
  }
  // Requests to /a, one a second from `start` on. The `cells` are awk for their status and time.
  void write_log(const std::string& file, const std::string& start, int count,
                 const std::string& cells) const {
    ok(fmt::format(R"(awk -v start={} 'BEGIN {{ for (i = 0; i < {}; i++)
        printf "ts=%d name=/a status=%d latency_ms=%d\n", start + i, {} }}' >>{})",
                   start, count, cells, file));
  }
};

}  // namespace

TEST_CASE_FIXTURE(GateCases, "thin series are pooled, by every command that judges") {
  const std::string files = " vllm-base.json vllm-3x-slower.json --gate";
  for (const std::string command :
       {"diff", "diff --format markdown", "diff --format json", "html -o page.html"}) {
    const Outcome outcome = run("latdb " + command + files);
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.out + outcome.err, "ooled by name,seq_len:pow2");
  }
  CHECK_CONTAINS(read("page.html"), "Pooled by name,seq_len:pow2");
  // The prompts differ from round to round.
  write("bench", R"(awk -v by=$1 -v r=$LATDB_ROUND 'BEGIN { for (i = 0; i < 100; i++)
    print "name=chat seq_len=" 1024 + r * 100 + i " wall_us=" (1000 + i) * by }')");
  const Outcome raced = run("latdb race 'sh bench 1' 'sh bench 1.2' --gate");
  CHECK(raced.status == 1);
  CHECK_CONTAINS(raced.out, "Pooled by name,seq_len:pow2");
  // The median request takes 100 ms or so, and the slowest 143.
  CHECK(status("report vllm-base.json --gate --budget p50=130ms") == 0);
  CHECK(status("report vllm-base.json --gate --budget p99=130ms") == 1);
  CHECK(parse_tsv(ok("latdb report vllm-base.json --format tsv")).size() == 189);
}

TEST_CASE_FIXTURE(GateCases, "a sweep that rounds can judge point by point is not pooled") {
  write("bench", R"(awk -v by=$1 -v r=$LATDB_ROUND 'BEGIN { for (i = 1; i <= 200; i++)
    print "name=sort seq_len=" i " wall_us=" (1000 + r % 3) * (i == 77 ? by : 1) }')");
  CHECK(status("race 'sh bench 1' 'sh bench 1.5' --gate") == 1);
  CHECK(
      query("SELECT seq_len, stat FROM latency_gate WHERE base GLOB 'base*' AND head GLOB 'head*' "
            "AND verdict = 'regressed'") == "77|p50");
}

TEST_CASE_FIXTURE(GateCases, "one sample a side fails at ten times, and is not judged at 1.5") {
  CHECK(status("diff one-base.json one-10x.json --gate") == 1);
  CHECK(cells("diff one-10x.json one-base.json --gate", "verdict") ==
        "improved;improved;improved;improved;improved;");
  ok("echo 10.1ms >a; echo 15.2ms >b");
  CHECK_CONTAINS(error("latdb diff a b --gate"), "latdb race");
  CHECK(status("diff a b") == 0);
  CHECK(status("diff a b --gate --noise 10%") == 1);
  CHECK(status("diff a b --gate --noise 0%") == 2);
  ok("echo 10.3ms >a.copy");
  CHECK(status("diff a a.copy --gate --noise 10%") == 0);
  CHECK_CONTAINS(error("latdb diff a b --noise 5"), "--noise takes a percentage");
}

TEST_CASE_FIXTURE(GateCases, "stated noise does not make a verdict of a rare series' one sample") {
  ok("for t in 100 150; do { echo name,wall_us; echo rare,$((t + 1)); seq 1001 1030 | sed "
     "s/^/usual,/; } >$t.csv; done");
  CHECK(cells("diff 100.csv 150.csv -p 0.5 --noise 1%", "verdict") == "too_few_samples;ok;");
}

TEST_CASE_FIXTURE(GateCases, "one request is not held to less than the others scatter by") {
  const auto write_log = [&](const char* file, int rare, int usual_p95) {
    std::string text = fmt::format("name,wall_us\nrare,{}\n", rare);
    for (int i = 0; i < 1000; ++i) text += fmt::format("usual,{}\n", i % 10 ? 1001 : usual_p95);
    write(file, text);
  };
  // Of three comparisons, z is 2.394. A p95 of three times the median has a sigma of 0.668, so two
  // samples may be exp(2.394 * 0.668 * sqrt(2)) = 9.6 times apart.
  write_log("base.csv", 101, 3003);
  write_log("9x.csv", 909, 3003);
  write_log("10x.csv", 1010, 3003);
  CHECK(cells("diff base.csv 9x.csv", "verdict") == "slower;ok;");
  CHECK(cells("diff 9x.csv base.csv", "verdict") == "faster;ok;");
  CHECK(status("diff base.csv 9x.csv --gate") == 2);
  CHECK(cells("diff base.csv 9x.csv --noise 5%", "verdict") == "too_few_samples;ok;");
  CHECK(status("diff base.csv 10x.csv --gate") == 1);
  write_log("steady.csv", 101, 1200);
  write_log("steady-3x.csv", 303, 1200);
  CHECK(status("diff steady.csv steady-3x.csv --gate") == 1);
}

TEST_CASE_FIXTURE(GateCases, "two executions of one binary are no regression") {
  const Outcome outcome = run("latdb diff aa-a.json aa-b.json --gate --format markdown");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.starts_with("**Head's samples are slower, but a rerun's might be too."));
  CHECK(outcome.out.find("regressed") == std::string::npos);
  CHECK_CONTAINS(outcome.out, "latdb race");
  CHECK_CONTAINS(outcome.err, "latdb race");
  CHECK(status("diff aa-a.json aa-b.json --strict") == 1);
  CHECK(status("diff aa-a.json aa-b.json --gate --noise 0%") == 1);
  CHECK(status("diff aa-b.json aa-a.json --gate") == 0);
  CHECK_CONTAINS(cells("diff aa-b.json aa-a.json -p 0.5", "verdict"), "faster");
}

TEST_CASE_FIXTURE(GateCases, "a gate does not pass with half of a side's samples unjudged") {
  CHECK_CONTAINS(error("latdb diff ids-base.log ids-head.log --name-field url --gate -p 0.5"),
                 "50% of a side's samples");
  CHECK(status("html -o page.html ids-base.log ids-head.log --name-field url --gate -p 0.5") == 2);
  ok("sed -i 1d ids-base.log ids-head.log");
  CHECK(status("diff ids-base.log ids-head.log --name-field url --gate -p 0.5") == 0);
}

TEST_CASE_FIXTURE(GateCases, "a slower route fails the gate, though no id comes twice") {
  CHECK(status("diff ids-base.log ids-head.log --gate -p 0.5") == 1);
}

TEST_CASE_FIXTURE(GateCases, "a race that noise leaves undecided passes, unless it looks slower") {
  const std::string base = "race --gate --unit us 'echo $((1000 + LATDB_ROUND * 37 % 41 * 20))' ";
  const Outcome even = run("latdb " + base + "'echo $((1000 + LATDB_ROUND * 11 % 41 * 20))'");
  CHECK(even.status == 0);
  CHECK_CONTAINS(even.out, "inconclusive");
  CHECK_CONTAINS(error("latdb " + base + "'echo $((1080 + LATDB_ROUND * 11 % 41 * 20))'"),
                 "More rounds");
  CHECK_CONTAINS(error("latdb " + base + "'echo 1001' --rounds 2"), "needs 3 rounds");
}

TEST_CASE_FIXTURE(
    GateCases,
    "a tail that looks far worse, or over its limit, is not passed for want of samples") {
  write_log("base.log", "1772355600", 200, "200, 100 + i % 7");
  write_log("far.log", "1772365600", 200, "200, i % 10 ? 100 + i % 7 : 5000");
  write_log("near.log", "1772365600", 200, "200, i % 60 ? 100 + i % 7 : 210");
  CHECK_CONTAINS(error("latdb diff base.log far.log --gate"), "p99 needs 437 samples, has 200");
  CHECK(status("diff base.log near.log --gate") == 0);
  CHECK_CONTAINS(error("latdb diff base.log near.log --gate --budget p99=200ms"),
                 "could not judge the limit p99=200ms");
}

TEST_CASE_FIXTURE(GateCases, "a history of prompts that never recur is pooled") {
  ok(R"(for run in $(seq 22); do
      awk -v r=$run 'BEGIN { for (i = 0; i < 40; i++) print "name=chat seq_len=" 1024 + r * 40 + i " wall_us=" (r > 20 ? 200 : 100) }' |
        latdb ingest - --run r$run --at $((1780000000 + run))
    done)");
  const Outcome outcome = run("latdb trend --gate");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "pooled by name,seq_len:pow2");
}

TEST_CASE_FIXTURE(GateCases, "a log in which every request failed passes no gate") {
  const Outcome outcome = run("latdb report all-502.log --gate --budget p99=200ms");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "A failed sample is over any limit");
  CHECK(cells("report all-502.log --budget p99=200ms,failed=1%", "broken") == "failed=1%;");
  CHECK(status("report all-502.log --gate --budget p99=200ms,failed=100%") == 0);
  ok("sed 1d all-502.log >again.log");
  CHECK_CONTAINS(error("latdb diff all-502.log again.log --gate"), "every sample of head failed");
  CHECK(status("diff all-502.log again.log --gate --budget p99=200ms") == 1);
}

TEST_CASE_FIXTURE(GateCases, "a comparison counts failures against a limit, or their own budget") {
  write_log("base.log", "1772355600", 1000, "i % 50 ? 200 : 502, 10");
  write_log("head.log", "1772365600", 1000, "i % 50 ? 200 : 502, 10");
  write_log("clean.log", "1772365600", 1000, "200, 10");
  ok("latdb ingest base.log; latdb ingest head.log --pack");
  for (const std::string runs : {"diff --gate base head", "diff --gate base.log head.log"}) {
    CHECK(status(runs) == 0);
    CHECK(cells(runs + " --budget p99=50ms", "p99_note") ==
          "20 of 1,000 samples failed or are over the limit of 50ms;");
    CHECK(status(runs + " --budget p99=50ms") == 1);
    CHECK(status(runs + " --budget p98=50ms") == 0);
    CHECK(status(runs + " --budget p99=50ms,failed=2%") == 0);
    CHECK(status(runs + " --budget failed=1.9%") == 1);
  }
  CHECK(status("diff --gate clean.log head") == 1);
  CHECK(status("diff --gate clean.log head --budget failed=2%") == 0);

  const std::string verdicts =
      "SELECT stat, verdict, head_failed_pct FROM latency_gate WHERE base = 'base' AND head = "
      "'head' ORDER BY 1";
  ok("latdb budget p99=50ms");
  CHECK(status("diff --gate base.log head.log") == 1);
  CHECK(query(verdicts) == "p50|ok|\np99|regressed|");
  ok("latdb budget failed=1%");
  CHECK(query(verdicts) == "failed|now_failing|2\np50|ok|\np99|ok|");
}

TEST_CASE_FIXTURE(GateCases, "a limit also holds a series that only head has") {
  write_log("base.log", "1772355600", 1000, "200, 10");
  ok("{ cat base.log; head -n 100 base.log | sed 's,/a,/new,; s/=10$/=900/'; } >head.log");
  CHECK(cells("diff base.log head.log --gate --budget p50=1s", "verdict") == "ok;added;");
  CHECK(cells("diff base.log head.log --gate --budget p50=0.5s", "verdict") == "ok;regressed;");
}

TEST_CASE_FIXTURE(GateCases, "a stray date is not the end of a run") {
  CHECK(status("report future-ts.log --since 15m --gate --budget p99=200ms") == 1);
  ok("latdb ingest future-ts.log; latdb ingest future-ts.log --run packed --pack");
  for (const std::string run : {"future-ts", "packed"}) {
    // The last 11 seconds, and the stray itself.
    CHECK(cells("report " + run + " --since 10s", "n") == "12;");
    CHECK(cells("report " + run + " --until 10s", "n") == "39;");
  }
  CHECK(query("SELECT sum(n) FROM slices('packed', '--since 10s')") == "12");
  ok("latdb rm packed; latdb rm future-ts --until 20s");
  CHECK(query("SELECT count(*) FROM samples") == "22");
  CHECK(cells("trend --every 10s", "n") == "1;10;10;");
}

TEST_CASE_FIXTURE(GateCases,
                  "a few strays at any dates are passed over, and a new stretch is not") {
  write_log("a.log", "1772355600", 600, "200, 10");
  write_log("a.log", "1772455600", 2, "200, 10");
  write_log("a.log", "1872455600", 1, "200, 10");
  CHECK(cells("report a.log --since 9s", "n") == "13;");
  write_log("a.log", "1872455601", 30, "200, 10");
  CHECK(cells("report a.log --since 9s", "n") == "10;");
  for (int night = 0; night < 9; ++night)
    write_log("b.log", std::to_string(1772355600 + night * 86400), 1, "200, 10");
  CHECK(cells("report b.log --since 1h", "n") == "1;");
}

TEST_CASE_FIXTURE(GateCases, "a gate on an appended log counts back from now") {
  const std::string gate = "report --since 5m --gate --budget p99=200ms";
  ok("latdb ingest --append stale.log");
  CHECK_CONTAINS(error("latdb " + gate), "its last sample is from 2026-12-01T10:00:49");
  CHECK(status("report --since 5m") == 0);
  CHECK(status(gate + " stale.log") == 0);

  write_log("app.log", "$(($(date +%s) - 4000))", 100, "200, 900");
  write_log("app.log", "$(($(date +%s) + 9000000))", 1, "200, 10");
  ok("rm latency.db; latdb ingest --append app.log");
  CHECK(status(gate) == 2);
  CHECK(status("diff app app --gate --base-where 'ts<-5m' --head-where 'ts>=-5m'") == 2);
  CHECK(status("trend --every 1s --since 5m --gate") == 2);
  write_log("app.log", "$(($(date +%s) - 60))", 50, "200, 10");
  ok("latdb ingest --append app.log");
  CHECK(status(gate) == 0);
  CHECK(cells(gate, "n") == "50;");

  write_log("east.log", "$(($(date +%s) + 3600))", 100, "200, 10");
  ok("latdb ingest --append east.log");
  CHECK_CONTAINS(error("latdb " + gate), "may be local times");
}

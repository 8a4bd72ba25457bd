#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// /a takes 1 to 100 ms in the first hour and 101 to 200 ms in the second. Of /b's four requests,
// one is quick, one is slow, one fails quickly and one has no time.
struct Objective : Sandbox {
  Objective() {
    std::string log = "ts,route,status,latency_ms,db_ms,bytes\n";
    for (int i = 1; i <= 200; ++i)
      log += fmt::format("2026-03-01T0{}:00:00Z,/a,200,{},{},{}\n", (i - 1) / 100, i, i / 2.0, i);
    for (const char* request : {"200,5", "200,500", "503,1", "200,"})
      log += fmt::format("2026-03-01T00:00:00Z,/b,{},1,1\n", request);
    write("log.csv", log);
    ok("latdb ingest log.csv");
  }

  std::string column(const std::string& options, const std::string& name) const {
    std::string cells;
    for (const TsvRow& row : parse_tsv(run("latdb report --format tsv " + options).out))
      cells += row.at(name) + ';';
    return cells;
  }
  int status(const std::string& options) const { return run("latdb report " + options).status; }
};

}  // namespace

TEST_CASE_FIXTURE(Objective, "met_pct counts failures and requests without a time as missed") {
  CHECK(column("--slo 150ms", "met_pct") == "75.0;25.0;");
  CHECK(column("log.csv --slo 0.15s", "met_pct") == "75.0;25.0;");
  CHECK(column("--slo 150ms --every 1h", "met_pct") == "100.0;50.0;25.0;");
  CHECK(column("--slo 150ms --by status", "met_pct") == fmt::format("{};0.0;", 15100.0 / 203));
  CHECK(column("--slo 10ms --metric db_ms --where route=/a", "met_pct") == "10.0;");
  CHECK_CONTAINS(ok("latdb report --slo 150ms --every 1h -p 0.9 --format csv"),
                 ",p90_us,window_start,met_pct,total_us,per_s,failed_pct,goodput_per_s\n");
  CHECK_CONTAINS(ok("latdb report --slo 150ms --by source"), "74.019%");
  CHECK(query("SELECT sum(n_met), sum(n_samples) FROM slices('log', '--slo 150ms')") == "151|204");
  CHECK_CONTAINS(error("latdb report --slo 150"),
                 "--slo: wall_us is a time, so it takes one with a unit");
}

TEST_CASE_FIXTURE(Objective, "a request meets an objective on a list only if every element does") {
  write("itl.jsonl",
        "{\"latency_ms\":9,\"itl_ms\":[1,2]}\n{\"latency_ms\":9,\"itl_ms\":[1,7,1]}\n");
  ok("latdb ingest itl.jsonl --value latency_ms");
  CHECK(column("itl --metric itl_ms --slo 2ms", "met_pct") == "50.0;");
}

TEST_CASE_FIXTURE(Objective, "the gate holds each row to its limits") {
  const std::string gate = "--gate --budget failed=25% ";
  CHECK(status(gate + "--budget p99=500ms") == 0);
  CHECK(status(gate + "--budget p99=499ms") == 1);
  CHECK(status("--budget p99=499ms") == 0);
  CHECK(column(gate + "--budget p50=100ms,p90=179ms", "broken") == "p90=179ms;p90=179ms;");
  CHECK(column(gate + "--budget p50=100ms --every 1h", "verdict") == "ok;broken;ok;");
  CHECK(status(gate + "--budget p50=100ms --until 2026-03-01T01:00Z") == 0);
  CHECK(column("--gate --slo 150ms --budget met=75%", "broken") == ";met=75%;");
  CHECK(status("--gate --budget p50=1s --where wall_us=") == 2);
  write("down.csv", "route,status,latency_ms\n/a,200,1\n/b,503,\n");
  CHECK(column("down.csv --gate --budget p50=1s", "verdict") == "ok;broken;");
}

TEST_CASE_FIXTURE(Objective, "a failed sample is over any limit, unless failures have a budget") {
  // Of /b's three samples that can be placed, the failure is the slowest and 500 ms the median.
  for (const std::string run : {"log", "log.csv"}) {
    CHECK(column(run + " --gate --budget p50=500ms", "verdict") == "ok;ok;");
    CHECK(column(run + " --gate --budget p50=499ms", "verdict") == "ok;broken;");
    CHECK(column(run + " --gate --budget p67=9s", "verdict") == "ok;broken;");
    CHECK(column(run + " --gate --budget p67=9s,failed=24%", "broken") == ";failed=24%;");
  }
  ok("latdb budget '*' p67=9s; latdb pack log");
  CHECK(column("log.csv --gate", "verdict") == "ok;broken;");
  CHECK(column("log --gate --metric db_ms --budget p76=9s", "broken") == ";p76=9s;");
}

TEST_CASE_FIXTURE(Objective, "a budget for failures does not pass statuses that no rule covers") {
  write("jobs.csv", "status,latency_ms\nok,1\nkilled,1\nok,1\nok,1\n");
  CHECK_CONTAINS(error("latdb report jobs.csv --gate --budget failed=1%"), "'killed' (1)");
  CHECK(status("jobs.csv --gate --budget failed=1% --failed status=killed") == 1);
  CHECK(status("jobs.csv --gate --budget failed=30% --failed status=killed") == 0);
  CHECK(status("jobs.csv --gate --budget p99=1s") == 0);
}

TEST_CASE_FIXTURE(Objective, "two budgets for one statistic are refused, and not one dropped") {
  for (const char* command :
       {"report --budget p99=1ms --budget p99=1s", "diff log log --budget p99=10%,p99=1s",
        "trend --budget p50=1s --budget p50=5%", "budget '*' p99=10% p99=1s"})
    CHECK_CONTAINS(error(std::string("latdb ") + command), "one budget at a time");
}

TEST_CASE_FIXTURE(Objective, "a gate does not pass a run of which half has no limit") {
  ok("latdb budget /b p50=1s");
  CHECK_CONTAINS(error("latdb report --gate"), "could not judge 98% of the samples");
  CHECK(run("latdb report --gate --format markdown")
            .out.starts_with("**Too little could be judged.**"));
  CHECK(ok("latdb report --gate --where name=/b --format markdown")
            .starts_with("**The limits hold in 1 row.**"));
}

TEST_CASE_FIXTURE(Objective, "of the stored budgets, the most particular limit applies") {
  CHECK_CONTAINS(error("latdb report --gate"), "no series with times has a limit");
  ok("latdb budget '*' p99=200ms; latdb budget /a p99=5%; latdb budget /b p99=1s failed=25%");
  CHECK(status("--gate") == 0);
  CHECK(column("--gate --budget p99=190ms", "verdict") == "broken;broken;");
  ok("latdb budget '*' p99=190ms");
  CHECK(column("--gate", "broken") == "p99=190ms;;");
  CHECK_CONTAINS(run("latdb report --gate --by status").err, "only those for '*' apply");
  CHECK_CONTAINS(error("latdb report --gate --metric bytes"), "since their series have no limit");
  CHECK_CONTAINS(error("latdb report --gate --metric bytes --budget p99=1s"),
                 "not a budget for bytes");
  CHECK_CONTAINS(error("latdb report --gate --budget p99=10%"), "needs a base");
  CHECK_CONTAINS(error("latdb report --gate --budget met=99%"), "needs --slo");
}

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct Commits : Sandbox {
  // Ingests runs c1 to cN of five series, s1 to s5. `time` is awk, of the commit c and series s.
  void ingest(int commits, std::string_view time, std::string_view options = "") const {
    ok(fmt::format(R"(for c in $(seq {}); do
        awk -v c=$c 'BEGIN {{ print "name,wall_us"; for (s = 1; s <= 5; s++) {{
          t = {}; if (t) printf "s%d,%.3f\n", s, t * s * (1 + (c * 7 + s * c * c) % 5 / 1000) }} }}' |
          latdb ingest - --run c$c --tag commit=sha$c --at $((1780000000 + c * 60)) {}
      done)",
                   commits, time, options));
  }
  std::string alerts() const {
    return query(
        "PRAGMA trusted_schema = 0; SELECT name, position, alert_since, suite_alert "
        "FROM latency_trend WHERE p50_alert ORDER BY 1, 2");
  }
  int status(const std::string& options) const {
    return run("latdb trend --gate " + options).status;
  }
};

// The machine is up to 60% slower from one run to the next, for all series alike.
constexpr std::string_view restless = "100 * (1 + (c * 5) % 7 / 10)";

}  // namespace

TEST_CASE_FIXTURE(Commits, "trend --gate names the first run at the new level, and its tags") {
  ingest(13, "s == 2 && c > 10 ? 130 : 100", "--tag branch=main");
  CHECK(alerts() == "s2|12|11|0\ns2|13|11|0");
  const Outcome outcome = run("latdb trend --gate");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.out, "c11        branch=main commit=sha11");
  CHECK_CONTAINS(outcome.err,
                 "the gate failed: s2 is slower since run 'c11' (branch=main commit=sha11)");
  CHECK(run("latdb trend").status == 0);
  CHECK(status("--format json --limit 1") == 1);
  CHECK(status("s1") == 0);
  CHECK(status("--budget p50=40%") == 0);
  CHECK_CONTAINS(error("latdb trend --budget p99=5%"), "alerts are on p50");

  ok("printf 'name,wall_us\\ns2,200\\n' | latdb ingest - --tag branch=fix");
  CHECK(status("") == 0);
  CHECK(status("--tag branch=main") == 1);
  ok("latdb budget s2 p50=40%");
  CHECK(status("--tag branch=main") == 0);
}

TEST_CASE_FIXTURE(Commits, "the other series take the machine's noise out of a history") {
  ingest(14, fmt::format("{} * (s == 2 && c > 11 ? 1.2 : 1)", restless), "--tag branch=main");
  CHECK(alerts() == "s2|13|12|0\ns2|14|12|0");
  CHECK(status("s2 --tag branch=main") == 1);
  CHECK(query("SELECT name, run, p50_step_pct, round(p50_relative_step_pct) FROM latency_trend "
              "WHERE coalesce(p50_step_pct, p50_relative_step_pct)") == "s2|c12||20.0");
  CHECK_CONTAINS(ok("latdb trend"), "relative to the suite");
}

TEST_CASE_FIXTURE(Commits, "a slowdown of the whole suite alerts, and a speedup of the rest not") {
  ingest(12, "(100 + c % 3) * (c > 10 && s > 1 ? 1.5 : 1)");
  CHECK(alerts() == "s2|12|11|1\ns3|12|11|1\ns4|12|11|1\ns5|12|11|1");
  CHECK_CONTAINS(ok("latdb trend"), "with the whole suite");
  ingest(12, "(100 + c % 3) * (c > 10 && s > 1 ? 0.5 : 1)", "--replace");
  CHECK(alerts().empty());
  CHECK_CONTAINS(ok("latdb trend --gate"), "No alert in 5 series.");
  // The machine's own moves are 10%, so that sigma is about 7%.
  ingest(12, "(100 + c % 2 * 10) * (c > 10 && s > 1 ? 0.78 : 1)", "--replace");
  CHECK(alerts().empty());
}

TEST_CASE_FIXTURE(Commits, "the gate passes a short history and a series that is gone") {
  ingest(6, "c > 4 ? 200 : 100");
  const Outcome young = run("latdb trend --gate");
  CHECK(young.status == 0);
  CHECK_CONTAINS(young.err, "nothing was judged: an alert takes 7 runs");
  ingest(13, "s != 2 ? 100 : c == 13 ? 0 : c > 10 ? 200 : 100", "--replace");
  CHECK(alerts() == "s2|12|11|0");
  CHECK(status("") == 0);
}

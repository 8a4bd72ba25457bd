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
  ingest(23, "s == 2 && c > 20 ? 130 : 100", "--tag branch=main");
  CHECK(alerts() == "s2|22|21|0\ns2|23|21|0");
  const Outcome outcome = run("latdb trend --gate");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.out, "c21        branch=main commit=sha21");
  CHECK_CONTAINS(outcome.err,
                 "the gate failed: s2 is slower since run 'c21' (branch=main commit=sha21)");
  CHECK(run("latdb trend --gate --format markdown")
            .out.starts_with("**An alert stands in 1 of 5 series.**"));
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
  ingest(23, fmt::format("{} * (s == 2 && c > 21 ? 1.2 : 1)", restless), "--tag branch=main");
  CHECK(alerts() == "s2|23|22|0");
  CHECK(status("s2 --tag branch=main") == 1);
  CHECK(query("SELECT name, run, p50_step_pct, round(p50_relative_step_pct) FROM latency_trend "
              "WHERE coalesce(p50_step_pct, p50_relative_step_pct)") == "s2|c22||20.0");
  CHECK_CONTAINS(ok("latdb trend"), "relative to the suite");
}

TEST_CASE_FIXTURE(Commits, "a slowdown of the whole suite alerts, and a speedup of the rest not") {
  ingest(22, "(100 + c % 3) * (c > 20 && s > 1 ? 1.5 : 1)");
  CHECK(alerts() == "s2|22|21|1\ns3|22|21|1\ns4|22|21|1\ns5|22|21|1");
  CHECK_CONTAINS(ok("latdb trend"), "with the whole suite");
  ingest(22, "(100 + c % 3) * (c > 20 && s > 1 ? 0.5 : 1)", "--replace");
  CHECK(alerts().empty());
  CHECK_CONTAINS(ok("latdb trend --gate"), "No alert in 5 series.");
  // The machine's own moves are 10%, so that sigma is about 7%.
  ingest(22, "(100 + c % 2 * 10) * (c > 20 && s > 1 ? 0.78 : 1)", "--replace");
  CHECK(alerts().empty());
}

TEST_CASE_FIXTURE(Commits, "the gate passes a short history and a series that is gone") {
  ingest(19, "c > 14 ? 200 : 100");
  const std::string remark = "history of 5 series is too short to judge, which takes 20 runs";
  CHECK_CONTAINS(ok("latdb trend --gate"), remark);
  CHECK_CONTAINS(ok("latdb trend --gate --format csv 2>&1 >/dev/null"), remark);
  ingest(23, "s != 2 ? 100 : c == 23 ? 0 : c > 20 ? 200 : 100", "--replace");
  CHECK(alerts() == "s2|22|21|0");
  CHECK_CONTAINS(ok("latdb trend --gate"), "The latest runs lack s2, where an alert stood.");
}

TEST_CASE_FIXTURE(Commits, "an alert stands until its level is accepted") {
  ingest(32, "s < 3 && c > 20 ? 130 : 100");
  CHECK_CONTAINS(run("latdb trend --gate").err, "latdb accept c32");
  CHECK_CONTAINS(error("latdb accept c32 --name s9"), "s9");
  CHECK_CONTAINS(error("latdb accept --name s1"), "name the run");
  ok("latdb accept c20");
  CHECK(status("") == 1);
  CHECK(run("latdb accept commit=sha25 --name s1 --note \"it's a checksum\"").err ==
        "accepted the level of 1 series in run 'c25'\n");
  CHECK(status("s1") == 0);
  CHECK(status("") == 1);
  ok("latdb accept c32");
  for (const char* options : {"", "--where name=s2", "--by name"}) CHECK(status(options) == 0);
  CHECK(ok("latdb accept --format csv | cut -d, -f1-3") ==
        "run,pattern,note\nc20,*,\nc25,s1,it's a checksum\nc32,*,\n");

  ok("latdb --db merged.db merge latency.db; latdb --db merged.db trend --gate; latdb accept --rm "
     "c32");
  CHECK(status("") == 1);
  CHECK_CONTAINS(error("latdb accept --rm c32"), "has been accepted");
  ok("latdb rm c25; latdb check");
  CHECK(query("SELECT run FROM acceptances") == "c20");
}

TEST_CASE_FIXTURE(Commits, "a creep in steps within the budget alerts") {
  const std::string statuses = ok(R"(i=0; while read -r ms; do i=$((i + 1))
      echo "$ms" | latdb ingest - --unit ms --run r$i --at $((1780000000 + i))
      latdb trend --gate >/dev/null && printf 0 || printf $?
    done <$DATA/gate/creep.txt)");
  // Runs 13 to 20 are the first eight that are 8% or more over the first six.
  CHECK(statuses == std::string(19, '0') + std::string(17, '1'));
}

TEST_CASE_FIXTURE(Commits, "a step of two runs at the end is placed and sized rightly") {
  ok(R"(i=0; while read -r ms; do i=$((i + 1))
      echo "$ms" | latdb ingest - --unit ms --run r$i --at $((1780000000 + i))
    done <$DATA/gate/step-early.txt)");
  CHECK(query("SELECT position, round(p50_step_pct) FROM latency_trend WHERE p50_step_pct") ==
        "27|24.0");
}

TEST_CASE_FIXTURE(Commits, "a rate alerts when it falls") {
  ok(R"sh(for c in $(seq 22); do
      echo "wall_us=5 up_per_s=$((c > 20 ? 120 : 100)) down_per_s=$((c > 20 ? 80 : 100))" |
        latdb ingest - --run c$c --at $((1780000000 + c))
    done)sh");
  CHECK(status("--metric up_per_s") == 0);
  CHECK(status("--metric down_per_s") == 1);
  CHECK(status("--metric down_per_s:lower") == 0);
  CHECK(status("--budget down_per_s:p50=25%") == 0);
  CHECK(status("") == 0);
  ok("latdb budget '*' down_per_s:p50=10%");
  CHECK(status("") == 1);
}

TEST_CASE_FIXTURE(Commits, "runs that fail quickly neither pass nor lower the level") {
  ok(R"(add() { echo "wall_us=$2 status=$3" | latdb ingest - --run c$1 --at $((1780000000 + $1)); }
    for c in $(seq 20); do add $c 100 200; done; for c in $(seq 21 26); do add $c 1 502; done
    latdb trend --gate 2>reason || echo $? >status
    add 27 100 200; add 28 100 200)");
  CHECK(read("status") == "2\n");
  CHECK_CONTAINS(read("reason"), "mostly failed");
  CHECK(status("") == 0);
}

TEST_CASE_FIXTURE(Commits, "a tag of commits is no reason to part a history") {
  ok(R"sh(for c in $(seq 12); do
      echo $c | latdb ingest - --unit us --run r$c --tag commit=c$((c / 3)) --tag build=$((c / 3)) \
        --tag parent=3f2a9c$((c % 2)) --tag machine=m$((c % 2))
    done)sh");
  CHECK(ok("latdb trend 2>&1 | grep -o -- '--by-tag [a-z]*'") == "--by-tag machine\n");
}

TEST_CASE_FIXTURE(Commits, "a history of two machines does not hide what got slower on both") {
  const std::string machines = "--tag machine=m$((c % 2))";
  ingest(44, "100 * (1 + c % 2)", machines);
  CHECK(status("") == 0);
  ingest(50, "100 * (1 + c % 2) * (c > 44 ? 1.5 : 1)", machines);
  const Outcome outcome = run("latdb trend --gate");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "parted as by --by-tag machine");
  ok("latdb accept c49; latdb accept c50");
  CHECK(status("") == 0);
}

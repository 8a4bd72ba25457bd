// diff and trend on selections, and on runs chosen by their tags.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// `line(i, noise)` gives a record, where noise is uniform from 0.9 to 1.1.
std::string noisy_log(const std::string& header, int records, std::uint64_t seed,
                      const auto& line) {
  std::mt19937_64 random(seed);
  std::string log = header + '\n';
  for (int i = 0; i < records; ++i)
    log += line(i, 0.9 + static_cast<double>(random() % 2001) / 10'000) + '\n';
  return log;
}

std::string verdicts(const Outcome& outcome, const char* key) {
  std::string text;
  for (const TsvRow& row : parse_tsv(outcome.out))
    text += fmt::format("{} {}|", row.at(key), row.at("p50_verdict"));
  return text;
}

// Host b is 30% slower, and in the second hour so is the time to the first token.
struct SlowHost : Sandbox {
  SlowHost() {
    write("prod.csv",
          noisy_log("ts,name,host,latency_us,ttft_us,bytes", 2400, 1, [](int i, double noise) {
            return fmt::format("{},chat,{},{:.0f},{:.0f},{}", 1'772'323'200 + i * 3,
                               i % 3 == 0 ? "b" : "a", (i % 3 == 0 ? 1300 : 1000) * noise,
                               (i >= 1200 ? 130 : 100) * noise, i % 7 - 1);
          }));
    ok("latdb ingest prod.csv");
  }
};

}  // namespace

TEST_CASE("series too thin to judge are pooled by the ranges that find the regression") {
  const Sandbox box;
  for (const auto& [name, factor] : {std::pair{"base", 1.0}, {"head", 1.3}}) {
    box.write(name + std::string(".csv"),
              noisy_log("name,seq_len,wall_us", 3000, name[0] == 'b' ? 1 : 2,
                        [by = factor](int i, double noise) {
                          const int length = 1024 + i * 7 % 3072;
                          return fmt::format("prefill,{},{:.0f}", length,
                                             length * noise * (length >= 2048 ? by : 1));
                        }));
  }
  box.ok("latdb ingest base.csv head.csv");
  for (const std::string runs :
       {"base head", "base.csv head.csv", "base head.csv", "base head --by name,seq_len:pow2"}) {
    const Outcome pooled = box.run("latdb diff --gate --noise 2% --format tsv " + runs);
    CHECK(pooled.status == 1);
    const std::vector<TsvRow> rows = parse_tsv(pooled.out);
    CHECK(rows.at(0).at("p50_verdict") != "regressed");
    CHECK(rows.at(1).at("seq_len") + ' ' + rows.at(1).at("p50_verdict") == "[2048,4096) regressed");
    CHECK((pooled.err.find("pooled by name,seq_len:pow2") != std::string::npos) !=
          runs.ends_with("pow2"));
  }
  CHECK(parse_tsv(box.ok("latdb diff --by name,seq_len,labels --format tsv")).size() == 3000);
}

TEST_CASE_FIXTURE(SlowHost, "two hosts of one run are compared, even if the host is a label") {
  ok("latdb ingest prod.csv --run labelled --label host");
  for (const std::string runs : {"prod prod", "labelled labelled", "prod.csv prod.csv"}) {
    const Outcome outcome =
        run("latdb diff --gate --noise 2% --format tsv --base-where host=a --head-where host=b " +
            runs);
    CHECK(outcome.status == 1);
    CHECK(verdicts(outcome, "name") == "chat regressed|");
    CHECK(parse_tsv(outcome.out).at(0).at("n_head") == "800");
  }
  CHECK_CONTAINS(ok("latdb diff prod prod --base-where host=a --head-where host=b"),
                 "Base is 'prod where host=a', head is 'prod where host=b'.");
  CHECK_CONTAINS(error("latdb diff prod prod --gate --where host=a"), "the same run");
  CHECK_CONTAINS(ok("latdb diff prod labelled --where host=a"), "Only --where 'host=a'.");
}

TEST_CASE_FIXTURE(SlowHost, "the gate judges the metrics named, here in two hours of one run") {
  const std::string diff =
      "latdb diff prod prod --gate --noise 2% --format tsv --where host=a "
      "--base-where 'ts<2026-03-01T01:00Z' --head-where 'ts>=2026-03-01T01:00Z' ";
  CHECK(run(diff).status == 0);
  const Outcome both = run(diff + "--metric wall_us --metric ttft");
  CHECK(both.status == 1);
  CHECK(verdicts(both, "metric") == "wall_us ok|ttft regressed|");
  CHECK(run(diff + "--metric ttft --budget p50=50%,p99=50%").status == 0);
  CHECK_CONTAINS(error(diff + "--metric bytes"), "has negative values");
  CHECK_CONTAINS(error(diff + "--metric bytes --where 'bytes>0' --budget p50=5ms"),
                 "'p50=5ms' is not a budget for bytes");
}

TEST_CASE_FIXTURE(SlowHost, "a slice has the verdicts and intervals of the same samples as a run") {
  ok("awk -F, 'NR == 1 || $3 == \"a\"' prod.csv >a.csv; awk -F, 'NR == 1 || $3 == \"b\"' prod.csv "
     ">b.csv");
  CHECK(ok("latdb diff prod prod --base-where host=a --head-where host=b --by-stat --format csv | "
           "cut -d, -f3-") == ok("latdb diff a.csv b.csv --by-stat --format csv | cut -d, -f3-"));
}

TEST_CASE_FIXTURE(SlowHost, "stored budgets follow the name, and a grouping without it says so") {
  ok("latdb budget chat p50=50%,p99=50%");
  const std::string diff =
      "latdb diff prod prod --gate --noise 2% --base-where host=a --head-where host=b --by ";
  CHECK(run(diff + "name").status == 0);
  const Outcome unnamed = run(diff + "source");
  CHECK(unnamed.status == 1);
  CHECK_CONTAINS(unnamed.err, "only those for '*' apply");
}

TEST_CASE("a failed execution fails the gate whatever the selection") {
  const Sandbox box;
  box.write("base.csv", "name,wall_us,failed,host\nget,5,0,a\n");
  box.write("head.csv", "name,wall_us,failed,host\nget,5,0,a\n(execution failed),,1,\n");
  for (const std::string options :
       {"", "--by host", "--where host=a", "--metric wall_us --metric failed"}) {
    CHECK(box.run("latdb diff base.csv head.csv --gate " + options).status == 1);
  }
}

TEST_CASE("a metric must be the same kind of number in both runs") {
  const Sandbox box;
  box.write("base.csv", "wall_us,wait_ms\n1,2\n");
  box.write("head.csv", "wall_us,wait\n1,2\n");
  box.write("none.csv", "wall_us\n1\n");
  CHECK_CONTAINS(box.error("latdb diff base.csv head.csv --metric wait"),
                 "is a time in run 'base.csv'");
  CHECK_CONTAINS(box.run("latdb diff base.csv none.csv --metric wait").err,
                 "'wait' is not a field of none.csv");
}

TEST_CASE("a time is found in whichever unit or spelling each run and source has it") {
  const Sandbox box;
  box.write("ms.csv", "wall_us,ttft_ms\n1,100\n");
  box.write("s.csv", "wall_us,ttft_s\n1,0.2\n");
  box.write("own.csv", "wall_us,ttft\n1,300ms\n");
  box.write("latency.csv", "ttft_us\n400000\n");
  box.write("none.csv", "wall_us\n1\n");
  for (const auto& [head, p50] :
       {std::pair{"s", "200000"}, {"own", "300000"}, {"latency", "400000"}}) {
    const std::string diff =
        fmt::format("latdb diff ms.csv {}.csv --metric ttft_ms --format tsv", head);
    CHECK(parse_tsv(box.ok(diff)).at(0).at("p50_head_us") == p50);
  }
  box.ok("latdb ingest --run all *.csv");
  const auto count = [&](const std::string& options) {
    return parse_tsv(box.ok("latdb report --format tsv " + options)).at(0).at("n");
  };
  CHECK(count("--metric ttft_ms") == "4");
  CHECK(count("--where 'ttft_ms>150'") == "3");
  CHECK(count("--where 'ttft_ms=*'") == "4");
  CHECK(count("--where ttft_ms=") == "1");
  CHECK(count("--where 'ttft_ms!='") == "4");
  CHECK_CONTAINS(box.error("latdb diff ms.csv none.csv --gate --metric ttft_ms --metric wall_us"),
                 "could judge nothing of --metric 'ttft_ms'");
}

TEST_CASE_FIXTURE(SlowHost, "sides that cannot pair are refused") {
  const std::string diff = "latdb diff prod prod --base-where host=a ";
  CHECK_CONTAINS(error(diff + "--head-where host=z"), "matches --head-where 'host=z'");
  CHECK_CONTAINS(error(diff + "--head-where host=b --by host"), "no group could pair");
}

TEST_CASE_FIXTURE(SlowHost, "with --every, the windows are the points of a trend") {
  std::string steps;
  for (const TsvRow& row : parse_tsv(ok("latdb trend --every 10m --metric ttft --format tsv"))) {
    CHECK(row.at("run") == "prod");
    if (!row.at("p50_step_pct").empty()) steps += row.at("window_start") + ' ' + row.at("position");
  }
  CHECK(steps == "2026-03-01T01:00:00Z 7");
}

TEST_CASE("a history that mixes machines says so, and --by-tag shows the step that it hid") {
  const Sandbox box;
  // The small machine takes twice as long. From day 11 both take a fifth longer.
  box.ok(R"sh(machines=(small large)
    for day in $(seq 20); do
      echo $(((day % 2 ? 1000 : 2000) * (day > 10 ? 12 : 10) / 10 + day % 3)) |
        latdb ingest - --unit us --run d$day --at 2026-03-$(printf %02d $day) \
          --tag machine=${machines[day % 2]} --tag commit=c$(((day + 1) / 2))
    done)sh");
  const Outcome mixed = box.run("latdb trend");
  CHECK_CONTAINS(mixed.out, "No lasting step.");
  CHECK_CONTAINS(mixed.err, "large (10), small (10)");
  CHECK_CONTAINS(mixed.err, "--by-tag machine");
  CHECK(mixed.err.find("commit") == std::string::npos);

  const auto steps = [&](const std::string& options) {
    const Outcome outcome = box.run("latdb trend --format tsv " + options);
    CHECK(outcome.err.empty());
    std::string found;
    for (const TsvRow& row : parse_tsv(outcome.out)) {
      if (!row.at("p50_step_pct").empty())
        found += row.at("run") + (row.contains("machine") ? row.at("machine") : "") + ' ';
    }
    return found;
  };
  CHECK(steps("--by-tag machine") == "d11large d12small ");
  CHECK(steps("--tag machine=small") == "d12 ");
  CHECK_CONTAINS(box.error("latdb trend --by-tag os"), "no run has the tag 'os'");

  CHECK(box.ok("latdb runs --tag commit=c2 --format csv | cut -d, -f1") == "name\nd3\nd4\n");
  CHECK(box.ok("latdb runs --tag commit=c2,machine=small --format csv | cut -d, -f1") ==
        "name\nd4\n");
  CHECK_CONTAINS(box.ok("latdb diff commit=c2,machine=large commit=c9,machine=large"),
                 "Base is 'd3', head is 'd17'. Tags that differ: commit c2 -> c9.");
  box.ok(
      "latdb sql \"UPDATE runs SET tags = json_set(tags, '$.flags', '-O2,x=1') WHERE name = "
      "'d1'\"");
  CHECK_CONTAINS(box.ok("latdb report flags=-O2,x=1,machine=large --format csv"), "\nd1,");
}

// What the gate prints can be read once: its figures agree, and nothing is said twice.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

void check_rows_agree(const Sandbox& box, const std::string& arguments) {
  CAPTURE(arguments);
  std::size_t checked = 0;
  for (const TsvRow& row : parse_tsv(box.ok("latdb diff --by-stat --format tsv " + arguments))) {
    if (row.at("delta_pct").empty()) continue;
    const std::string suffix = row.at("stat").ends_with("slow") ? "_slow" : "_us";
    const double delta = std::stod(row.at("delta_pct"));
    CHECK(std::stod(row.at("base" + suffix)) * (1 + delta / 100) ==
          doctest::Approx(std::stod(row.at("head" + suffix))).epsilon(1e-9));
    if (!row.at("low_pct").empty()) CHECK(std::stod(row.at("low_pct")) <= delta + 1e-9);
    if (!row.at("high_pct").empty()) CHECK(std::stod(row.at("high_pct")) >= delta - 1e-9);
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "the base, head and change of a row agree, whatever the method") {
  ok("cp $DATA/corpus/gbench/repeat-?.json .; latdb ingest --run one repeat-1.json;"
     "latdb ingest --run two repeat-[23].json; latdb ingest --run three repeat-[456].json");
  write("bench", R"(awk -v by=$1 -v r=$LATDB_ROUND 'BEGIN { for (i = 1; i <= 50; i++)
    print "wall_us=" (100 + r * r * by % 37) * (i <= by + r % 4 ? 3 : 1) " ops_per_s=" 900 + r * by % 53 }')");
  ok("latdb race 'sh bench 2' 'sh bench 7' --rounds 12 --base-run b --head-run h;"
     "for side in b h; do for r in $(seq 9); do LATDB_ROUND=$r sh bench $((0x${side/h/f})) | latdb "
     "ingest - --run u$side; done; done");
  for (const std::string runs :
       {"--paired repeat-?.json", "one two", "one three", "two three", "b h", "ub uh"}) {
    check_rows_agree(*this, runs);
    check_rows_agree(*this, runs + " --budget p50=120us");
  }
  for (const std::string runs : {"b h", "ub uh"})
    check_rows_agree(*this, runs + " --metric ops_per_s");
}

TEST_CASE_FIXTURE(Sandbox, "executions of one sample are judged on their median alone") {
  const std::string table = ok(
      "latdb race --unit us 'echo $((1000 + LATDB_ROUND % 2))' 'echo $((1083 + LATDB_ROUND % 2))'");
  CHECK_CONTAINS(table, "budget");
  CHECK(table.find("p99") == std::string::npos);
  CHECK(table.find("low") == std::string::npos);
  const auto stats = [&](const std::string& options) {
    std::string all;
    for (TsvRow& row : parse_tsv(ok("latdb diff --by-stat --format tsv " + options)))
      all += fmt::format("{} {} {};", row["stat"], row["verdict"], row["confidence"]);
    return all;
  };
  CHECK(stats("") == "p50 regressed 0.95;");
  CHECK(stats("-p 0.99 -p 0.9") == "p90 ok 0.95;");
  CHECK(stats("--budget p99=1ms") == "p50 regressed 0.975;p99 regressed 0.975;");
  CHECK(parse_tsv(ok("latdb diff --format tsv")).at(0).at("p99_verdict").empty());
}

TEST_CASE_FIXTURE(Sandbox, "a proven change within budget is named, and the legend is short") {
  const std::string table = ok(
      R"(cp $ROOT/examples/bench.sh .; latdb race 'sh bench.sh 1000' 'sh bench.sh 1030' --gate)");
  CHECK_CONTAINS(table, "\nChanged within budget: checkout p50 +3.0%.\n");
  // A heading, a table of three rows, the legend and the conclusion, with lines between them.
  CHECK(split(table, '\n').size() - 1 == 1 + 4 + 2 + 1 + 3);
  CHECK(ok("latdb diff --format markdown")
            .starts_with("**Changed within budget: checkout p50 +3.0%.**"));
}

TEST_CASE_FIXTURE(Sandbox, "series that lack the same share one note") {
  const std::string table = ok("cd $DATA/gate; latdb diff vllm-base.json vllm-3x-slower.json");
  CHECK_CONTAINS(table, "\n(1) p99 needs 615 samples, has 2 to 117\n");
}

TEST_CASE_FIXTURE(Sandbox, "series that miss some rounds do not make a race look impure") {
  write("bench", R"sh(echo "name=a wall_us=10$LATDB_ROUND"
    [ $((LATDB_ROUND % 2)) = $1 ] || echo "name=b wall_us=10$LATDB_ROUND")sh");
  const Outcome outcome =
      run("latdb race 'sh bench 0' 'sh bench 1' --rounds 8 --base-run b --head-run h");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.find("hold more than") == std::string::npos);
  CHECK_CONTAINS(ok("echo name=a wall_us=7 | latdb ingest - --run h; latdb diff b h 2>&1"),
                 "hold more than");
}

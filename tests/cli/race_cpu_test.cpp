// CPU time and peak memory beside wall time, and duets.
#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// `sh bench WALL CPU` prints one result. Each is shell arithmetic in the round r, and is scaled up
// and given a little noise that both sides share.
struct Clocks : Sandbox {
  Clocks() {
    write("bench", R"sh(r=$LATDB_ROUND
      echo "name=job wall_us=$((($1) * 100 + r % 3)) cpu_time_us=$((($2) * 100 + r % 5))")sh");
  }

  Outcome race(const std::string& base, const std::string& head,
               const std::string& options = "") const {
    return run("latdb race --base-run b --head-run h --replace --gate --by-stat --format tsv " +
               shell_quote("sh bench " + base) + ' ' + shell_quote("sh bench " + head) + ' ' +
               options);
  }
  // "STATUS stat=verdict/rounds ...".
  static std::string summary(const Outcome& outcome) {
    std::string text = std::to_string(outcome.status);
    for (TsvRow& row : parse_tsv(outcome.out))
      text += ' ' + row["stat"] + '=' + row["verdict"] + '/' + row["rounds"];
    return text;
  }
  std::string judged(const std::string& base, const std::string& head,
                     const std::string& options = "") const {
    return summary(race(base, head, options));
  }
  // A letter for each round: d for a duet, t for turns.
  std::string manners() const {
    return query(
        "SELECT group_concat(iif(duet, 'd', 't'), '') FROM (SELECT duet FROM sources WHERE run = "
        "'h' ORDER BY round)");
  }
};

// The same values in another order, so that neither side is faster and nothing can be decided.
constexpr const char* noisy_base = "'1000 + r % 4 * 300'";
constexpr const char* noisy_head = "'1900 - r % 4 * 300'";

}  // namespace

TEST_CASE_FIXTURE(Clocks, "a rise in CPU time fails, unless wall time fell") {
  CHECK(judged("1000 1000", "1000 1080") == "1 p50=ok/8 cpu_time:p50=regressed/8");
  CHECK(judged("1000 1000", "1080 1000") == "1 p50=regressed/8 cpu_time:p50=ok/8");
  CHECK(judged("1000 1000", "1000 1040") == "0 p50=ok/8 cpu_time:p50=ok/8");
  const Outcome parallel = race("1000 1000", "600 1500");
  CHECK(summary(parallel) == "0 p50=improved/8 cpu_time:p50=ok/8");
  CHECK_CONTAINS(parallel.out, "more CPU time is allowed, since wall time fell");
  CHECK_CONTAINS(ok("latdb diff b h"), "Changed within budget: job cpu_time:p50 +50");
  CHECK(run("latdb diff b h --gate --budget cpu_time=20%").status == 1);
  CHECK(run("latdb diff b h --gate --budget cpu_time:p50=60%").status == 0);
}

TEST_CASE_FIXTURE(Clocks, "only a proof that wall time fell excuses CPU time, and is waited for") {
  // Eight such rounds give t = 4.8. A pass takes 4.54, and a proof 5.84. Sixteen give 7.3 and 3.5.
  const std::string dips =
      "r % 8 == 1 ? 660 : r % 8 == 3 ? 720 : r % 8 == 5 ? 770 : r % 8 == 7 ? 820 : 1010";
  CHECK(judged("1000 1000", "'" + dips + "' 1500") == "0 p50=improved/16 cpu_time:p50=ok/8");
  CHECK(judged("1000 1000", "'r > 8 ? 1010 : " + dips + "' 1500") ==
        "1 p50=ok/8 cpu_time:p50=regressed/8");
}

TEST_CASE_FIXTURE(Clocks, "CPU time takes the budgets for changes, but not the limits") {
  race("1000 4000", "1000 4320");
  const auto diff = [&](const std::string& options) {
    return summary(run("latdb diff b h --gate --by-stat --format tsv " + options));
  };
  CHECK(diff("--budget p50=10%") == "0 p50=ok/8 cpu_time:p50=ok/8");
  CHECK(diff("--budget p50=+30ms") == "1 p50=ok/8 cpu_time:p50=regressed/8");
  CHECK(diff("--budget p50=200ms") == "0 p50=ok/8 cpu_time:p50=/8");
  CHECK(diff("--budget p50=200ms,cpu_time:p50=200ms") == "1 p50=ok/8 cpu_time:p50=regressed/8");
  CHECK(diff("--metric wall_us") == "0 p50=ok/8");
  CHECK(diff("--by name") == "1 p50=ok/8 cpu_time:p50=regressed/8");
  ok("latdb budget job cpu_time:p50=9%");
  CHECK(diff("") == "0 p50=ok/8 cpu_time:p50=ok/8");

  // Programs still get one row for each series.
  const std::vector<TsvRow> rows =
      parse_tsv(ok("latdb diff b h --budget cpu_time=1% --format tsv"));
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].at("verdict") + ' ' + rows[0].at("p50_verdict") + ' ' +
            rows[0].at("cpu_time_p50_verdict") ==
        "regressed ok regressed");
}

TEST_CASE_FIXTURE(Clocks, "a race ends on CPU time while wall time shows no sign of a change") {
  const std::string base = "'1000 + r % 4 * 50' 1000";
  const std::string head = "'1150 - r % 4 * 50'";
  CHECK(judged(base, head + " 1000") == "0 p50=inconclusive/8 cpu_time:p50=ok/8");
  CHECK(judged(base, head + " 1080") == "1 p50=inconclusive/8 cpu_time:p50=regressed/8");
  const std::string waited = " p50=inconclusive/16 cpu_time:p50=ok/8";
  CHECK(judged(base, head + " 1000", "--strict --budget p50=1% --max-rounds 16") == "1" + waited);
  // It goes on while wall time could hide a quarter, looks 9% slower, or is slower in every other
  // round. None of those is enough to refuse a pass.
  const std::string noisy = noisy_base + std::string(" 1000");
  CHECK(judged(noisy, noisy_head + std::string(" 1000"), "--max-rounds 16") == "0" + waited);
  CHECK(judged(noisy, "'2000 - r % 4 * 300' 1000", "--max-rounds 16") == "0" + waited);
  CHECK(judged("1000 1000", "'990 + r % 2 * 500' 1000", "--max-rounds 16") == "0" + waited);
  CHECK(judged("1000 1000", "1600 1000", "--duet --rounds 8") ==
        "2 p50=too_few_samples/2 cpu_time:p50=ok/6");
}

TEST_CASE_FIXTURE(Clocks, "a race that noise leaves undecided suggests a duet") {
  const std::string base = noisy_base + std::string(" ") + noisy_base;
  const std::string head = noisy_head + std::string(" ") + noisy_head;
  CHECK_CONTAINS(race(base, head, "--max-rounds 8").err, "--duet runs both sides at once");
  CHECK(race(base, head, "--max-rounds 8 --duet").err.find("--duet runs") == std::string::npos);
  CHECK(race("1000 1000", "1000 1000").err.find("--duet") == std::string::npos);
}

TEST_CASE_FIXTURE(Sandbox, "diff judges the CPU time of files, however they name it") {
  const auto verdict = [&](const std::string& base_field, const std::string& head_field,
                           int head_value) {
    const auto side = [&](const std::string& name, const std::string& field, int value) {
      ok("for i in 1 2 3 4; do printf 'name,wall_us," + field + "\\nf,%s," + std::to_string(value) +
         ".%s\\n' 10$i $i >" + name + "-$i.csv; done");
    };
    side("base", base_field, 1000);
    side("head", head_field, head_value);
    return parse_tsv(ok("latdb diff --paired base-?.csv head-?.csv --format tsv"))
        .at(0)["cpu_time_p50_verdict"];
  };
  CHECK(verdict("cpu_ms", "cpu_ms", 1200) == "regressed");
  CHECK(verdict("CPUTimeMs", "CPUTimeMs", 1200) == "regressed");
  CHECK(verdict("cpu_time_ms", "cpu_time_us", 1'200'000) == "regressed");
  CHECK(verdict("cpu", "cpu", 1200).empty());
  CHECK(verdict("cpu_pct", "cpu_pct", 1200).empty());
  CHECK(verdict("cpu_ms", "queue_ms", 1200).empty());
  CHECK_CONTAINS(run("latdb diff --paired base-?.csv head-?.csv").err,
                 "CPU time is not judged, since base has 'cpu_ms' and head has none");
  CHECK(verdict("cpu_ms", "cpu_ms", -1).empty());
  const std::string gate = "latdb diff --paired base-?.csv head-?.csv --gate";
  const Outcome unjudged = run(gate);
  CHECK(unjudged.status == 2);
  CHECK_CONTAINS(unjudged.err, "--metric wall_us judges the latency alone");
  CHECK(run(gate + " --metric wall_us").status == 0);

  // A file beside a stored run, and hyperfine's two means, which add up to 0.1 s and 0.4 s.
  const auto hyperfine = [&](const std::string& name, const std::string& user) {
    write(name, R"({"results": [{"command": "make", "mean": 1, "user": )" + user +
                    R"(, "system": 0.04, "times": [1.01, 1.02, 1.03]}]})");
  };
  hyperfine("base.json", "0.06");
  hyperfine("head.json", "0.36");
  ok("latdb ingest base.json");
  TsvRow row = parse_tsv(ok("latdb diff base head.json -p 0.5 --by-stat --format tsv")).at(1);
  CHECK(row["stat"] + ' ' + row["base_us"] + ' ' + row["head_us"] + ' ' + row["verdict"] ==
        "cpu_time:p50 100000 400000 regressed");
}

TEST_CASE_FIXTURE(Sandbox, "--time records CPU time and peak memory, which only a budget judges") {
  const std::string race = "latdb race --time --base-run b --head-run h --replace --rounds 4 ";
  const auto figure = [&](const std::string& run, const std::string& metric) {
    return std::stod(
        parse_tsv(ok("latdb report " + run + " --format tsv --metric " + metric)).at(0)["p50_us"]);
  };
  // dd fills one buffer of that size, and the pipe makes it a child of the shell.
  const std::string table = ok(race + "'sleep 0.1' 'dd if=/dev/zero bs=30M count=1 | wc -c'");
  CHECK(figure("b", "cpu_time") > 0);
  CHECK(figure("b", "cpu_time") < figure("b", "wall_us") / 2);
  CHECK(figure("b", "peak_memory") < 5 << 20);
  CHECK(figure("h", "peak_memory") > 30 << 20);
  CHECK(figure("h", "peak_memory") < 35 << 20);
  CHECK_CONTAINS(table, "peak_memory:p50");

  const auto memory_verdict = [&](const std::string& budget) {
    return parse_tsv(ok("latdb diff b h --format tsv --budget " + budget))
        .at(0)
        .at("peak_memory_p50_verdict");
  };
  CHECK(memory_verdict("p50=1%").empty());
  for (const char* const budget :
       {"peak_memory=10%", "peak_memory:p99=10%", "peak_memory:p50=+5MB", "peak_memory=20MiB"})
    CHECK(memory_verdict(budget) == "regressed");
  CHECK(memory_verdict("peak_memory=+40MiB") == "ok");
}

TEST_CASE_FIXTURE(Clocks,
                  "a duet runs both sides at once on one core, and keeps no wall time of that") {
  // In a duet each waits for the other to have started. Rounds 1 and 5 run in turns.
  write("meet", R"sh(touch "$LATDB_SIDE$LATDB_ROUND"
    [ $((LATDB_ROUND % 4)) = 1 ] || until [ -e "base$LATDB_ROUND" ] && [ -e "head$LATDB_ROUND" ]; do sleep 0.01; done
    sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status >"$LATDB_SIDE$LATDB_ROUND"; sh bench 1000 1000)sh");
  ok("latdb race --duet --rounds 8 --timeout 30 --base-run b --head-run h 'sh meet' 'sh meet'");
  CHECK(manners() == "tdddtddd");
  const std::string all = ok("sed -n 's/^Cpus_allowed_list:\\t//p' /proc/self/status");
  CHECK(read("base1") + read("head5") == all + all);
  CHECK(ok("cat base[234678]") == ok("cat head[234678]"));
  CHECK(ok("cat base[234678] | grep -cx '[0-9]*'") == "6\n");
  CHECK((read("base2") != read("base4") || read("base2") == all));
  CHECK(query("SELECT count(*), count(wall_us) FROM samples") == "16|4");
  CHECK(ok("latdb check") == "latency.db: ok\n");
}

TEST_CASE_FIXTURE(Clocks,
                  "a duet sees 2% through noise that both sides share, wherever it is stored") {
  const std::string luck = "(1000 + r * 7 % 11 * 60)";
  const std::string base = noisy_base + (" '" + luck + "'");
  const std::string head = noisy_head + (" '" + luck + " * 102 / 100'");
  const Outcome duet = race(base, head, "--duet --budget p50=1% --rounds 16");
  CHECK(summary(duet).starts_with("1 "));
  TsvRow cpu = parse_tsv(duet.out).at(1);
  CHECK(cpu["method"] + ' ' + cpu["rounds"] + ' ' + cpu["delta_pct"].substr(0, 3) ==
        "pair_differences 12 1.9");

  for (const char* const slice : {"", "--where 'cpu_time>0'"}) {
    for (TsvRow& row : parse_tsv(ok(std::string("latdb diff b h --by-stat --format tsv ") + slice)))
      CHECK(row["confidence"] == "0.99");
  }

  const std::string diff = " diff b h --budget p50=1% --by-stat --format tsv";
  ok("latdb merge --db merged.db latency.db; latdb export b h | latdb ingest --db copy.db -; latdb "
     "pack b h");
  for (const char* const database : {"latency.db", "merged.db", "copy.db"})
    CHECK(ok(std::string("latdb --db ") + database + diff) == duet.out);
}

TEST_CASE_FIXTURE(Clocks, "a duet goes on in turns until an added sleep is proven") {
  CHECK(judged("1000 1000", "1200 1000", "--duet") == "1 p50=regressed/10 cpu_time:p50=ok/6");
  CHECK(manners() == "tdddtdddtttttttt");
  // A wall time that looks slower gets the rounds that a race without duets would have, and more.
  race(noisy_base + std::string(" 1000"), "'2000 - r % 4 * 300' 1000", "--duet");
  CHECK(manners().size() > 40);
}

TEST_CASE_FIXTURE(Clocks, "a race goes past 40 rounds only for CPU time in duets") {
  const std::string base = "'1000 + r % 7 * 300' 1000";
  const std::string head = "'2800 - r % 7 * 300' ";
  CHECK_CONTAINS(race(base, head + "1000", "--duet").err, "stopped after 40 rounds");
  CHECK_CONTAINS(race(base, head + "'r > 40 ? 1000 : 700 + r % 3 * 400'", "--duet").err,
                 "round 48 of at most 80");
}

TEST_CASE_FIXTURE(Clocks, "a duet judges other times only by the rounds in turns") {
  write(
      "two",
      R"sh(echo "wall_us=100$LATDB_ROUND cpu_ms=5 queue_ms=$((LATDB_ROUND % 4 == 1 ? 7 : $1))")sh");
  ok("latdb race --duet --rounds 8 --head-run h 'sh two 7' 'sh two 90'");
  CHECK(parse_tsv(ok("latdb report h --metric queue_ms --format tsv")).at(0)["max_us"] == "7000");
  // Where CPU time is the latency, every round has one.
  ok("latdb race --duet --rounds 8 --head-run cpu --value cpu_ms 'sh two 7' 'sh two 7'");
  CHECK(query("SELECT count(wall_us) FROM samples WHERE run = 'cpu'") == "8");
}

TEST_CASE_FIXTURE(Clocks,
                  "a duet without CPU time is refused after one round, and stores nothing") {
  CHECK_CONTAINS(error("latdb race --duet 'echo >>ran; echo 5ms' 'echo 5ms'"),
                 "--duet judges CPU time, and these results have none");
  CHECK(read("ran") == "\n");
  CHECK_CONTAINS(race("1 1", "1 1", "--duet --metric wall_us").err, "add --metric cpu_time");
  CHECK(run("test -e latency.db").status == 1);
  CHECK_CONTAINS(error("latdb race --duet --time true '[ $LATDB_ROUND = 1 ]'"),
                 "round 2, in which both ran at once: the head command exited with 1");
}

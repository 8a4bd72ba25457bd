#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "ext/stats/gate/shift.hpp"
#include "tests/ext/connection.hpp"

using namespace latdb::testing;

namespace {

// The worked example of docs/gate-methods.md, whose figures come from a numpy model.
constexpr const char* example_base = "100, 102, 131, 99, 101, 140, 103, 100";
constexpr const char* example_head = "111, 112, 143, 110, 150, 113, 114, 109";

struct Race : Connection {
  // SQL for a side that measured one value of `list` in each round.
  static std::string rounds(std::string_view list, int looks = 1, double confidence = 0.95) {
    return fmt::format(
        "(SELECT evidence(x, i, 0.5, {}, NULL, NULL, NULL, 'race', i, {}) "
        "FROM (SELECT x, row_number() OVER () AS i FROM {}))",
        confidence, looks, rows_of(list));
  }
  // For 8 rounds that each measured `time` for each x from 1 to `n`, where i is the round.
  static std::string shaped(std::string_view time, long n = 200) {
    return fmt::format(
        "(SELECT evidence({}, i, 0.5, 0.95, NULL, NULL, NULL, 'race', i) "
        "FROM (SELECT x AS i FROM {}), {})",
        time, range_of(1, 8), range_of(1, n));
  }
  static std::string times(int count, std::string_view list) {
    return fmt::format("{}", fmt::join(std::vector(static_cast<std::size_t>(count), list), ", "));
  }

  // `keys` of the change, between bars, with three decimals for a percentage.
  std::string judged(std::initializer_list<std::string_view> keys, const std::string& base,
                     const std::string& head, std::string_view rest = "0.5") const {
    std::vector<std::string> columns;
    for (const std::string_view key : keys) {
      columns.push_back(fmt::format("change_value(c, '{}')", key));
      if (key.ends_with("_pct")) columns.back() = "printf('%.3f', " + columns.back() + ")";
    }
    return query(fmt::format("SELECT {} FROM (SELECT percentile_change({}, {}, {}) AS c)",
                             fmt::join(columns, ", "), base, head, rest));
  }
};

}  // namespace

TEST_CASE("the paired estimates match the worked example") {
  using namespace latdb::stats;
  std::vector<double> base{100, 102, 131, 99, 101, 140, 103, 100};
  std::vector<double> head{111, 112, 143, 110, 150, 113, 114, 109};
  for (std::vector<double>* const side : {&base, &head}) {
    for (double& value : *side) value = std::log(value);
  }
  const auto near = [](double value) { return doctest::Approx(value).epsilon(2e-5).scale(0); };
  const PairShift halves = faster_half_shift(base, head);
  CHECK(halves.estimate() == near(0.099819));
  CHECK(halves.error == near(0.0047908));
  CHECK(halves.degrees == 3);
  CHECK(difference_shift(base, head, 2).estimate() == near(0.096751));
  CHECK(hodges_lehmann(in_order(base), in_order(head), 0.05).estimate == near(0.098849));
  // U is 52. Of the 12,870 arrangements, 244 have a U of at least that, or 1.896%.
  CHECK(hodges_lehmann(in_order(base), in_order(head), 2 * 0.0190).low > 0);
  CHECK(hodges_lehmann(in_order(base), in_order(head), 2 * 0.0189).low < 0);
}

TEST_CASE_FIXTURE(Race, "the worked example regresses just when its p-value is small enough") {
  // Student's t with 3 degrees of freedom is 3.18245 at 0.025, and 2.35336 at 0.05.
  CHECK(judged({"verdict", "method", "delta_pct", "low_pct", "high_pct", "rounds"},
               rounds(example_base),
               rounds(example_head)) == "regressed|faster_halves|10.497|8.825|11.750|8");
  // p is 0.0001209, and is held against (1 - confidence) / 2 / looks.
  const auto verdict = [&](int looks, double level) {
    return judged({"verdict"}, rounds(example_base, looks, 1 - 2 * looks * level),
                  rounds(example_head, looks, 1 - 2 * looks * level));
  };
  for (const int looks : {1, 5}) {
    CHECK(verdict(looks, 0.0001210) == "regressed");
    CHECK(verdict(looks, 0.0001208) == "inconclusive");
  }
  const auto with_budget = [&](std::string_view budget) {
    return judged({"verdict"}, rounds(example_base), rounds(example_head),
                  fmt::format("0.5, '{}'", budget));
  };
  CHECK(with_budget("10.4%") == "regressed");
  CHECK(with_budget("11.7%") == "inconclusive");
  CHECK(with_budget("11.8%") == "ok");
  CHECK(with_budget("+10us") == "regressed");
  CHECK(with_budget("+12us") == "ok");
  CHECK(with_budget("105us") == "regressed");
  CHECK(with_budget("150us") == "ok");
  CHECK(judged({"verdict"}, rounds(example_head), rounds(example_base)) == "improved");
}

TEST_CASE_FIXTURE(Race, "a regression in every other execution does not pass") {
  const std::string base = rounds(times(4, "100, 101, 102, 103"));
  // The faster half is as it was. Of the 256 differences, 128 are about +50% and 48 more above 0.
  CHECK(judged({"verdict", "note"}, base, rounds(times(4, "100, 151, 101, 153"))) ==
        "inconclusive|p50 is within budget in head's faster rounds, but not in the rest");
  CHECK(judged({"verdict", "method"}, base, rounds(times(4, "104, 151, 104, 153"))) ==
        "regressed|hodges_lehmann");
}

TEST_CASE_FIXTURE(Race, "a decided comparison stays decided, but only at a planned look") {
  const std::string steady = times(8, "100, 101, 102, 101");
  const std::string relents =
      times(2, "150, 151, 152, 151") + ", " + times(6, "100, 101, 102, 101");
  CHECK(judged({"verdict", "rounds"}, rounds(steady, 5), rounds(relents, 5)) == "regressed|8");
  CHECK(judged({"verdict", "rounds"}, rounds(steady, 1), rounds(relents, 1)) == "ok|32");
  CHECK(judged({"verdict", "rounds"}, rounds(times(5, "100"), 5), rounds(times(5, "153"), 5)) ==
        "regressed|5");
}

TEST_CASE_FIXTURE(Race, "the paired method respects few rounds, ticks and zeros") {
  CHECK(judged({"verdict", "note"}, rounds("100, 101"), rounds("200, 201")) ==
        "too_few_samples|needs 3 rounds, has 2");
  CHECK(judged({"verdict", "note"}, rounds(times(8, "4")), rounds(times(8, "5"))) ==
        "inconclusive|needs a finer clock: one tick, 1us, is over budget");
  CHECK(judged({"verdict"}, rounds(times(8, "0")), rounds(times(8, "0"))) == "ok");
  CHECK(judged({"verdict"}, rounds(times(4, "0, 1")), rounds(times(4, "50, 51"))) == "regressed");
  // A round without a time on one side is left out on both.
  CHECK(judged({"verdict", "rounds"}, rounds("100, 101, 900, 102, 101"),
               rounds("100, 101, NULL, 102, 101")) == "ok|4");
  CHECK(judged({"verdict", "note"}, rounds(times(8, "101")), rounds(times(3, "101"))) ==
        "inconclusive|head has times in only 3 rounds, base in 8");
}

TEST_CASE_FIXTURE(Race, "sides are paired only if they are the rounds of one race") {
  const auto side = [](std::string_view race, std::string_view round) {
    return fmt::format("(SELECT evidence(100 + x, x, 0.5, 0.95, NULL, NULL, NULL, {}, {}) FROM {})",
                       race, round, range_of(1, 8));
  };
  const auto pairing = [&](std::string_view race, std::string_view round) {
    return judged({"method", "rounds"}, side("'a'", "x"), side(race, round));
  };
  CHECK(pairing("'a'", "x") == "faster_halves|8");
  for (const auto& [race, round] : {std::pair{"'b'", "x"},
                                    {"NULL", "NULL"},
                                    {"iif(x = 8, 'b', 'a')", "x"},
                                    {"'a'", "min(x, 7)"},
                                    {"'a'", "x + 8"}}) {
    CHECK(pairing(race, round) == "hodges_lehmann|NULL");
    CHECK(judged({"verdict"}, side("'a'", "x"), side(race, round), "'slow'") == "NULL");
  }
  CHECK(error("SELECT " + side("'a'", "0")).find("round must be") != std::string::npos);
}

TEST_CASE_FIXTURE(Race, "slow counts a heavier tail, and not a median that moved") {
  const auto slow = [&](const std::string& base, const std::string& head) {
    return judged({"verdict", "base", "head"}, base, head, "'slow'");
  };
  // Of 200 times, 20 are 1.4 times the median and 4 are 3 times.
  const auto with = [](std::string_view body, std::string_view extra = "0") {
    return fmt::format("iif(x % 50 = 0 OR {}, 3000, iif(x % 10 = 1, 1400, {})) + i", extra, body);
  };
  const std::string base = shaped(with("1000"));
  CHECK(slow(base, base) == "ok|4|4");
  CHECK(slow(base, shaped(with("1000", "x % 25 = 2"))) == "regressed|4|12");
  CHECK(slow(shaped(with("1000", "x % 25 = 2")), base) == "improved|12|4");
  CHECK(slow(base, shaped(with("1000", "x = 2"))) == "inconclusive|4|5");

  CHECK(slow(base, shaped(with("900"))) == "ok|4|24");
  CHECK(slow(base, shaped(with("10"))) == "ok|4|24");
  CHECK(slow(base, shaped(with("-i"))) == "NULL|NULL|NULL");
  CHECK(slow(shaped(with("900")), base) == "ok|24|4");
  CHECK(slow(base, shaped(with("900", "x % 25 = 2"))) == "regressed|4|32");
  // A longer execution has more slow samples, at the same rate.
  CHECK(slow(base, shaped(with("1000"), 1000)) == "ok|4|4");
  CHECK(slow(shaped("1000"), shaped("iif(x < 20, 1500, 1000)")) == "ok|0|0");
  CHECK(error(fmt::format("SELECT percentile_change({0}, {0}, 'slow', '+5ms')", base))
            .find("in percent") != std::string::npos);
}

TEST_CASE_FIXTURE(Race, "five looks at unchanged builds raise few false alarms") {
  std::mt19937 random(16);
  const auto noisy = [&] {
    std::vector<std::uint64_t> values(40);
    for (std::uint64_t& value : values)
      value = 1000 + random() % 400 + (random() % 5 == 0 ? 900 : 0);
    return rounds(fmt::format("{}", fmt::join(values, ", ")), 5);
  };
  int alarms = 0;
  for (int build = 0; build < 200; ++build) {
    alarms += judged({"verdict"}, noisy(), noisy(), "0.5, '0%'") == "regressed" ? 1 : 0;
  }
  CHECK(alarms <= 10);  // The two tests have 2.5% each.
}

TEST_CASE_FIXTURE(Race,
                  "duets are judged by their differences, and the other rounds are left out") {
  // The first ten are the worked example for duets, whose figures come from a Python model.
  const auto duets = [](std::string_view list) {
    return fmt::format(
        "(SELECT evidence(x, i, 0.5, 0.95, NULL, NULL, NULL, 'race', i, 1, i <= 10) "
        "FROM (SELECT x, row_number() OVER () AS i FROM {}))",
        rows_of(list));
  };
  const std::string base = "100, 131, 99, 140, 103, 118, 100, 125, 101, 110";
  const std::string head = "102.1, 133.4, 101.2, 143.1, 104.6, 120.2, 131, 127.2, 103.3, 104";
  CHECK(judged({"verdict", "method", "delta_pct", "low_pct", "high_pct", "rounds"},
               duets(base + ", 100, 100, 100"), duets(head + ", 500, 500, 500"),
               "0.5, '1%'") == "regressed|pair_differences|1.999|1.694|2.238|10");
  CHECK(judged({"verdict"}, duets(base), duets(head), "0.5, '2.3%'") == "ok");
  CHECK(judged({"verdict"}, duets(head), duets(base), "0.5, '1%'") == "improved");
}

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "ext/stats/numbers/fraction.hpp"
#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;
using latdb::stats::Fraction;

TEST_CASE_FIXTURE(Connection, "the latency statistics match RuVector's") {
  for (TsvRow& want : parse_tsv(read_file(data_path("latency-stats/expected-stats.tsv")))) {
    CAPTURE(want["input"]);
    std::string times = "NULL";
    const auto lines = split(read_file(data_path("latency-stats/inputs/" + want["input"])), '\n');
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) times += "," + split(lines[i], ',')[1];
    const auto got =
        split(query("SELECT summary_value(s, 'n'), summary_value(s, 0.5), summary_value(s, 0.95),"
                    " summary_value(s, 0.99), summary_value(s, 'mean'), summary_value(s, 'std')"
                    " FROM (SELECT summarize(x, 0.5, 0.95, 0.99) AS s FROM " +
                    rows_of(times) + ")"),
              '|');
    CHECK(got[0] == want["n"]);
    CHECK(over("percentile(x, 0.5), percentile(x, 0.95), percentile(x, 0.99),"
               " dist_mean(distribution(x)), stddev_pop(x)",
               times) == fmt::format("{}|{}|{}|{}|{}", got[1], got[2], got[3], got[4], got[5]));
    if (want["n"] == "0") {
      for (std::size_t i = 1; i < got.size(); ++i) CHECK(got[i] == "NULL");
      continue;
    }
    CHECK(got[1] == want["p50_us"]);
    CHECK(got[2] == want["p95_us"]);
    CHECK(got[3] == want["p99_us"]);
    CHECK(got[4] == want["mean_us"]);
    // Upstream loses the deviation of values above 2^53.
    const double deviation =
        want["input"] == "above-2-53.csv" ? std::sqrt(8.0 / 3) : std::stod(want["std_us"]);
    CHECK(std::stod(got[5]) == doctest::Approx(deviation).epsilon(1e-12));
  }
}

TEST_CASE("ranks are exact, whether p was typed or divided by 100") {
  for (TsvRow& row : parse_tsv(read_file(data_path("latency-stats/ranks.tsv")))) {
    const double percent = std::stod(row["p"]);
    if (percent < 0 || percent > 100) continue;
    CAPTURE(percent);
    const auto n = std::stoull(row["n"]);
    CHECK(Fraction(std::stod(row["p"] + "e-2")).nearest_rank(n) == std::stoull(row["rank_exact"]));
    CHECK(Fraction(percent / 100).nearest_rank(n) == std::stoull(row["rank_exact"]));
  }
}

TEST_CASE("a computed k / n has rank k") {
  int wrong = 0;
  for (unsigned n = 1; n <= 300; ++n) {
    for (unsigned k = 1; k <= n; ++k) wrong += Fraction(1.0 * k / n).nearest_rank(n) != k ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a typed p is exact to its last digit, for any count") {
  CHECK(Fraction(0.500000000000001).nearest_rank(2) == 2);
  CHECK(Fraction(0.333333333333334).nearest_rank(3) == 2);
  CHECK(Fraction(0.07).nearest_rank(9'000'000'000'000'000'001) == 630'000'000'000'000'001);
  CHECK(Fraction(5e-324).nearest_rank(1000) == 1);
  CHECK(Fraction(-0.0).nearest_rank(1000) == 1);
}

TEST_CASE_FIXTURE(Connection, "the default percentile is the nearest rank, with p a fraction") {
  CHECK(query("SELECT percentile(x * 10, 0.99), quantile(x * 10, 0.99) FROM " + range_of(1, 10)) ==
        "100|100");
  CHECK(over("percentile_disc(x, 0.99)", "1, 1000") == "1000");
  CHECK(over("percentile(x, 0), percentile(x, 0.99), percentile(x, 1)", "20, 30, 10") ==
        "10|30|30");
  CHECK(query("SELECT percentile(x, 0.55), percentile(x, 0.07) FROM " + range_of(1, 100)) ==
        "55|7");
  CHECK(query("SELECT percentile(x, 99.9 / 100) FROM " + range_of(1, 1000)) == "999");
}

TEST_CASE_FIXTURE(Connection, "the linear percentile rounds as the column log's summary does") {
  CHECK(over("percentile(x, 0.99, 'linear'), percentile_cont(x, 0.99)", "142, 192") ==
        "191.49999999999997|191.49999999999997");
  CHECK(over("percentile_cont(x, 0.3)", "0.1, 0.1") == "0.1");
  CHECK(over("median(x)", "-1e308, 1e308") == "0.0");
}

TEST_CASE_FIXTURE(Connection, "whole values come back as integers unless all inputs were reals") {
  CHECK(over("percentile(x, 1)", "1, 2.0") == "2");
  CHECK(over("percentile(x, 1)", "1.0, 2.0") == "2.0");
  CHECK(over("percentile(x, 0), percentile(x, 1)", "1.5, 2") == "1.5|2");
  CHECK(over("median(x)", "1, 2, 3") == "2.0");
}

TEST_CASE_FIXTURE(Connection, "64-bit integers stay exact among reals") {
  const auto list = "0.5, 9007199254740993, 9007199254740992.0, 9223372036854775807, 1e19";
  CHECK(over("percentile(x, 0.4), percentile(x, 0.6), median(x), percentile(x, 0.8)", list) ==
        "9007199254740992|9007199254740993|9007199254740993|9223372036854775807");
  CHECK(over("percentile_rank(x, 9007199254740992)", list) == "0.4");
}

TEST_CASE_FIXTURE(Connection, "NULL and empty text are skipped, and numeric text is a number") {
  CHECK(over("median(x)", "NULL, NULL, 10, 30, ''") == "20.0");
  CHECK(over("median(x), percentile(x, '0.5')", "'9', '10', '100'") == "10.0|10");
  CHECK(over("percentile(x, 0), percentile(x, 1)", "' +1e3 ', '-.5', '7'") == "-0.5|1000");
}

TEST_CASE_FIXTURE(Connection, "no values give NULL") {
  for (const std::string call :
       {"percentile(x, 0.5)", "median(x)", "percentile_rank(x, 1)", "stddev(x)", "var_pop(x)",
        "distribution(x)", "dist_count(distribution(x))", "sample_order(x)", "log_histogram(x)",
        "linear_histogram(x, 5)", "histogram_merge(x)", "summary_value(summarize(x), 'max')"}) {
    CHECK(over(call, "NULL") == "NULL");
    CHECK(query("SELECT " + call + " FROM (SELECT 1 AS x) WHERE 0") == "NULL");
  }
  CHECK(query("SELECT summary_value(NULL, 'n'), summary_value(NULL, 0.5)") == "0|NULL");
  CHECK(query("SELECT summary_value(summarize(1, 0.5), 'n') WHERE 0") == "0");
}

TEST_CASE_FIXTURE(Connection, "percentile_rank is the share at or below a value") {
  CHECK(over("percentile_rank(x, 0), percentile_rank(x, 2), percentile_rank(x, 2.5),"
             " percentile_rank(x, 9), percentile_rank(x, NULL)",
             "1, 2, 2, 3") == "0.0|0.75|0.75|1.0|NULL");
}

TEST_CASE_FIXTURE(Connection, "deviations survive a large offset") {
  CHECK(over("stddev(x)", "1000000000001, 1000000000002, 1000000000003") == "1.0");
  CHECK(over("stddev(x + 1700000000000000000), var_samp(x - 1700000000000000000)", "1, 2, 3") ==
        "1.0|1.0");
}

TEST_CASE_FIXTURE(Connection, "one value has a population deviation but no sample deviation") {
  CHECK(over("stddev(x), stddev_samp(x), variance(x), stddev_pop(x), var_pop(x)", "42") ==
        "NULL|NULL|NULL|0.0|0.0");
}

TEST_CASE_FIXTURE(Connection, "moments hold at both ends of the range of doubles") {
  using latdb::stats::Number;
  for (const double size : {0x1p1023, 0x1p-1074, 0x1p600, 0x1p-600}) {
    fill({Number::real(size), Number::real(-size), Number::real(size), Number::real(-size)});
    CHECK(query("SELECT stddev_pop(x), dist_mean(distribution(abs(x))) FROM t") ==
          fmt::format("{0}|{0}", show(Number::real(size))));
  }
  CHECK(over("dist_mean(distribution(x)), stddev(x)", "0.1, 0.1, 0.1") == "0.1|0.0");
  CHECK(over("dist_mean(distribution(x))", "1e16, 1, -1e16, 1") == "0.5");
}

TEST_CASE_FIXTURE(Connection, "a huge value leaves nothing behind in a window") {
  CHECK(over("variance(x) OVER (ROWS 2 PRECEDING)", "1e15, 1, 2, 3, 3, 3")
            .ends_with("\n1.0\n0.3333333333333333\n0.0"));
  CHECK(over("stddev(x) OVER (ROWS 2 PRECEDING)", "1e300, 1, 2, 3, 3, 3")
            .ends_with("\n1.0\n0.5773502691896257\n0.0"));
}

TEST_CASE_FIXTURE(Connection, "a long window slides over rising, falling and scattered values") {
  // The frame holds 5001 consecutive numbers, or one of each residue.
  const auto mismatches = [&](std::string_view value, std::string_view median) {
    return query(fmt::format(
        "SELECT count(*) FROM (SELECT x, median({}) OVER (ORDER BY x ROWS 5000 PRECEDING) AS m"
        " FROM {}) WHERE x > 5000 AND m IS NOT {}",
        value, range_of(1, 20000), median));
  };
  CHECK(mismatches("x", "x - 2500") == "0");
  CHECK(mismatches("-x", "2500 - x") == "0");
  CHECK(mismatches("x * 1237 % 5001", "2500") == "0");
}

TEST_CASE_FIXTURE(Connection, "stored views may use the functions with trusted_schema off") {
  query("CREATE VIEW v AS SELECT quantile(x, 0.5) AS q, log_histogram(x) AS h FROM " +
        rows_of("3, 3") + "; CREATE VIEW w AS SELECT q, n FROM v, histogram_bins(v.h)");
  CHECK(query("PRAGMA trusted_schema = 0; SELECT * FROM w") == "3|2");
  CHECK(query("CREATE TABLE u(x); CREATE INDEX by_bucket ON u(histogram_bucket(x))").empty());
}

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* pair_functions[] = {"corr",       "covar_pop",      "covar_samp",
                                          "regr_slope", "regr_intercept", "regr_r2"};

struct Pairs : Connection {
  // Fills pairs(x, y) with 300 rows of either sign and of sizes from 1e-9 to 1e12.
  void fill_scattered() const {
    query(R"(CREATE TABLE pairs AS
      WITH RECURSIVE draw (i, state) AS (
        SELECT 1, 12345 UNION ALL SELECT i + 1, state * 48271 % 2147483647 FROM draw WHERE i < 300)
      SELECT i, iif(i % 17, (state % 2001 - 1000) * iif(i % 5, 0.37, 1e9), NULL) AS x,
        (state / 7 % 2001 - 900) * iif(i % 7, 1, 1e-9) AS y FROM draw)");
  }
};

}  // namespace

// DuckDB 1.5.1 gave these. Where it gives NaN, SQLite has NULL.
TEST_CASE_FIXTURE(Pairs, "covariances and lines are DuckDB's") {
  for (const auto& [pairs, figures] : std::initializer_list<std::pair<const char*, const char*>>{
           {"(1, 2), (2, 4.5), (3, 5.5), (4, 9), (NULL, 7), (6, NULL)",
            "0.9789871508779666|2.75|3.6666666666666665|2.2|-0.25|0.9584158415841586"},
           {"(-3.5, 10), (0, 7), ('2', 7), (8, -1)",
            "-0.9731985578816543|-16.59375|-22.125|-0.9524663677130045|7.297757847533632|"
            "0.9471154330629317"},
           {"(1, 5), (2, 5), (3, 5)", "NULL|0|0|0|5|1"},
           {"(5, 1), (5, 2), (5, 3)", "NULL|0|0|NULL|NULL|NULL"},
           {"(1, 2)", "NULL|0|NULL|NULL|NULL|NULL"},
           {"(1, NULL)", "NULL|NULL|NULL|NULL|NULL|NULL"}}) {
    const std::vector<std::string> wanted = split(figures, '|');
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::string sql =
          fmt::format("SELECT {}(column2, column1) FROM (VALUES {})", pair_functions[i], pairs);
      CAPTURE(sql);
      const std::string given = query(sql);
      if (wanted[i] == "NULL" || given == "NULL") {
        CHECK(given == wanted[i]);
      } else {
        CHECK(std::stod(given) == doctest::Approx(std::stod(wanted[i])).epsilon(1e-14));
      }
    }
  }
}

TEST_CASE_FIXTURE(Pairs, "a line is found exactly, however far from zero its points lie") {
  const std::string figures = "corr(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)";
  const auto of = [&](const std::string& columns, const char* x, const char* y) {
    return query(fmt::format(
        "SELECT {} FROM (SELECT {} AS x, {} AS y FROM (SELECT column1 AS i FROM (VALUES (1), (2), "
        "(3), (6))))",
        columns, x, y));
  };
  CHECK(of(figures, "1700000000000000000 + i", "5100000000000000007 + 3 * i") == "1.0|3.0|7.0|1.0");
  CHECK(of(figures, "1e15 + i", "0.25 - (1e15 + i) / 2") == "-1.0|-0.5|0.25|1.0");
  CHECK(of("covar_pop(y, x)", "1700000000000000000 + i", "-1e15 - 2 * i") == "-7.0");
  // The squares of these are past the range of a double.
  CHECK(of("corr(y, x), regr_slope(y, x)", "i * pow(2, 900)", "i * pow(2, 901)") == "1.0|2.0");
  CHECK(of("corr(y, x), regr_slope(y, x)", "i * pow(2, -1070)", "i * pow(2, -1071)") == "1.0|0.5");
}

TEST_CASE_FIXTURE(Pairs, "neither the order of the pairs nor those that left a window count") {
  fill_scattered();
  for (const char* function : pair_functions) {
    CAPTURE(function);
    CHECK(query(fmt::format("SELECT {}(y, x) FROM pairs", function)) ==
          query(fmt::format("SELECT {}(y, x) FROM (SELECT * FROM pairs ORDER BY y)", function)));
    CHECK(query(fmt::format("SELECT {}(y, x) OVER (ORDER BY i ROWS 3 PRECEDING) FROM pairs",
                            function)) ==
          query(fmt::format("SELECT (SELECT {}(y, x) FROM pairs WHERE i BETWEEN last.i - 3 AND "
                            "last.i) FROM pairs AS last",
                            function)));
  }
}

TEST_CASE_FIXTURE(Pairs, "a pair must be of numbers") {
  CHECK_CONTAINS(error("SELECT corr(1, 'slow')"), "corr(): x must be a number");
  CHECK_CONTAINS(error("SELECT regr_slope(1e999, NULL)"), "regr_slope(): y must be");
  CHECK_CONTAINS(error("SELECT covar_pop(d, 1) FROM (SELECT distribution(1) AS d)"), "y must be");
}

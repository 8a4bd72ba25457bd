#include "ext/stats/gate/history.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "ext/stats/gate/suite.hpp"
#include "tests/ext/connection.hpp"

using namespace latdb::testing;

namespace {

struct History : Connection {
  // The limit, the alert and the first row at the new level, after the worked example of
  // docs/trends.md.
  std::string after_example(std::string_view latest, std::string_view budget = "5%") const {
    return check(fmt::format("100, 102, 99, 101, 130, 100, 98, 101, 103, 100, {}", latest), budget);
  }
  std::string check(std::string_view list, std::string_view budget = "5%") const {
    return last_row(rows_of(list), budget);
  }
  std::string last_row(const std::string& rows, std::string_view budget = "5%") const {
    return query(
        fmt::format("SELECT printf('%.2f', history_value(h, 'limit')), history_value(h, 'alert'), "
                    "  history_value(h, 'since') "
                    "FROM (SELECT i, history_row(x, x, i, '{}') "
                    "  OVER (ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS h "
                    "  FROM (SELECT x, row_number() OVER () AS i FROM {})) ORDER BY i DESC LIMIT 1",
                    budget, rows));
  }
};

}  // namespace

TEST_CASE_FIXTURE(History, "an alert takes two runs over the limit") {
  CHECK(after_example("107.7, 107.7") == "107.63|1|11");
  CHECK(after_example("107.6, 200") == "107.63|0|NULL");
  CHECK(after_example("200, 107.6") == "107.63|0|NULL");
  CHECK(after_example("120, NULL, 120") == "107.63|1|11");
  CHECK(after_example("120, 120, NULL") == "0.00|NULL|NULL");
  CHECK(after_example("120, 120", "25%") == "125.00|0|NULL");
  CHECK(after_example("120, 120", "+15us") == "115.00|1|11");
  CHECK(after_example("104, 104", "102us") == "102.00|1|11");
}

TEST_CASE("the worked example's limit is four of its sigma over the level") {
  using namespace latdb::stats;
  std::vector<HistoryRun> runs;
  for (const double time : {100, 102, 99, 101, 130, 100, 98, 101, 103, 100, 100, 100})
    runs.push_back({time});
  const double limit = check_history(runs, Budget()).value_or(HistoryCheck()).limit;
  CHECK(std::abs(std::log(limit / 100) / 4 - 0.018375) < 5e-7);
}

TEST_CASE_FIXTURE(History, "an alert stands until the new level is the usual one") {
  const std::string flat = "100, 100, 100, 100, 100, 100, 100, 100, 100, 100, ";
  CHECK(check(flat + "150, 150") == "105.00|1|11");
  CHECK(check(flat + "150, 150, 150, 150") == "105.00|1|11");
  CHECK(check(flat + "150, 150, 150, 150, 150") == "157.50|0|NULL");
  CHECK(check("0, 0, 0, 0, 0, 0, 0") == "0.00|0|NULL");
  CHECK(check("0, 0, 0, 0, 0, 9, 9") == "0.00|1|6");
}

TEST_CASE_FIXTURE(History, "a short history has to show more, and a long one forgets") {
  CHECK(check("100, 101, 100, 101, 200, 200") == "0.00|NULL|NULL");
  // Sigma is ln(1.01) / sqrt(2), and five earlier runs take 4 * (10 / 5)^2 of it.
  CHECK(check("100, 101, 100, 101, 100, 110, 110") == "111.92|0|NULL");
  CHECK(last_row("(SELECT CASE WHEN x > 80 THEN 110 WHEN x > 50 THEN 100 ELSE 100 + x % 2 * 50 END "
                 "AS x FROM " +
                 range_of(1, 82) + ")") == "105.00|1|81");
  CHECK(error("SELECT history_row(x, x) OVER (ORDER BY x) FROM " + range_of(1, 9))
            .find("the frame must be") != std::string::npos);
}

TEST_CASE("a suite's middle gives the median without any one series") {
  using namespace latdb::stats;
  std::mt19937 random(3);
  for (std::size_t size = 2; size <= 9; ++size) {
    std::vector<double> ratios(size);
    for (double& ratio : ratios) ratio = 1 << 2 * (random() % 6);
    for (std::size_t own = 0; own < size; ++own) {
      std::vector<double> others = ratios;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(own));
      std::ranges::sort(others);
      CHECK(SuiteMiddle::of(ratios).level(ratios[own]) ==
            std::sqrt(others[(size - 2) / 2] * others[(size - 1) / 2]));
    }
  }
  CHECK(SuiteMiddle::of({3}).level(3) == 0);
  std::vector<double> times(100, 1000);
  for (std::size_t i = 68; i < times.size(); ++i) times[i] = i % 2 == 0 ? 4 : 9;
  CHECK(usual_level(times) == 6);
}

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/ext/connection.hpp"

using namespace latdb::testing;

namespace {

struct History : Connection {
  // The limit, the alert and the rows over the limit, after the worked example of docs/trends.md.
  std::string after_example(std::string_view latest, std::string_view budget = "5%") const {
    return check(fmt::format("100, 102, 99, 101, 130, 100, 98, 101, 103, 100, {}", latest), budget);
  }
  std::string check(std::string_view list, std::string_view budget = "5%") const {
    return query(fmt::format(
        "SELECT printf('%.2f', history_value(h, 'limit')), history_value(h, 'alert'), "
        "history_value(h, 'rows_over') FROM (SELECT history_check(x, '{}') AS h FROM {})",
        budget, rows_of(list)));
  }
};

}  // namespace

TEST_CASE_FIXTURE(History, "an alert takes two runs over the limit") {
  CHECK(after_example("107.7, 107.7") == "107.63|1|2");
  CHECK(after_example("107.6, 200") == "107.63|0|NULL");
  CHECK(after_example("200, 107.6") == "107.63|0|NULL");
  CHECK(after_example("120, NULL, 120") == "107.63|1|3");
  CHECK(after_example("120, 120, NULL") == "0.00|NULL|NULL");
  CHECK(after_example("120, 120", "25%") == "125.00|0|NULL");
  CHECK(after_example("120, 120", "+15us") == "115.00|1|2");
  CHECK(after_example("104, 104", "102us") == "102.00|1|2");
}

TEST_CASE_FIXTURE(History, "an alert stands until the new level is the usual one") {
  const std::string flat = "100, 100, 100, 100, 100, 100, 100, 100, 100, 100, ";
  CHECK(check(flat + "150, 150") == "105.00|1|2");
  CHECK(check(flat + "150, 150, 150, 150") == "105.00|1|4");
  CHECK(check(flat + "150, 150, 150, 150, 150") == "157.50|0|NULL");
  CHECK(check("0, 0, 0, 0, 0, 0, 0") == "0.00|0|NULL");
  CHECK(check("0, 0, 0, 0, 0, 9, 9") == "0.00|1|2");
}

TEST_CASE_FIXTURE(History, "a short history has to show more, and a long one forgets") {
  CHECK(check("100, 101, 100, 101, 200, 200") == "0.00|NULL|NULL");
  // Sigma is ln(1.01) / sqrt(2), and five earlier runs take 4 * (10 / 5)^2 of it.
  CHECK(check("100, 101, 100, 101, 100, 110, 110") == "111.92|0|NULL");
  CHECK(query("SELECT history_value(history_check(CASE WHEN x > 80 THEN 110 WHEN x > 50 THEN 100 "
              "ELSE 100 + x % 2 * 50 END), 'alert') FROM " +
              range_of(1, 82)) == "1");
}

TEST_CASE_FIXTURE(History, "a suite's middle gives the median without any one series") {
  std::mt19937 random(3);
  for (std::size_t size = 2; size <= 9; ++size) {
    std::vector<int> powers(size);
    for (int& power : powers) power = 2 * static_cast<int>(random() % 6);
    std::vector<int> ratios(size);
    std::ranges::transform(powers, ratios.begin(), [](int power) { return 1 << power; });
    for (std::size_t own = 0; own < size; ++own) {
      std::vector<int> others = powers;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(own));
      std::ranges::sort(others);
      const int median = (others[(size - 2) / 2] + others[(size - 1) / 2]) / 2;
      CHECK(over(fmt::format("suite_level(suite_middle(x), {})", ratios[own]),
                 fmt::format("{}", fmt::join(ratios, ", "))) == fmt::format("{}.0", 1 << median));
    }
  }
  CHECK(over("suite_level(suite_middle(x))", "1, NULL, 0") == "NULL");
  CHECK(query("SELECT usual_level(iif(x > 68, 4 + x % 2 * 5, 1000)) FROM " + range_of(1, 100)) ==
        "6.0");
}

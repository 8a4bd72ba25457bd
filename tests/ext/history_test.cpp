#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "ext/stats/gate/suite.hpp"
#include "tests/ext/connection.hpp"

using namespace latdb::testing;

namespace {

// The first 18 runs of the worked example in docs/trends.md.
std::string wobbling() {
  std::string list;
  for (int i = 0; i < 9; ++i) list += "100, 101, ";
  return list;
}

std::string repeated(std::string_view value, int times) {
  std::string list(value);
  while (--times > 0) list.append(", ").append(value);
  return list;
}

struct History : Connection {
  // Of the last row: its level, its limit, and for an alert the first row at the new level.
  std::string check(std::string_view list, std::string_view budget = "5%",
                    std::string_view kind = "time", int accepted_row = 0) const {
    return query(
        fmt::format("SELECT printf('%.2f', history_value(h, 'level')), printf('%.2f', "
                    "history_value(h, 'limit')), "
                    "  iif(history_value(h, 'alert') = 0, 'calm', history_value(h, 'since')) "
                    "FROM (SELECT i, history_row(x, x, i, '{}', NULL, '{}', i = {}) "
                    "  OVER (ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS h "
                    "  FROM (SELECT x, row_number() OVER () AS i FROM {})) ORDER BY i DESC LIMIT 1",
                    budget, kind, accepted_row, rows_of(list)));
  }

  const std::string flat = repeated("100", 20) + ", ";
};

}  // namespace

// The level is sqrt(100 * 101), sigma is ln(1.01) / sqrt(2), and 18 earlier runs take 5 * 30 / 18
// of it.
TEST_CASE_FIXTURE(History, "an alert takes two runs over the limit") {
  CHECK(check(wobbling() + "106.5, 200") == "100.50|106.57|calm");
  CHECK(check(wobbling() + "200, 106.5") == "100.50|106.57|calm");
  CHECK(check(wobbling() + "106.6, 106.6") == "100.50|105.52|19");
  CHECK(check(wobbling() + "120, NULL, 120") == "100.50|108.87|19");
  CHECK(check(wobbling() + "120, 120", "25%") == "100.50|125.62|calm");
  CHECK(check(wobbling() + "120, 120", "+15us") == "100.50|115.50|19");
  CHECK(error("SELECT history_row(x, x) OVER (ORDER BY x) FROM " + range_of(1, 9))
            .find("the frame must be") != std::string::npos);
}

TEST_CASE_FIXTURE(History, "a short history is not judged, but a limit needs none") {
  CHECK(check(repeated("100", 17) + ", 200, 200") == "0.00|0.00|NULL");
  CHECK(check(repeated("100", 17) + ", 200, 200, 200") == "100.00|105.00|18");
  CHECK(check("100, 104, 104", "102us") == "0.00|102.00|2");
  CHECK(check("100, 104, 104", "102us", "time", 3) == "0.00|102.00|2");
  CHECK(check("104, 104, 100", "102us") == "0.00|102.00|calm");
}

TEST_CASE_FIXTURE(History, "an alert stands until the series recovers") {
  CHECK(check(flat + repeated("150", 200)) == "100.00|105.00|21");
  CHECK(check(flat + "150, 150, NULL") == "100.00|105.00|21");
  CHECK(check(flat + "150, 150, 110, 110") == "100.00|105.00|21");
  CHECK(check(flat + repeated("150", 30) + ", 104") == "100.00|105.00|calm");
  CHECK(check(flat + repeated("150", 30) + ", 100, 150, 150") == "100.00|105.00|52");
  CHECK(check(repeated("0", 20)) == "0.00|0.00|calm");
  CHECK(check(repeated("0", 20) + ", 1, 1") == "0.00|0.00|21");
}

TEST_CASE_FIXTURE(History, "an accepted run sets the level") {
  const std::string stepped = flat + "150, 150, 150";
  CHECK(check(stepped, "5%", "time", 23) == "150.00|157.50|calm");
  CHECK(check(stepped + ", 150, 150", "5%", "time", 21) == "150.00|157.50|calm");
  CHECK(check(stepped, "5%", "time", 20) == "100.00|105.00|21");
  CHECK(check(stepped + ", 160, 160", "5%", "time", 23) == "150.00|157.50|24");
  CHECK(check(flat + "80, 100, 100", "5%", "time", 21) == "80.00|84.00|22");
  CHECK(check(flat + "97, 104, 104", "5%", "time", 21) == "100.00|105.00|calm");
}

TEST_CASE_FIXTURE(History, "a lasting improvement lowers the level, and a brief one does not") {
  CHECK(check(flat + repeated("80", 5) + ", 100, 100") == "80.00|84.00|26");
  CHECK(check(flat + repeated("80", 4) + ", 100, 100") == "100.00|105.00|calm");
}

TEST_CASE_FIXTURE(History, "steps within the budget add up") {
  const std::string crept = flat + repeated("104", 10) + ", ";
  CHECK(check(crept + repeated("108", 7)).ends_with("|calm"));
  CHECK(check(crept + repeated("108", 8)) == "100.00|105.00|31");
}

TEST_CASE_FIXTURE(History, "the kind of a metric says which way is worse") {
  CHECK(check(flat + "90, 90", "5%", "rate") == "100.00|95.00|21");
  CHECK(check(flat + "120, 120", "5%", "rate") == "100.00|95.00|calm");
  CHECK(check(flat + repeated("120", 5) + ", 100, 100", "5%", "rate") == "120.00|114.00|26");
  CHECK(check(flat + "90, 90", "-20", "rate") == "100.00|80.00|calm");
  CHECK(check("100, 90, 90", "95", "rate") == "0.00|95.00|2");
  CHECK(check(flat + "90, 90", "5%", "number:lower").ends_with("|calm"));
  CHECK(check(flat + "90, 90", "5%", "number").ends_with("|21"));
  CHECK(check(flat + "110, 110", "5%", "number").ends_with("|21"));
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

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "ext/stats/pool.hpp"
#include "ext/stats/sample_order.hpp"
#include "tests/ext/connection.hpp"

using namespace latdb::testing;
using namespace latdb::stats;

namespace {

ValueList list_of(const std::vector<Number>& numbers) {
  ValueList list;
  for (const Number number : numbers) list.push(number);
  return list;
}

double tick_of(const std::vector<std::vector<double>>& distributions) {
  Pool pool;
  for (const auto& values : distributions) {
    ValueList list;
    for (const double value : values) list.push(Number::real(value));
    pool.add_distribution(encode_distribution(list));
  }
  return pool.tick();
}

// Long lists that between them take every way of sorting: counting with outliers on both sides,
// radix, and splitting first.
std::vector<Key> long_keys(int shape, std::size_t size) {
  std::mt19937_64 random(size);
  std::vector<Key> keys(size);
  Key place = 0;
  for (Key& key : keys) {
    const auto noise = static_cast<Key>(random());
    const std::array<Key, 6> shapes{noise % 50 == 0 ? noise : noise % 300,
                                    noise,
                                    ++place * 7,
                                    -place * 7,
                                    42,
                                    noise % 3 == 0 ? noise : 0};
    key = shapes.at(static_cast<std::size_t>(shape));
  }
  return keys;
}

}  // namespace

TEST_CASE("long lists are sorted and selected from as by the standard library") {
  for (int shape = 0; shape < 6; ++shape) {
    CAPTURE(shape);
    const std::vector<Key> keys = long_keys(shape, shape == 1 || shape == 5 ? 270'000 : 5'000);
    std::vector<Key> want = keys;
    std::sort(want.data(), want.data() + want.size());

    std::vector<Key> got;
    sort_keys(Coding(), KeyBuffer(keys)).for_each([&](Key key, std::uint64_t count) {
      got.insert(got.end(), count, key);
    });
    CHECK((got == want));

    std::vector<Key> scratch = keys;
    KeySelector selector;
    for (const std::size_t index :
         {keys.size() / 2, 0UL, keys.size() * 99 / 100, keys.size() - 1}) {
      CHECK(selector.select(scratch, index) == want[index]);
    }
  }
}

TEST_CASE("ranks are found across thousands of distributions") {
  // Together they hold each of 1 to 30000 once, as quarters.
  Pool pool;
  for (int part = 1; part <= 3000; ++part) {
    ValueList list;
    for (int value = part; value <= 30000; value += 3000) list.push(Number::narrowest(value / 4.0));
    pool.add_distribution(encode_distribution(list));
  }
  for (const unsigned rank : {1U, 2U, 15000U, 29700U, 29999U, 30000U}) {
    CHECK(pool.at_rank(rank).as_real() == rank / 4.0);
    CHECK(pool.count_at_or_below(Number::real(rank / 4.0 + 0.1)) == rank);
  }
}

TEST_CASE_FIXTURE(Connection, "short decimals take about as little room as integers") {
  CHECK(query("SELECT length(distribution(x * x % 99991 / 1000.0)) < 5000 * 2 FROM " +
              range_of(1, 5000)) == "1");
}

TEST_CASE_FIXTURE(Connection, "the readers of a distribution give its count, ends and mean") {
  CHECK(query("SELECT dist_count(d), dist_min(d), dist_max(d), dist_mean(d)"
              " FROM (SELECT distribution(x) AS d FROM " +
              rows_of("4, -1.5, 4, 1.5") + ")") == "4|-1.5|4|2.0");
}

TEST_CASE_FIXTURE(Connection, "counts beyond 32 bits merge, and beyond 63 bits are refused") {
  query("CREATE TABLE d AS SELECT distribution(x) AS x FROM " + rows_of("1, 2, 3, 4"));
  const auto twice = "UPDATE d SET x = (SELECT distribution(x) FROM d, (VALUES (1), (2)))";
  for (int i = 0; i < 60; ++i) query(twice);
  CHECK(query("SELECT dist_count(x), percentile(x, 0.75), var_pop(x),"
              " histogram_count(log_histogram(x)) FROM d") ==
        "4611686018427387904|3|1.25|4611686018427387904");
  CHECK(error(twice) == "distribution(): more than 2^63 - 1 values");
}

TEST_CASE_FIXTURE(Connection, "dist_scale moves the decimal point exactly") {
  const auto scaled = [&](std::string_view list, int power) {
    return over(fmt::format("dist_min(dist_scale(distribution(x), {0})),"
                            " dist_max(dist_scale(distribution(x), {0}))",
                            power),
                list);
  };
  CHECK(scaled("0.142, 1234567890123.456", 3) == "142|1234567890123456");
  CHECK(scaled("-0.00035, 8.2", 6) == "-350|8200000");
  CHECK(scaled("35, 9007199254740993000", -3) == "0.035|9007199254740993");
  CHECK(scaled("0, 9007199254740993", 4) == "0|" + show(Number::real(9007199254740993e4)));
  CHECK(over("dist_scale(distribution(x), 3) = distribution(CAST(x * 1000 AS INT))", "0.5, 2, 2") ==
        "1");
  CHECK(error("SELECT dist_scale(distribution(1e300), 100)") ==
        "dist_scale(): 1e+300 times 10^100 is out of range");
}

TEST_CASE("the tick is the greatest step common to all values") {
  CHECK(tick_of({{4000, 5000, 9000}}) == 1000);
  CHECK(tick_of({{0.25, 1.5}}) == 0.25);
  CHECK(tick_of({{0}, {6000, 9000}, {0.008}, {0.02}}) == 0.004);
  CHECK(tick_of({{0.008}, {1e18}}) == 0.008);
  CHECK(tick_of({{0}}) == 0);
  CHECK(tick_of({{1}, {1.0 / 3}}) == 0);
}

TEST_CASE_FIXTURE(Connection, "a sample order holds each period's count at the grid's quantiles") {
  for (const int shape : {0, 1, 2, 4}) {
    CAPTURE(shape);
    std::vector<Number> numbers;
    for (const Key key : long_keys(shape, 2507)) {
      numbers.push_back(key % 2 == 0 ? Number::integer(shape == 0 ? key % 100'000 : key)
                                     : Number::real(static_cast<double>(key % 100) / 8));
    }
    const EncodedValues encoded = encode_values(list_of(numbers));
    fill({numbers.begin(), numbers.end()});
    CHECK(query("SELECT sample_order(x) FROM t") == encoded.order);
    CHECK(query("SELECT distribution(x) FROM t") == encoded.distribution);
    CHECK(encoded.order.size() < 300);

    std::vector<Number> sorted = numbers;
    std::sort(sorted.begin(), sorted.end());
    for (const double p : SampleOrder::grid) {
      const Number bound = sorted[static_cast<std::size_t>(p * 2507)];
      const auto is_within = [&](Number number) { return number <= bound; };
      const auto total = std::count_if(sorted.begin(), sorted.end(), is_within);
      auto start = numbers.begin();
      for (const auto& period :
           SampleOrder(encoded.order).periods(static_cast<std::size_t>(total))) {
        REQUIRE((period.size == 125 || period.size == 126));
        const auto end = start + static_cast<std::ptrdiff_t>(period.size);
        CHECK(period.at_or_below == std::count_if(start, end, is_within));
        start = end;
      }
      CHECK((start == numbers.end()));
    }
  }
}

TEST_CASE_FIXTURE(Connection, "a sample order interpolates between levels, from 100 values") {
  CHECK(query("SELECT sample_order(x) FROM " + range_of(1, 99)) == "NULL");
  const SampleOrder order(query("SELECT sample_order(x) FROM " + range_of(1, 100)));
  // 60 is two fifths of the way from the median to the third quartile.
  const auto periods = order.periods(60);
  CHECK(periods[9].at_or_below == 5);
  CHECK(periods[10].at_or_below == 2);
  CHECK(periods[15].at_or_below == 0);
  CHECK(order.periods(0)[0].at_or_below == 0);
  CHECK(order.periods(100)[19].at_or_below == 5);
}

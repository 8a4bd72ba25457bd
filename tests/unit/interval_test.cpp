#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/quantile_interval.hpp"
#include "ext/stats/gate/shift.hpp"

using namespace latdb::stats;

namespace {

doctest::Approx within_digits(double value, double epsilon = 1e-6) {
  return doctest::Approx(value).epsilon(epsilon);
}

// Holds the blobs that its pieces are views of.
struct Pieces {
  explicit Pieces(const std::vector<std::int64_t>& values, std::size_t piece_size) {
    for (std::size_t first = 0; first < values.size(); first += piece_size) {
      ValueList list;
      for (std::size_t i = first; i < std::min(values.size(), first + piece_size); ++i) {
        list.push(Number::integer(values[i]));
      }
      blobs.push_back(encode_values(std::move(list)));
    }
    for (const EncodedValues& blob : blobs) {
      pieces.push_back({Distribution(blob.distribution), {}});
      if (!blob.order.empty()) pieces.back().order.emplace(blob.order);
    }
  }

  std::vector<EncodedValues> blobs;
  std::vector<Piece> pieces;
};

}  // namespace

TEST_CASE("critical values of z and t match tables and closed forms") {
  CHECK(normal_critical(0.025) == within_digits(1.959964));
  CHECK(normal_critical(1e-6) == within_digits(4.753424));
  CHECK(student_critical(0.025, 19) == within_digits(2.093024));
  CHECK(student_critical(0.005, 8) == within_digits(3.355387));
  CHECK(student_critical(0.025, 1e6) == within_digits(1.959966));
  for (const double tail : {0.25, 0.025, 1e-4, 1e-9}) {
    CHECK(student_critical(tail, 1) == within_digits(1 / std::tan(std::numbers::pi * tail)));
    CHECK(student_critical(tail, 2) ==
          within_digits((1 - 2 * tail) / std::sqrt(2 * tail * (1 - tail))));
  }
}

// The counts come from expanding the Gaussian binomial coefficient in whole numbers.
TEST_CASE("Mann-Whitney's critical count is exact for small, lopsided and large groups") {
  struct Case {
    double tail;
    std::uint64_t one, other, count;
  };
  for (const Case c : std::initializer_list<Case>{{0.025, 3, 3, 0},
                                                  {0.025, 4, 4, 1},
                                                  {0.025, 5, 5, 3},
                                                  {0.025, 10, 10, 24},
                                                  {0.025, 20, 20, 128},
                                                  {0.025, 1, 38, 0},
                                                  {0.025, 39, 1, 1},
                                                  {0.00125, 5, 5, 0},
                                                  {0.00125, 6, 6, 1},
                                                  {0.000625, 10, 10, 10},
                                                  {0.001, 3, 200, 34},
                                                  {1e-6, 29, 31, 145},
                                                  {1e-6, 30, 30, 145},
                                                  {4e-7, 30, 300, 2133},
                                                  {0.000625, 200, 200, 16279}}) {
    CHECK_MESSAGE(mann_whitney_critical(c.tail, c.one, c.other) == c.count, c.one, " ", c.other);
  }
}

TEST_CASE("the binomial's critical rank is that of summing its terms") {
  for (const double p : {0.01, 0.5, 0.9, 0.99}) {
    for (std::uint64_t n = 1; n < 1200; n += 1 + n / 8) {
      std::uint64_t rank = 0;
      long double term = std::pow(1.0L - p, n);
      for (long double below = term; below <= 0.004L; below += term) {
        term *= static_cast<long double>(n - rank) / (rank + 1) * p / (1.0L - p);
        ++rank;
      }
      CHECK_MESSAGE(binomial_critical(0.004, n, p) == rank, n, " ", p);
    }
  }
  // n/2 - 1.959964 * sqrt(n)/2 + 1/2, rounded down.
  CHECK(binomial_critical(0.025, 100'000'000, 0.5) == 49'990'200);
}

TEST_CASE("an interval is finite from exactly the number of samples that it is said to need") {
  const std::pair<double, std::uint64_t> needs[] = {
      {0.5, 6}, {0.9, 36}, {0.95, 72}, {0.99, 368}, {0.999, 3688}};
  for (const auto& [fraction, n] : needs) {
    const Fraction p(fraction);
    CHECK(samples_for_interval(p, 0.05) == n);
    CHECK(quantile_ranks(n, p, 0.05).high == n);
    CHECK_FALSE(quantile_ranks(n - 1, p, 0.05).high.has_value());
  }
}

TEST_CASE("Welch's interval matches the worked example") {
  const auto logs = [](std::vector<double> values) {
    for (double& value : values) value = std::log(value);
    return values;
  };
  const Interval shift =
      welch(logs({100, 102, 98, 101, 99}), logs({110, 113, 108, 111, 109}), 0.05);
  CHECK(std::round(std::expm1(shift.estimate) * 1e5) == 10198);
  CHECK(std::round(std::expm1(shift.low) * 1e5) == 7553);
  CHECK(std::round(std::expm1(shift.high) * 1e5) == 12907);
}

TEST_CASE("one value against several gets a prediction interval") {
  const std::vector<double> several{1, 2, 3};
  const std::vector<double> one{10};
  const double reach = 4.302653 * std::sqrt(1 + 1.0 / 3);
  CHECK(welch(several, one, 0.05).low == within_digits(8 - reach));
  CHECK(welch(one, several, 0.05).high == within_digits(-8 + reach));
}

TEST_CASE("Hodges-Lehmann picks the same differences as sorting them all, with ties too") {
  std::mt19937 random(6);
  const auto group = [&](unsigned levels) {
    std::vector<double> values(4 + random() % 30);
    for (double& value : values) value = std::log(1.0 + static_cast<double>(random() % levels));
    std::sort(values.begin(), values.end());
    return values;
  };
  for (unsigned levels = 1; levels < 2000; levels += 1 + levels / 8) {
    const std::vector<double> base = group(levels);
    const std::vector<double> head = group(levels);
    std::vector<double> all;
    for (const double from : base) {
      for (const double to : head) all.push_back(to - from);
    }
    std::sort(all.begin(), all.end());
    const std::uint64_t rank = mann_whitney_critical(0.025, base.size(), head.size());
    const Interval shift = hodges_lehmann(base, head, 0.05);
    CHECK(shift.estimate == sorted_median(all));
    CHECK(shift.low == all[rank - 1]);
    CHECK(shift.high == all[all.size() - rank]);
  }
}

TEST_CASE("clustered samples stretch the interval, however they are cut into pieces") {
  std::vector<std::int64_t> rising(4000);
  std::vector<std::int64_t> alternating(4000);
  for (std::size_t i = 0; i < rising.size(); ++i) {
    rising[i] = static_cast<std::int64_t>(i) + 1;
    alternating[i] = i % 2 == 0 ? 2000 : 2001;
  }
  // Ten blocks have the share 1 and ten 0.
  const double expected = std::sqrt((5.0 / 19 / 20) / (0.25 / 4000)) * 2.093024 / 1.959964;
  for (const std::size_t size : {4000U, 2000U, 1000U, 50U}) {
    const auto stretch = [&](const std::vector<std::int64_t>& values) {
      return correlation_stretch(Pieces(values, size).pieces, Number::integer(2000), 0.5, 0.05);
    };
    CHECK(stretch(rising) == within_digits(expected));
    CHECK(stretch(alternating) == 1);
  }
  const RankInterval doubled = quantile_ranks(1000, Fraction(0.5), 0.05, 2);
  CHECK(doubled.low == 500 - 2 * 31);
  CHECK(doubled.high == 500 + 2 * 32);
}

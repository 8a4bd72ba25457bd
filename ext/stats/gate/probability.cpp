#include "ext/stats/gate/probability.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>
#include <vector>

namespace latdb::stats {
namespace {

// Boost would otherwise work in long double, whose width depends on the processor.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// A probability that equals the tail on paper, as 1/40 does 0.025, must count as within it.
constexpr double tail_slack = 1 + 1e-9;

// A diff asks the same few questions for each of its series. Each caller has its own table, since
// each lambda has its own type.
template <class Compute>
auto remembered(std::array<double, 3> question, Compute compute) {
  struct Entry {
    std::array<double, 3> question;
    decltype(compute()) answer;
  };
  thread_local std::array<Entry, 256> entries{};
  std::uint64_t hash = 0;
  for (const double part : question) {
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
  }
  Entry& entry = entries[hash >> 56];
  if (entry.question != question) entry = {question, compute()};
  return entry.answer;
}

// The greatest count from 0 to `most` that `holds`, which is true of 0 and up to some count.
template <class Holds>
std::uint64_t last_holding(std::uint64_t most, Holds holds) {
  std::uint64_t least = 0;
  while (least < most) {
    const std::uint64_t middle = most - (most - least) / 2;
    if (holds(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

// The characteristic function of U about its mean, at twice `angle`.
double mann_whitney_wave(double angle, std::uint64_t few, std::uint64_t many) {
  double product = 1;
  for (std::uint64_t i = 1; i <= few; ++i) {
    const auto below = static_cast<double>(i);
    const auto above = static_cast<double>(many + i);
    product *= std::sin(above * angle) * below / (std::sin(below * angle) * above);
  }
  return product;
}

}  // namespace

double normal_critical(double tail) {
  return quantile(complement(boost::math::normal_distribution<double, InDoubles>(), tail));
}

double student_critical(double tail, double degrees) {
  const boost::math::students_t_distribution<double, InDoubles> student(degrees);
  return remembered({tail, degrees, 0}, [&] { return quantile(complement(student, tail)); });
}

std::uint64_t binomial_critical(double tail, std::uint64_t n, double p) {
  if (p <= 0 || p >= 1) return p <= 0 ? 0 : n;
  const auto size = static_cast<double>(n);
  const boost::math::binomial_distribution<double, InDoubles> binomial(size, p);
  return remembered({tail, size, p}, [&] {
    return last_holding(n, [&](std::uint64_t rank) {
      const auto k = static_cast<double>(rank);
      // From the median up the probability is at least a half.
      return k < size * p + 2 && cdf(binomial, k - 1) <= tail * tail_slack;
    });
  });
}

// Counting arrangements takes cubic time, and cancels badly in floating point. A finite Fourier sum
// gives the same distribution, and for large groups only its first few terms are above rounding.
std::uint64_t mann_whitney_critical(double tail, std::uint64_t one_size, std::uint64_t other_size) {
  const std::uint64_t few = std::min(one_size, other_size);
  const std::uint64_t many = std::max(one_size, other_size);
  return remembered({tail, static_cast<double>(few), static_cast<double>(many)}, [&] {
    constexpr std::uint64_t least_without_echoes = 30;
    const std::uint64_t pairs = few * many;
    const std::uint64_t period = std::bit_ceil(pairs + 1);
    const auto angle = [&](std::size_t term) {
      return std::numbers::pi * (static_cast<double>(term) + 0.5) / static_cast<double>(period);
    };
    std::vector<double> weights;
    for (std::size_t term = 0; term < period / 2; ++term) {
      const double wave = mann_whitney_wave(angle(term), few, many);
      if (few >= least_without_echoes && std::abs(wave) < 1e-16) break;
      weights.push_back(wave / (std::sin(angle(term)) * static_cast<double>(period)));
    }
    return last_holding(pairs / 2, [&](std::uint64_t count) {
      const auto distance = static_cast<double>(pairs + 1 - 2 * count);
      double below = 0.5;
      for (std::size_t term = 0; term < weights.size(); ++term) {
        below -= weights[term] * std::sin(angle(term) * distance);
      }
      return below <= tail * tail_slack;
    });
  });
}

}  // namespace latdb::stats

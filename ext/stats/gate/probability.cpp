#include "ext/stats/gate/probability.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

namespace latdb::stats {
namespace {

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

double log_beta(double a, double b) {
  int sign = 0;  // std::lgamma() would write this to a global.
  return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

// The regularised incomplete beta function, as a continued fraction evaluated by Lentz's method.
double incomplete_beta(double x, double a, double b) {
  const bool is_mirrored = x > (a + 1) / (a + b + 2);
  const double log_front = a * std::log(x) + b * std::log1p(-x) - log_beta(a, b);
  if (is_mirrored) {
    x = 1 - x;
    std::swap(a, b);
  }
  const auto nonzero = [](double value) { return value == 0 ? 1e-300 : value; };
  double upper = 1;
  double lower = 0;
  double fraction = 1;
  const auto extend = [&](double term) {
    upper = nonzero(1 + term / upper);
    lower = 1 / nonzero(1 + term * lower);
    fraction *= upper * lower;
    return std::abs(upper * lower - 1);
  };
  for (int step = 0; step < 100'000; ++step) {
    const double k = step;
    const double odd = extend(-(a + k) * (a + b + k) * x / ((a + 2 * k) * (a + 2 * k + 1)));
    const double even = extend((k + 1) * (b - k - 1) * x / ((a + 2 * k + 1) * (a + 2 * k + 2)));
    if (odd + even < 1e-14) break;
  }
  const double result = std::exp(log_front) / (a * fraction);
  return is_mirrored ? 1 - result : result;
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
  return remembered({tail, 0, 0}, [&] {
    // Newton's method on the logarithm of the tail, which is concave.
    double z = std::sqrt(-2 * std::log(tail));
    for (int step = 0; step < 12; ++step) {
      const double beyond = std::erfc(z / std::numbers::sqrt2) / 2;
      z += std::log(beyond / tail) * beyond * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
    }
    return z;
  });
}

double student_critical(double tail, double degrees) {
  return remembered({tail, degrees, 0}, [&] {
    // Newton's method again, in the logarithms of both t and its tail.
    const double log_scale = std::log(degrees) / 2 + log_beta(degrees / 2, 0.5);
    double t = normal_critical(tail);
    for (int step = 0; step < 50; ++step) {
      const double x = degrees / (degrees + t * t);
      const double beyond = incomplete_beta(x, degrees / 2, 0.5) / 2;
      const double density = std::exp((degrees + 1) / 2 * std::log(x) - log_scale);
      const double move = std::log(beyond / tail) * beyond / (t * density);
      t *= std::exp(move);
      if (std::abs(move) < 1e-8) break;
    }
    return t;
  });
}

std::uint64_t binomial_critical(double tail, std::uint64_t n, double p) {
  if (p <= 0 || p >= 1) return p <= 0 ? 0 : n;
  const auto size = static_cast<double>(n);
  return remembered({tail, size, p}, [&] {
    return last_holding(n, [&](std::uint64_t rank) {
      const auto k = static_cast<double>(rank);
      // From the median up the probability is at least a half.
      return k < size * p + 2 && incomplete_beta(1 - p, size - k + 1, k) <= tail * tail_slack;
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

#pragma once

#include <cmath>
#include <numbers>
#include <random>

namespace latdb {

// The standard library's distributions differ between implementations; its engines do not.
class Noise {
 public:
  explicit Noise(std::uint64_t seed = 20260301) : engine_(seed) {}

  double normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const double radius = std::sqrt(-2 * std::log(uniform()));
    const double angle = 2 * std::numbers::pi * uniform();
    spare_ = radius * std::sin(angle);
    return radius * std::cos(angle);
  }
  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  std::size_t below(std::size_t count) { return engine_() % count; }

 private:
  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace latdb

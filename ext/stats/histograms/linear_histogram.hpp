// The histogram of the Android Runtime (ART): equal buckets from zero, whose width doubles whenever
// a value would need more than `max_buckets` of them.
#pragma once

#include <cstdint>

#include "ext/stats/histograms/histogram.hpp"

namespace latdb::stats {

class LinearHistogram final : public Histogram {
 public:
  static constexpr std::int64_t default_max_buckets = 100;
  // The limit must also be even.
  static constexpr std::int64_t least_max_buckets = 8;
  static constexpr std::int64_t greatest_max_buckets = 1'000'000;

  LinearHistogram(std::uint64_t width, std::uint64_t max_buckets)
      : width_(width), max_buckets_(max_buckets) {}
  explicit LinearHistogram(std::string_view blob);

  bool accepts(Number value) const override {
    return value.as_real() >= 0 && (value.is_integer() || value.as_real() < 0x1p63);
  }
  // Needs the same limit, and widths that differ by a power of two.
  void merge(const Histogram& other) override;

  std::uint64_t width() const { return width_; }
  Number lower(std::uint64_t bucket) const override;
  Number upper(std::uint64_t bucket) const override { return lower(bucket + 1); }
  // Exact.
  Number min() const override { return min_; }
  Number max() const override { return max_; }
  // Interpolates between the upper edges of neighbouring occupied buckets.
  double percentile(double p) const;

  std::string describe() const override;
  std::string encode() const override;

 private:
  void count_value(Number value, std::uint64_t count) override;
  void widen(int doublings);

  std::uint64_t width_ = 1;
  std::uint64_t max_buckets_ = default_max_buckets;
  Number min_ = Number::real(0x1p63);
  Number max_;
};

}  // namespace latdb::stats

// The histogram of the Whippet garbage collector. With S = 2^precision, whole values below 2 * S
// have a bucket each, and every later doubling is cut into S equal buckets.
#pragma once

#include <cstdint>

#include "ext/stats/histograms/histogram.hpp"
#include "ext/stats/numbers/fraction.hpp"

namespace latdb::stats {

struct LogLayout {
  static constexpr int default_precision = 4;
  static constexpr int max_precision = 30;
  // Bounds of Whippet's layouts fit 64 bits.
  static constexpr int max_value_bits_for(int precision) { return 64 - precision; }

  int precision = default_precision;
  // 0 for no overflow bucket. Otherwise it starts at 2^(max_value_bits + precision - 1).
  int max_value_bits = 0;

  // `value` must not be negative.
  std::uint64_t bucket(Number value) const;
  // The overflow bucket, or that of the largest double.
  std::uint64_t last_bucket() const;
  Number lower(std::uint64_t bucket) const;
  Number upper(std::uint64_t bucket) const;

  bool operator==(const LogLayout&) const = default;
};

class LogHistogram final : public Histogram {
 public:
  explicit LogHistogram(LogLayout layout) : layout_(layout) {}
  explicit LogHistogram(std::string_view blob);

  bool accepts(Number value) const override { return value.as_real() >= 0; }
  void merge(const Histogram& other) override;

  Number lower(std::uint64_t bucket) const override { return layout_.lower(bucket); }
  Number upper(std::uint64_t bucket) const override { return layout_.upper(bucket); }
  // The outer bounds of the occupied buckets.
  Number min() const override { return lower(bins().front().bucket); }
  Number max() const override { return upper(bins().back().bucket); }
  // The upper bound of the bucket that holds the nearest rank, or Whippet's rounded-down one.
  Number nearest_percentile(const Fraction& p) const;
  Number floor_percentile(double p) const;

  std::string describe() const override;
  std::string encode() const override;

 private:
  void count_value(Number value, std::uint64_t count) override;
  Number upper_at_rank(std::uint64_t rank) const;

  LogLayout layout_;
};

}  // namespace latdb::stats

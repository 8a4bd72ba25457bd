// Logarithmic buckets with round decimal bounds, such as 1, 1.25, 1.6, 2, 2.5. They read the same
// in every unit from nanoseconds to seconds, and unlike the histograms' they divide fractions too.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ext/stats/pool.hpp"

namespace latdb::stats {

struct BucketCount {
  std::int64_t bucket;
  std::uint64_t count;
};

// Bucket 0 is from zero up to 10^-6. Each power of ten above is cut into `steps` buckets.
class DecadeScale {
 public:
  static constexpr std::array<int, 10> allowed_steps{1, 2, 5, 10, 20, 40, 80, 160, 400, 800};
  static constexpr int default_steps = 40;
  static bool allows(std::int64_t steps);

  explicit DecadeScale(int steps = default_steps) : steps_(steps) {}

  int steps() const { return steps_; }
  // The inclusive lower bound, which is the exclusive upper bound of the bucket before. Infinity
  // beyond the largest real.
  Number bound(std::int64_t bucket) const;
  // `value` must not be negative.
  std::int64_t bucket(Number value) const;
  // The occupied buckets, ascending. Throws std::range_error for a negative value.
  std::vector<BucketCount> count(Pool& values) const;

 private:
  int steps_;
};

}  // namespace latdb::stats

// A sample order is a small blob that keeps what a distribution forgets: how the values were spread
// over time. It cuts them, in order, into periods, and holds each period's count at or below each
// of a fixed grid of quantiles. That is enough to estimate how far neighbours are correlated.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ext/stats/numbers/value_list.hpp"

namespace latdb::stats {

// The bytes of SQL's sample_order(x). Under 100 values that is NULL, and this the empty string.
std::string encode_sample_order(const ValueList& values);

struct EncodedValues {
  std::string distribution;
  std::string order;
};

// Both `encode_distribution` and `encode_sample_order`, from one sort. Move the list in: at its
// peak this takes another 8 bytes a value.
EncodedValues encode_values(ValueList values);
// The same for integers below 2^53, which are their own keys. The order is left out unless wanted.
EncodedValues encode_integers(KeyBuffer values, bool with_order);

class SampleOrder {
 public:
  static constexpr std::size_t min_count = 100;
  static constexpr std::size_t period_count = 20;
  static constexpr std::array<double, 11> grid{0.01, 0.1,  0.25,  0.5,   0.75,  0.9,
                                               0.95, 0.99, 0.995, 0.999, 0.9999};

  struct Period {
    std::uint64_t size;
    double at_or_below;
  };

  // Throws BlobError.
  explicit SampleOrder(std::string_view blob);

  std::uint64_t count() const { return count_; }

  // Given that `total` of all the values are at or below some value, how many of each period are.
  // Exact for a value on the grid; otherwise interpolated, by total, between the levels around it.
  std::array<Period, period_count> periods(std::uint64_t total) const;

 private:
  using Level = std::array<std::uint64_t, period_count>;

  std::uint64_t count_ = 0;
  // The grid's levels, after one of zeros and before one of the periods' sizes.
  std::array<Level, grid.size() + 2> levels_{};
};

}  // namespace latdb::stats

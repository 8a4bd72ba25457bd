#include "src/query/bucketing.hpp"

#include <cmath>
#include <map>

#include "ext/base/error.hpp"
#include "ext/stats/histograms/linear_histogram.hpp"
#include "ext/stats/numbers/decimal.hpp"

namespace latdb {
namespace {

using stats::DecadeScale;
using stats::Number;
using stats::Pool;

// `count(pool)` gives a side's occupied buckets, and `bound(index)` where one starts.
template <class Count, class Bound>
std::vector<Bars::Bucket> shared_buckets(std::span<Pool> sides, Count count, Bound bound) {
  std::map<std::int64_t, std::vector<std::uint64_t>> counts;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (sides[side].count() == 0) continue;
    for (const stats::BucketCount& entry : count(sides[side])) {
      counts.try_emplace(entry.bucket, sides.size()).first->second[side] = entry.count;
    }
  }
  std::vector<Bars::Bucket> buckets;
  buckets.reserve(counts.size());
  for (auto& [index, of_sides] : counts) {
    buckets.push_back({bound(index), bound(index + 1), std::move(of_sides)});
  }
  return buckets;
}

}  // namespace

DecadeScale fitting_scale(std::span<Pool> sides, int most) {
  std::vector<Number> extremes;
  std::uint64_t count = 0;
  for (Pool& side : sides) {
    count = std::max(count, side.count());
    const std::uint64_t zeros = side.count() > 0 ? side.standing(DecadeScale().bound(1)).below : 0;
    if (zeros == side.count()) continue;
    extremes.push_back(side.at_rank(zeros + 1));
    extremes.push_back(side.at_rank(side.count()));
  }
  if (extremes.empty()) return DecadeScale();
  const auto [least, greatest] = std::minmax_element(extremes.begin(), extremes.end());
  if (*least == *greatest) return DecadeScale();

  const double limit = std::min<double>(most, 8 + 2 * std::sqrt(static_cast<double>(count)));
  DecadeScale fitting(1);
  for (const int steps : DecadeScale::allowed_steps) {
    const DecadeScale scale(steps);
    if (static_cast<double>(scale.bucket(*greatest) - scale.bucket(*least)) >= limit) break;
    fitting = scale;
  }
  return fitting;
}

std::vector<Bars::Bucket> decade_buckets(std::span<Pool> sides, const DecadeScale& scale) {
  return shared_buckets(
      sides, [&](Pool& side) { return scale.count(side); },
      [&](std::int64_t index) { return scale.bound(index); });
}

std::vector<Bars::Bucket> linear_buckets(std::span<Pool> sides, Number width_us) {
  using stats::LinearHistogram;
  // The histogram counts whole numbers, so the unit is the width's last decimal place.
  const stats::Decimal width = width_us.is_integer() ? stats::Decimal{width_us.as_integer(), 0}
                                                     : stats::Decimal::shortest(width_us.as_real());
  LinearHistogram widest(static_cast<std::uint64_t>(width.digits),
                         LinearHistogram::default_max_buckets);
  for (Pool& side : sides) {
    if (side.count() == 0) continue;
    stats::Decimal longest = stats::Decimal::shortest(side.at_rank(side.count()).as_real());
    longest.exponent -= width.exponent;
    const std::optional<Number> scaled = longest.to_number();
    if (!scaled || scaled->as_real() >= 0x1p61 || side.at_rank(1).as_real() < 0) {
      throw Error("--linear {} is too fine for these times", readable_bound(width_us.as_real()));
    }
    widest.add(*scaled);
  }
  const auto count = [&](Pool& side) {
    LinearHistogram histogram(widest.width(), LinearHistogram::default_max_buckets);
    histogram.add(stats::Distribution(stats::Distribution(side.encode()).scaled(-width.exponent)));
    std::vector<stats::BucketCount> counts;
    for (const LinearHistogram::Bin& bin : histogram.bins()) {
      counts.push_back({static_cast<std::int64_t>(bin.bucket), bin.count});
    }
    return counts;
  };
  return shared_buckets(sides, count, [&](std::int64_t index) {
    return stats::Decimal{index * static_cast<std::int64_t>(widest.width()), width.exponent}
        .to_number()
        .value();
  });
}

}  // namespace latdb

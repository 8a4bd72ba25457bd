#include "ext/stats/histograms/decade_scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "ext/stats/numbers/decimal.hpp"

namespace latdb::stats {
namespace {

constexpr int least_decade = -6;

// Renard's R80 series of preferred numbers, and the start of the next decade. Every second is R40,
// every fourth R20, and so on.
constexpr std::array<int, 81> preferred_numbers{
    100, 103, 106, 109, 112, 115, 118, 122, 125, 128, 132, 136, 140, 145, 150, 155, 160,
    165, 170, 175, 180, 185, 190, 195, 200, 206, 212, 218, 224, 230, 236, 243, 250, 258,
    265, 272, 280, 290, 300, 307, 315, 325, 335, 345, 355, 365, 375, 387, 400, 412, 425,
    437, 450, 462, 475, 487, 500, 515, 530, 545, 560, 580, 600, 615, 630, 650, 670, 690,
    710, 730, 750, 775, 800, 825, 850, 875, 900, 925, 950, 975, 1000};

// The finest scale cuts each step of R80 into ten equal parts. Returns 1000 to 9975.
int four_digits(int finest_step) {
  const auto coarse = static_cast<std::size_t>(finest_step / 10);
  const int from = preferred_numbers[coarse];
  return from * 10 + finest_step % 10 * (preferred_numbers[coarse + 1] - from);
}

}  // namespace

bool DecadeScale::allows(std::int64_t steps) {
  return std::find(allowed_steps.begin(), allowed_steps.end(), steps) != allowed_steps.end();
}

Number DecadeScale::bound(std::int64_t bucket) const {
  if (bucket == 0) return Number::integer(0);
  const auto decade = static_cast<int>((bucket - 1) / steps_) + least_decade;
  const auto step = static_cast<int>((bucket - 1) % steps_);
  return Decimal{four_digits(step * (allowed_steps.back() / steps_)), decade - 3}
      .to_number()
      .value_or(Number::real(std::numeric_limits<double>::infinity()));
}

std::int64_t DecadeScale::bucket(Number value) const {
  if (value < bound(1)) return 0;
  // The logarithm only says where to start; exact comparisons decide.
  std::int64_t found = 1 + std::llround((std::log10(value.as_real()) - least_decade) * steps_);
  while (value < bound(found)) --found;
  while (value >= bound(found + 1)) ++found;
  return found;
}

std::vector<BucketCount> DecadeScale::count(Pool& values) const {
  values.seal();
  std::vector<BucketCount> counts;
  for (std::uint64_t seen = 0; seen < values.count();) {
    const Number least = values.at_rank(seen + 1);
    if (least.as_real() < 0) {
      throw std::range_error("values must be at least 0, got " + number_to_text(least));
    }
    const std::int64_t index = bucket(least);
    const Number upper = bound(index + 1);
    const std::uint64_t below =
        std::isinf(upper.as_real()) ? values.count() : values.standing(upper).below;
    if (below <= seen) throw_damaged(BlobKind::distribution);
    counts.push_back({index, below - seen});
    seen = below;
  }
  return counts;
}

}  // namespace latdb::stats

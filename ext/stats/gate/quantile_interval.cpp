#include "ext/stats/gate/quantile_interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ext/stats/gate/probability.hpp"

namespace latdb::stats {
namespace {

constexpr std::size_t batch_count = SampleOrder::period_count;

// Regroups periods of any sizes, given in order, into equal batches.
class Batches {
 public:
  explicit Batches(double total) : size_(total / batch_count) {}

  // A period that straddles batches is shared out in proportion.
  void add(SampleOrder::Period period) {
    const auto length = static_cast<double>(period.size);
    const double end = start_ + length;
    for (auto i = static_cast<std::size_t>(start_ / size_); i < batch_count; ++i) {
      const double first = static_cast<double>(i) * size_;
      if (first >= end) break;
      const double overlap = std::min(end, first + size_) - std::max(start_, first);
      shares_[i] += period.at_or_below * (overlap / length) / size_;
    }
    start_ = end;
  }

  double variance_of_mean_share() const {
    double mean = 0;
    for (const double share : shares_) mean += share / batch_count;
    double squares = 0;
    for (const double share : shares_) squares += (share - mean) * (share - mean);
    return squares / (batch_count - 1) / batch_count;
  }

 private:
  double size_;
  double start_ = 0;
  std::array<double, batch_count> shares_{};
};

}  // namespace

RankInterval quantile_ranks(std::uint64_t n, const Fraction& p, double alpha, double stretch) {
  const std::uint64_t rank = p.nearest_rank(n);
  const auto stretched = [&](std::uint64_t distance) {
    const double wider = std::round(static_cast<double>(distance) * stretch);
    return wider < static_cast<double>(n) ? static_cast<std::uint64_t>(wider) : n;
  };
  const std::uint64_t low = binomial_critical(alpha / 2, n, p.value());
  const std::uint64_t high = n + 1 - binomial_critical(alpha / 2, n, 1 - p.value());
  const std::uint64_t down = stretched(rank - std::min(low, rank));
  const std::uint64_t up = stretched(std::max(high, rank) - rank);
  RankInterval ranks;
  if (down < rank) ranks.low = rank - down;
  if (up <= n - rank) ranks.high = rank + up;
  return ranks;
}

std::uint64_t samples_for_interval(const Fraction& p, double alpha, double stretch) {
  constexpr double most = 1e15;
  // Until then, all the samples may well fall on the nearer side of the quantile.
  const double rarer = std::min(p.value(), 1 - p.value());
  const double least = std::ceil(std::log(alpha / 2) / std::log1p(-rarer) * (1 - 1e-12));
  auto n = static_cast<std::uint64_t>(std::min(least, most));
  for (; stretch > 1 && static_cast<double>(n) < most; n += n / 4 + 1) {
    const RankInterval ranks = quantile_ranks(n, p, alpha, stretch);
    if (ranks.low && ranks.high) break;
  }
  return n;
}

double correlation_stretch(std::span<const Piece> pieces, Number quantile, double p, double alpha) {
  double n = 0;
  for (const Piece& piece : pieces) n += static_cast<double>(piece.values.count());
  if (n < SampleOrder::min_count) return 1;

  Batches batches(n);
  for (const Piece& piece : pieces) {
    const std::uint64_t total = piece.values.count_at_or_below(quantile);
    if (piece.order) {
      for (const SampleOrder::Period period : piece.order->periods(total)) batches.add(period);
    } else if (piece.values.count() >= SampleOrder::min_count) {
      return 1;
    } else {
      batches.add({piece.values.count(), static_cast<double>(total)});
    }
  }
  const double inflation = batches.variance_of_mean_share() / (p * (1 - p) / n);
  return std::max(1.0, std::sqrt(inflation) * student_critical(alpha / 2, batch_count - 1) /
                           normal_critical(alpha / 2));
}

}  // namespace latdb::stats

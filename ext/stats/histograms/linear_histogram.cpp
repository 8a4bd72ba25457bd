#include "ext/stats/histograms/linear_histogram.hpp"

#include <algorithm>

namespace latdb::stats {

LinearHistogram::LinearHistogram(std::string_view blob) {
  BlobReader reader(blob, BlobKind::linear_histogram);
  width_ = reader.varint(max_count);
  max_buckets_ = reader.varint(greatest_max_buckets);
  min_ = reader.number();
  max_ = reader.number();
  reader.require(width_ > 0 && max_buckets_ >= least_max_buckets);
  reader.require(accepts(min_) && accepts(max_) && min_ <= max_);
  read_counts(reader, std::min(max_buckets_ - 1, max_count / width_));
}

std::string LinearHistogram::encode() const {
  BlobWriter writer(BlobKind::linear_histogram);
  writer.varint(width_);
  writer.varint(max_buckets_);
  writer.number(min_);
  writer.number(max_);
  return finish_blob(std::move(writer));
}

void LinearHistogram::widen(int doublings) {
  width_ <<= doublings;
  join_buckets(doublings);
}

void LinearHistogram::count_value(Number value, std::uint64_t count) {
  if (!value.is_integer()) value = Number::narrowest(value.as_real());
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  const auto whole = value.is_integer() ? static_cast<std::uint64_t>(value.as_integer())
                                        : static_cast<std::uint64_t>(value.as_real());
  // The width depends only on the maximum, so the order of the values does not matter.
  std::uint64_t bucket = whole / width_;
  int doublings = 0;
  for (; bucket >= max_buckets_; bucket /= 2) ++doublings;
  widen(doublings);
  count_bucket(bucket, count);
}

void LinearHistogram::merge(const Histogram& other) {
  const auto* const linear = dynamic_cast<const LinearHistogram*>(&other);
  if (linear == nullptr || linear->max_buckets_ != max_buckets_) refuse_merge(other);
  const int own_twos = std::countr_zero(width_);
  const int other_twos = std::countr_zero(linear->width_);
  if (width_ >> own_twos != linear->width_ >> other_twos) refuse_merge(other);

  widen(std::max(0, other_twos - own_twos));
  absorb(other, std::max(0, own_twos - other_twos));
  min_ = std::min(min_, linear->min_);
  max_ = std::max(max_, linear->max_);
}

Number LinearHistogram::lower(std::uint64_t bucket) const {
  const std::uint64_t edge = bucket * width_;
  if (edge > max_count) return Number::real(static_cast<double>(edge));
  return Number::integer(static_cast<std::int64_t>(edge));
}

double LinearHistogram::percentile(double p) const {
  std::uint64_t low_edge = 0;
  double low_share = 0;
  for (const Bin& bin : bins()) {
    if (low_share == p) break;
    const std::uint64_t edge = (bin.bucket + 1) * width_;
    const double share = static_cast<double>(bin.cumulative) / static_cast<double>(count());
    if (share > p) {
      const auto span = static_cast<double>(edge - low_edge);
      const double value =
          static_cast<double>(low_edge) + (span * (p - low_share)) / (share - low_share);
      return std::clamp(value, min_.as_real(), max_.as_real());
    }
    low_edge = edge;
    low_share = share;
  }
  // ART does not clamp an edge whose share is exactly p.
  return static_cast<double>(low_edge);
}

std::string LinearHistogram::describe() const {
  return "a linear histogram of width " + std::to_string(width_) + " and max_buckets " +
         std::to_string(max_buckets_);
}

}  // namespace latdb::stats

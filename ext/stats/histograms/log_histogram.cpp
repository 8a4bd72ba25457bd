#include "ext/stats/histograms/log_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace latdb::stats {

std::uint64_t LogLayout::bucket(Number value) const {
  // The whole part of the value is digits * 2^shift.
  std::uint64_t digits = 0;
  int shift = 0;
  if (value.is_integer()) {
    digits = static_cast<std::uint64_t>(value.as_integer());
  } else {
    if (value.as_real() >= 0x1p64) shift = std::ilogb(value.as_real()) - 63;
    digits = static_cast<std::uint64_t>(shift == 0 ? value.as_real()
                                                   : std::ldexp(value.as_real(), -shift));
  }
  const int dropped = std::max(0, bit_length(digits) - precision - 1);
  const std::uint64_t index =
      (static_cast<std::uint64_t>(dropped + shift) << precision) + (digits >> dropped);
  return std::min(index, last_bucket());
}

std::uint64_t LogLayout::last_bucket() const {
  if (max_value_bits > 0) return static_cast<std::uint64_t>(max_value_bits) << precision;
  const int doublings = std::numeric_limits<double>::max_exponent - precision;
  return (static_cast<std::uint64_t>(doublings + 1) << precision) - 1;
}

Number LogLayout::lower(std::uint64_t bucket) const {
  const int dropped = std::max(0, static_cast<int>(bucket >> precision) - 1);
  const std::uint64_t digits = bucket - (static_cast<std::uint64_t>(dropped) << precision);
  return Number::narrowest(std::ldexp(static_cast<double>(digits), dropped));
}

Number LogLayout::upper(std::uint64_t bucket) const {
  if (bucket == last_bucket()) return Number::real(std::numeric_limits<double>::infinity());
  return lower(bucket + 1);
}

LogHistogram::LogHistogram(std::string_view blob) {
  BlobReader reader(blob, BlobKind::log_histogram);
  layout_.precision = static_cast<int>(reader.varint(LogLayout::max_precision));
  layout_.max_value_bits = static_cast<int>(
      reader.varint(static_cast<std::uint64_t>(LogLayout::max_value_bits_for(layout_.precision))));
  read_counts(reader, layout_.last_bucket());
}

std::string LogHistogram::encode() const {
  BlobWriter writer(BlobKind::log_histogram);
  writer.varint(static_cast<std::uint64_t>(layout_.precision));
  writer.varint(static_cast<std::uint64_t>(layout_.max_value_bits));
  return finish_blob(std::move(writer));
}

void LogHistogram::count_value(Number value, std::uint64_t count) {
  count_bucket(layout_.bucket(value), count);
}

void LogHistogram::merge(const Histogram& other) {
  const auto* const log = dynamic_cast<const LogHistogram*>(&other);
  if (log == nullptr || log->layout_ != layout_) refuse_merge(other);
  absorb(other, 0);
}

Number LogHistogram::upper_at_rank(std::uint64_t rank) const {
  const std::vector<Bin> all = bins();
  const auto is_before = [rank](const Bin& bin) { return bin.cumulative < rank; };
  return upper(std::partition_point(all.begin(), all.end() - 1, is_before)->bucket);
}

Number LogHistogram::nearest_percentile(const Fraction& p) const {
  return upper_at_rank(p.nearest_rank(count()));
}

Number LogHistogram::floor_percentile(double p) const {
  return upper_at_rank(static_cast<std::uint64_t>(static_cast<double>(count()) * p));
}

std::string LogHistogram::describe() const {
  std::string text = "a log histogram of precision " + std::to_string(layout_.precision);
  if (layout_.max_value_bits == 0) return text;
  return text + " and max_value_bits " + std::to_string(layout_.max_value_bits);
}

}  // namespace latdb::stats

#include "ext/stats/histograms/histogram.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "ext/stats/distribution.hpp"
#include "ext/stats/histograms/linear_histogram.hpp"
#include "ext/stats/histograms/log_histogram.hpp"

namespace latdb::stats {

std::unique_ptr<Histogram> Histogram::decode(std::string_view blob) {
  const auto kind = blob_kind(blob);
  if (kind == BlobKind::log_histogram) return std::make_unique<LogHistogram>(blob);
  if (kind == BlobKind::linear_histogram) return std::make_unique<LinearHistogram>(blob);
  throw BlobError(describe_blob(blob) + ", not a histogram");
}

void Histogram::add(Number value) {
  moments_.add(value);
  count_value(value, 1);
}

void Histogram::add(const Distribution& distribution) {
  moments_.add(distribution.moments());
  distribution.for_each([&](Number value, std::uint64_t count) { count_value(value, count); });
}

std::vector<Histogram::Bin> Histogram::bins() const {
  std::vector<Bin> bins;
  bins.reserve(counts_.size());
  for (const auto& [bucket, count] : counts_) bins.push_back({bucket, count, 0});
  std::sort(bins.begin(), bins.end(),
            [](const Bin& a, const Bin& b) { return a.bucket < b.bucket; });
  std::uint64_t cumulative = 0;
  for (Bin& bin : bins) bin.cumulative = cumulative += bin.count;
  return bins;
}

void Histogram::join_buckets(int doublings) {
  if (doublings == 0) return;
  for (const auto& [bucket, count] : std::exchange(counts_, {})) {
    count_bucket(bucket >> doublings, count);
  }
}

void Histogram::absorb(const Histogram& other, int doublings) {
  moments_.add(other.moments_);
  for (const auto& [bucket, count] : other.counts_) count_bucket(bucket >> doublings, count);
}

void Histogram::refuse_merge(const Histogram& other) const {
  throw std::invalid_argument("cannot merge " + describe() + " with " + other.describe());
}

std::string Histogram::finish_blob(BlobWriter writer) const {
  if (count() == 0) return {};
  moments_.write(writer);
  writer.varint(counts_.size());
  std::uint64_t next = 0;
  for (const Bin& bin : bins()) {
    writer.varint(bin.bucket - next);
    writer.varint(bin.count);
    next = bin.bucket + 1;
  }
  return std::move(writer).finish();
}

void Histogram::read_counts(BlobReader& reader, std::uint64_t last_bucket) {
  moments_ = Moments::read(reader);
  const std::uint64_t size = reader.varint(reader.remaining() / 2);
  counts_.reserve(size);
  std::uint64_t next = 0;
  std::uint64_t unseen = count();
  for (std::uint64_t i = 0; i < size; ++i) {
    reader.require(next <= last_bucket);
    next += reader.varint(last_bucket - next);
    const std::uint64_t count = reader.varint(unseen);
    reader.require(count > 0);
    count_bucket(next++, count);
    unseen -= count;
  }
  reader.require(size > 0 && unseen == 0);
  reader.require_end();
}

}  // namespace latdb::stats

#include "src/store/grouper.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ext/stats/sample_order.hpp"
#include "src/limits.hpp"

namespace latdb {
namespace {

// Times are held, at eight bytes each, until they become distributions. A larger file gets several
// distributions a series.
constexpr std::size_t most_times_held = std::size_t{10} << 20;

constexpr SeriesId dropped = UINT32_MAX;

void add_to(std::optional<double>& sum, const packed::Unpacked& sample, packed::Column column) {
  if (sample.has(column)) sum = sum.value_or(0) + sample.number(column).as_real();
}

}  // namespace

void Arrivals::clear() {
  new_series.clear();
  entries.clear();
  samples.clear();
  columns = 0;
  jobs.clear();
}

Grouper::Grouper(std::int64_t warmup, Detail detail, std::function<void(Batch)> deliver)
    : warmup_(warmup), detail_(detail), deliver_(std::move(deliver)) {}

void Grouper::add(Arrivals& arrivals) {
  for (Batch::Series& key : arrivals.new_series) {
    series_.push_back({std::move(key), false, warmup_, {}, {}});
  }
  tallies_.resize(series_.size());
  jobs_.insert(jobs_.end(), arrivals.jobs.begin(), arrivals.jobs.end());
  if (warmup_ > 0) drop_warmup(arrivals);

  Batch batch = sort_by_series(arrivals);
  accumulate(batch);
  if (detail_ == Detail::distributions) {
    batch.segments.clear();
    batch.samples = {};
  }
  batch.bytes = batch.samples.size();
  deliver_(std::move(batch));
  if (times_held_ >= most_times_held) deliver_distributions();
}

void Grouper::drop_warmup(Arrivals& arrivals) {
  for (Arrivals::Entry& entry : arrivals.entries) {
    std::int64_t& left = series_[entry.series].warmup_left;
    if (left == 0) continue;
    --left;
    ++counts_.warmup;
    entry.series = dropped;
  }
}

// A counting sort, which keeps the order within each series.
Batch Grouper::sort_by_series(const Arrivals& arrivals) {
  Batch batch;
  batch.columns = arrivals.columns;
  for (const auto [id, bytes] : arrivals.entries) {
    if (id == dropped) continue;
    if (tallies_[id].count++ == 0) batch.segments.push_back({id, 0});
    tallies_[id].bytes += bytes;
  }
  // In this order the writer sweeps the index of segments once, instead of jumping about in it.
  std::sort(batch.segments.begin(), batch.segments.end(),
            [](const auto& a, const auto& b) { return a.series < b.series; });
  std::uint32_t size = 0;
  for (Batch::Segment& segment : batch.segments) {
    segment.count = tallies_[segment.series].count;
    size += std::exchange(tallies_[segment.series].bytes, size);
  }

  char* const sorted = batch.samples.room_for(size);
  batch.samples.grow(size);
  const char* next = arrivals.samples.data();
  for (const auto [id, bytes] : arrivals.entries) {
    if (id != dropped) {
      std::memcpy(sorted + tallies_[id].bytes, next, bytes);
      tallies_[id].bytes += bytes;
    }
    next += bytes;
  }
  for (const Batch::Segment& segment : batch.segments) tallies_[segment.series] = {};
  return batch;
}

void Grouper::accumulate(Batch& batch) {
  const char* next = batch.samples.data();
  packed::Unpacked sample;
  for (const auto [id, count] : batch.segments) {
    Series& series = series_[id];
    if (!std::exchange(series.is_delivered, true)) {
      batch.series.push_back(series.key);
      ++counts_.series;
    }
    series.totals.n_samples += count;
    times_held_ += static_cast<std::size_t>(count);
    for (std::int64_t i = 0; i < count; ++i) {
      next = sample.read(next);
      if (sample.has(packed::wall_us)) series.times.push(sample.number(packed::wall_us));
      series.totals.n_failed += sample.has(packed::failed) ? 1 : 0;
      add_to(series.totals.mem_read_sum, sample, packed::mem_read);
      add_to(series.totals.mem_write_sum, sample, packed::mem_write);
    }
  }
}

void Grouper::deliver_distributions() {
  Batch batch;
  for (Series& series : series_) {
    if (series.totals.n_samples == 0) continue;
    Batch::Totals totals = std::exchange(series.totals, {});
    totals.n = static_cast<std::int64_t>(series.times.size());
    counts_.samples += totals.n_samples;
    counts_.failed += totals.n_failed;
    counts_.without_time += totals.n_samples - totals.n;

    stats::EncodedValues encoded = stats::encode_values(std::exchange(series.times, {}));
    batch.bytes += encoded.distribution.size();
    batch.distributions.push_back(
        {series.key.id, totals, std::move(encoded.order), std::move(encoded.distribution)});
    if (batch.bytes >= limits::mebibyte) deliver_(std::exchange(batch, {}));
  }
  deliver_(std::move(batch));
  times_held_ = 0;
}

SampleCounts Grouper::finish() {
  deliver_distributions();
  Batch batch;
  std::set<std::string_view> names;
  for (const Batch::Jobs& jobs : jobs_) {
    const Series& series = series_[jobs.series];
    if (series.is_delivered && names.insert(series.key.name).second) batch.jobs.push_back(jobs);
  }
  deliver_(std::move(batch));
  return counts_;
}

}  // namespace latdb

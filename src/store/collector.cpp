#include "src/store/collector.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "ext/stats/sample_order.hpp"
#include "src/formats/profiles/profile.hpp"
#include "src/limits.hpp"

namespace latdb {
namespace {

constexpr SeriesId empty_slot = std::numeric_limits<SeriesId>::max();

// Times are held, at eight bytes each, until they become distributions. A larger file gets several
// distributions a series.
constexpr std::size_t most_times_held = std::size_t{10} << 20;

// Small batches start the writer early and stay in the processor's cache, but each costs a segment
// for every series in it.
constexpr std::size_t batch_bytes_for(std::size_t series) {
  return std::clamp(series * 4096, 2 * limits::mebibyte, 24 * limits::mebibyte);
}

void add_to(std::optional<double>& sum, const std::optional<Number>& amount) {
  if (amount) sum = sum.value_or(0) + amount->as_real();
}

}  // namespace

Collector::Collector(std::string file, const ReadOptions& options, Detail detail,
                     std::function<void(Batch)> deliver)
    : file_(std::move(file)),
      options_(options),
      detail_(detail),
      deliver_(std::move(deliver)),
      slots_(256, empty_slot) {}

SeriesId& Collector::slot_of(const SeriesKey& key) {
  std::uint64_t hash = static_cast<std::uint64_t>(key.seq_len.value_or(-1));
  hash = XXH3_64bits_withSeed(key.name.data(), key.name.size(), hash);
  if (key.labels.size() > 2)
    hash = XXH3_64bits_withSeed(key.labels.data(), key.labels.size(), hash);
  for (;; ++hash) {
    SeriesId& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == empty_slot) return slot;
    const Series& series = series_[slot];
    if (series.seq_len == key.seq_len && series.name == key.name && series.labels == key.labels) {
      return slot;
    }
  }
}

SeriesId Collector::series(const SeriesKey& key) {
  if (!options_.name.empty() && key.name != options_.name) {
    return series({options_.name, key.seq_len, key.labels});
  }
  const SeriesId id = slot_of(key);
  return id == empty_slot ? add_series(key) : id;
}

SeriesId Collector::add_series(const SeriesKey& key) {
  if (series_.size() == limits::series_per_file) {
    throw Error(
        "{}: more series than the limit of {}, the last named {}. If an id is being read as the "
        "name or a label, choose others with --name, --name-field or --label",
        file_, with_commas(limits::series_per_file), in_quotes(key.name));
  }
  const auto id = static_cast<SeriesId>(series_.size());
  slot_of(key) = id;
  Series& added = series_.emplace_back();
  added.name = key.name;
  added.seq_len = key.seq_len;
  added.labels = key.labels;
  if (series_.size() * 4 > slots_.size()) {
    slots_.assign(slots_.size() * 2, empty_slot);
    for (SeriesId i = 0; i <= id; ++i) {
      slot_of({series_[i].name, series_[i].seq_len, series_[i].labels}) = i;
    }
  }
  return id;
}

void Collector::add(SeriesId id, const Sample& sample) {
  Series& series = series_[id];
  if (++series.seen <= options_.warmup) {
    ++counts_.warmup;
    return;
  }
  if (series.seen == options_.warmup + 1) {
    batch_.series.push_back({id, series.name, series.seq_len, series.labels});
    ++counts_.series;
  }

  ++series.totals.n_samples;
  series.totals.n_failed += sample.failed ? 1 : 0;
  add_to(series.totals.mem_read_sum, sample.mem_read);
  add_to(series.totals.mem_write_sum, sample.mem_write);
  if (sample.wall_us) {
    series.times.push(*sample.wall_us);
    if (++times_held_ == most_times_held) deliver_distributions();
  }

  if (detail_ == Detail::distributions) return;
  if (series.sample_count++ == 0) batch_.segments.push_back({id, 0, {}});
  const std::size_t bytes_before = series.samples.size();
  batch_.columns |= packed::append(series.samples, sample);
  batch_.bytes += series.samples.size() - bytes_before;
  if (batch_.bytes >= batch_bytes_for(batch_.segments.size())) deliver_batch();
}

void Collector::declare_jobs(SeriesId id, std::int64_t jobs) {
  Series& series = series_[id];
  if (series.seen <= options_.warmup || std::exchange(series.jobs_are_known, true)) return;
  if (names_with_jobs_.insert(series.name).second) batch_.jobs.push_back({id, jobs});
}

void Collector::add_profile(Profile&& profile) {
  counts_.profile = {static_cast<std::int64_t>(profile.stack_count()), profile.total_weight(),
                     profile.event, profile.unit};
  batch_.profile = std::make_shared<const Profile>(std::move(profile));
}

void Collector::deliver_batch() {
  for (Batch::Segment& segment : batch_.segments) {
    Series& series = series_[segment.series];
    segment.count = std::exchange(series.sample_count, 0);
    segment.samples = std::exchange(series.samples, {});
  }
  deliver_(std::exchange(batch_, {}));
}

void Collector::deliver_distributions() {
  for (SeriesId id = 0; id < series_.size(); ++id) {
    Series& series = series_[id];
    if (series.totals.n_samples == 0) continue;
    Batch::Totals totals = std::exchange(series.totals, {});
    totals.n = static_cast<std::int64_t>(series.times.size());
    counts_.samples += totals.n_samples;
    counts_.failed += totals.n_failed;
    counts_.without_time += totals.n_samples - totals.n;

    stats::EncodedValues encoded;
    if (totals.n > 0) encoded = stats::encode_values(std::exchange(series.times, {}));
    batch_.bytes += encoded.distribution.size();
    batch_.distributions.push_back(
        {id, totals, std::move(encoded.order), std::move(encoded.distribution)});
    if (batch_.bytes >= batch_bytes_for(batch_.segments.size())) deliver_batch();
  }
  times_held_ = 0;
}

SampleCounts Collector::finish() {
  deliver_batch();
  deliver_distributions();
  deliver_batch();
  return counts_;
}

}  // namespace latdb

#include "src/store/ingest/collector.hpp"

#include <algorithm>
#include <utility>

#include "ext/base/limits.hpp"
#include "src/read/profiles/profile.hpp"

namespace latdb {
namespace {

// Small batches start the writer early and stay in the processor's cache, but each costs a segment
// for every series in it.
constexpr std::size_t batch_bytes_for(std::size_t series) {
  return std::clamp(series * 2048, limits::mebibyte, 20 * limits::mebibyte);
}

// Those from which pieces are made.
constexpr SampleRows::ColumnSet summed_columns =
    1U << SampleRows::wall_us | 1U << SampleRows::mem_read | 1U << SampleRows::mem_write |
    1U << SampleRows::failed | 1U << SampleRows::count;

}  // namespace

Collector::Collector(std::string file, const ReadOptions& options, Detail detail,
                     const std::function<void(Batch)>& deliver)
    : file_(std::move(file)),
      options_(options),
      detail_(detail),
      wanted_columns_(detail == Detail::distributions ? summed_columns : SampleRows::all_columns),
      deliver_(deliver),
      bytes_wanted_(batch_bytes_for(0)),
      grouper_(detail, deliver) {}

SeriesId Collector::series(const SeriesKey& key) {
  if (!options_.name.empty() && key.name != options_.name) {
    return series({options_.name, key.seq_len, key.labels});
  }
  const std::size_t known = index_.size();
  const SeriesId id = index_.find_or_add(key);
  if (id == known) announce(id, key);
  return id;
}

void Collector::announce(SeriesId id, const SeriesKey& key) {
  if (has_series_limit_ && id == limits::series_per_file) {
    throw Error(
        "{}: more series than the limit of {}, the last named {}. If an id is being read as the "
        "name or a label, choose others with --name, --name-field or --label",
        file_, with_commas(limits::series_per_file), in_quotes(key.name));
  }
  if (has_series_limit_ &&
      (name_bytes_ += key.name.size() + key.labels.size()) > limits::series_name_bytes) {
    throw Error("{}: the series' names and labels add up to more than the limit of {} MiB, at {}",
                file_, limits::series_name_bytes / limits::mebibyte, in_quotes(key.name));
  }
  new_series_.push_back({id, std::string(key.name), key.seq_len, std::string(key.labels)});
  has_jobs_.push_back(false);
  if (options_.warmup > 0) warmup_left_.push_back(options_.warmup);
  bytes_wanted_ = batch_bytes_for(index_.size());
}

void Collector::add(SeriesId id, const Sample& sample) {
  if (!warmup_left_.empty() && is_warmup(id, sample)) return;
  if (sample.count != 1 || bucket_bytes_ > 0) [[unlikely]]
    return add_bucket(id, sample);
  add_row(id, sample);
}

bool Collector::is_warmup(SeriesId id, const Sample& sample) {
  if (sample.is_added) return last_was_left_out_;
  if (!(last_was_left_out_ = warmup_left_[id] > 0)) return false;
  --warmup_left_[id];
  ++left_out_;
  return true;
}

// Samples that follow a waiting bucket wait too, which keeps the file's order.
void Collector::add_bucket(SeriesId id, const Sample& sample) {
  if (sample.count > limits::counted_samples - counted_) {
    throw Error("{}: the file counts more samples than the limit of {}", file_,
                with_commas(limits::counted_samples));
  }
  if (sample.count > 1) counted_ += sample.count;
  if (detail_ != Detail::samples) return add_row(id, sample);
  if (counted_ > limits::rows_from_counts) {
    throw Error(
        "{}: the file counts more samples than the limit of {} rows; --pack stores them by the "
        "bucket",
        file_, with_commas(limits::rows_from_counts));
  }
  buckets_.push_back({id, sample, std::string(sample.extra)});
  if ((bucket_bytes_ += sizeof(Bucket) + sample.extra.size()) > 96 * limits::mebibyte)
    spell_out_buckets();
}

void Collector::spell_out_buckets() {
  for (Bucket& bucket : std::exchange(buckets_, {})) {
    bucket.sample.extra = bucket.extra;
    for (std::int64_t left = std::exchange(bucket.sample.count, 1); left > 0; --left)
      add_row(bucket.series, bucket.sample);
  }
  bucket_bytes_ = 0;
}

inline void Collector::add_row(SeriesId id, const Sample& sample) {
  if (const SampleRows::ColumnSet missing = rows_.add(id, sample, wanted_columns_)) {
    add_with_more_columns(id, sample, missing);
  } else if (rows_.bytes() >= bytes_wanted_) {
    hand_over();
    rows_.reserve(bytes_wanted_);
  }
}

// Columns are never dropped again, so this is rare.
void Collector::add_with_more_columns(SeriesId id, const Sample& sample,
                                      SampleRows::ColumnSet more) {
  if (rows_.bytes() > 0) hand_over();
  rows_ = SampleRows(rows_.columns() | more);
  add_row(id, sample);
}

void Collector::hand_over() {
  if (grouping_.valid()) grouping_.get();
  std::swap(rows_, being_grouped_);
  if (rows_.columns() != being_grouped_.columns()) rows_ = SampleRows(being_grouped_.columns());
  grouping_ = std::async(std::launch::async, &Grouper::add, &grouper_,
                         std::exchange(new_series_, {}), std::ref(being_grouped_));
}

void Collector::declare_jobs(SeriesId id, std::int64_t jobs) {
  if (!has_jobs_[id]) jobs_.push_back({id, jobs});
  has_jobs_[id] = true;
}

void Collector::declare_unordered(SeriesId id) {
  if (options_.warmup > 0) {
    throw Error(
        "{}: --warmup cannot tell the first samples of a histogram, and would leave out the "
        "fastest",
        file_);
  }
  if (!new_series_.empty() && id >= new_series_.front().id)
    new_series_[id - new_series_.front().id].is_unordered = true;
}

void Collector::add_profile(Profile&& profile) {
  profile_ = std::make_shared<const Profile>(std::move(profile));
}

SampleCounts Collector::finish() {
  spell_out_buckets();
  if (grouping_.valid()) grouping_.get();
  grouper_.add(std::move(new_series_), rows_);
  SampleCounts counts = grouper_.finish(jobs_);
  counts.warmup = left_out_;
  if (profile_) {
    counts.profile = {static_cast<std::int64_t>(profile_->stack_count()), profile_->total_weight(),
                      profile_->event, profile_->unit};
    Batch batch;
    batch.profile = std::move(profile_);
    deliver_(std::move(batch));
  }
  return counts;
}

}  // namespace latdb

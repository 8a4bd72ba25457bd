#include "src/store/ingest/collector.hpp"

#include <algorithm>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/columns/extra.hpp"
#include "src/read/profiles/profile.hpp"

namespace latdb {
namespace {

// These end a batch at a row that the file alone decides, so that ids and blocks stay the same.
// A small one starts the writer early and stays in the processor's cache, but each ends a block of
// every series in it.
constexpr std::size_t weight_of_row = 48;
constexpr std::size_t most_weight = 48 * limits::mebibyte;
constexpr std::size_t least_rows = 65'536;
// Where records differ in their fields, each field still takes room in every row. This is checked
// only after each add_rows(), so the ids of such a file may vary with its chunks.
constexpr std::size_t most_field_entries = std::size_t{8} << 20;

}  // namespace

Collector::Collector(std::string file, const ReadOptions& options, Detail detail,
                     const std::function<void(Parcel)>& deliver)
    : file_(std::move(file)),
      options_(options),
      detail_(detail),
      deliver_(deliver),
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
}

inline bool Collector::note_row(SeriesId id, std::size_t extra_size, std::int64_t count) {
  if (count > 1) [[unlikely]]
    count_bucket(count);
  samples_.series.push_back(id);
  samples_.extra_sizes.push_back(static_cast<std::uint32_t>(extra_size));
  const std::size_t rows_for_each = wants_details() ? Columns::block_rows * 15 / 16 : 256;
  const bool has_enough_rows =
      samples_.series.size() >= std::max(least_rows, index_.size() * rows_for_each);
  // Buckets wait, so that a file of too many is refused before its first rows are written.
  return (weight_ += weight_of_row + extra_size) >= most_weight ||
         (has_enough_rows && counted_ == 0);
}

void Collector::add(SeriesId id, const Sample& sample) {
  if (!warmup_left_.empty() && is_warmup(id, sample.is_added)) return;
  append_sample(samples_.batch, sample);
  if (note_row(id, sample.extra.size(), sample.count)) hand_over();
}

[[gnu::flatten]] void Collector::add_rows(std::span<const SeriesId> series, const Columns& batch,
                                          RowList rows) {
  const std::vector<std::uint32_t> sizes = extra_sizes(batch, rows);
  std::size_t first = 0;  // Of those that are noted, and not yet copied.
  const auto copy_up_to = [&](std::size_t end) {
    if (end > first) samples_.batch.append(batch, rows.first(end).subspan(first));
    first = end;
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!warmup_left_.empty() && is_warmup(series[i], false)) {
      copy_up_to(i);
      ++first;
    } else if (note_row(series[i], sizes[i], batch.count(rows[i]))) {
      copy_up_to(i + 1);
      hand_over();
    }
  }
  copy_up_to(rows.size());
  if (samples_.batch.size() * samples_.batch.fields.size() > most_field_entries) hand_over();
}

bool Collector::is_warmup(SeriesId id, bool is_added) {
  if (is_added) return last_was_left_out_;
  if (!(last_was_left_out_ = warmup_left_[id] > 0)) return false;
  --warmup_left_[id];
  ++left_out_;
  return true;
}

[[gnu::noinline]] void Collector::count_bucket(std::int64_t count) {
  if (count > limits::counted_samples - counted_) {
    throw Error("{}: the file counts more samples than the limit of {}", file_,
                with_commas(limits::counted_samples));
  }
  if ((counted_ += count) > limits::rows_from_counts && wants_rows()) {
    throw Error(
        "{}: the file counts more samples than the limit of {} rows; --pack stores them by the "
        "bucket",
        file_, with_commas(limits::rows_from_counts));
  }
}

[[gnu::noinline]] void Collector::hand_over() {
  has_handed_over_ = true;
  if (options_.drops_latency) samples_.batch[SampleColumn::wall_us] = {};
  grouper_.add(std::exchange(new_series_, {}), samples_);
  weight_ = 0;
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
  hand_over();
  SampleCounts counts = grouper_.finish(jobs_);
  counts.warmup = left_out_;
  if (profile_) {
    counts.profile = {static_cast<std::int64_t>(profile_->stack_count()), profile_->total_weight(),
                      profile_->event, profile_->unit};
    Parcel parcel;
    parcel.profile = std::move(profile_);
    deliver_(std::move(parcel));
  }
  return counts;
}

}  // namespace latdb

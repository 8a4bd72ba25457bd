#include "src/store/collector.hpp"

#include <algorithm>
#include <utility>

#include "src/formats/profiles/profile.hpp"
#include "src/limits.hpp"

namespace latdb {
namespace {

// Small batches start the writer early and stay in the processor's cache, but each costs a segment
// for every series in it.
constexpr std::size_t batch_bytes_for(std::size_t series) {
  return std::clamp(series * 2048, limits::mebibyte, 16 * limits::mebibyte);
}

}  // namespace

Collector::Collector(std::string file, const ReadOptions& options, Detail detail,
                     const std::function<void(Batch)>& deliver)
    : file_(std::move(file)),
      options_(options),
      detail_(detail),
      deliver_(deliver),
      bytes_wanted_(batch_bytes_for(0)),
      grouper_(options.warmup, detail, deliver) {}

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
  if (id == limits::series_per_file) {
    throw Error(
        "{}: more series than the limit of {}, the last named {}. If an id is being read as the "
        "name or a label, choose others with --name, --name-field or --label",
        file_, with_commas(limits::series_per_file), in_quotes(key.name));
  }
  arriving_.new_series.push_back({id, std::string(key.name), key.seq_len, std::string(key.labels)});
  has_jobs_.push_back(false);
  bytes_wanted_ = batch_bytes_for(index_.size());
}

void Collector::add(SeriesId id, const Sample& sample) {
  const std::size_t before = arriving_.samples.size();
  arriving_.columns |= detail_ == Detail::samples
                           ? packed::append<packed::all_columns>(arriving_.samples, sample)
                           : packed::append<packed::summed_columns>(arriving_.samples, sample);
  const std::size_t after = arriving_.samples.size();
  arriving_.entries.push_back({id, static_cast<std::uint32_t>(after - before)});
  if (after + arriving_.entries.size() >= bytes_wanted_) hand_over();
}

void Collector::hand_over() {
  if (grouping_.valid()) grouping_.get();
  std::swap(arriving_, being_grouped_);
  arriving_.clear();
  grouping_ = std::async(std::launch::async, [this] { grouper_.add(being_grouped_); });
}

void Collector::declare_jobs(SeriesId id, std::int64_t jobs) {
  if (!has_jobs_[id]) arriving_.jobs.push_back({id, jobs});
  has_jobs_[id] = true;
}

void Collector::add_profile(Profile&& profile) {
  profile_ = std::make_shared<const Profile>(std::move(profile));
}

SampleCounts Collector::finish() {
  if (grouping_.valid()) grouping_.get();
  grouper_.add(arriving_);
  SampleCounts counts = grouper_.finish();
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

#include "src/read/resuming/recorded_samples.hpp"

#include <utility>

namespace latdb {

SeriesId RecordedSamples::series(const SeriesKey& key) {
  if (const auto known = ids_.find({key.name, key.seq_len, key.labels}); known != ids_.end())
    return known->second;
  const Series& added =
      series_.emplace_back(Series{std::string(key.name), key.seq_len, std::string(key.labels)});
  return ids_[{added.name, added.seq_len, added.labels}] =
             static_cast<SeriesId>(series_.size() - 1);
}

void RecordedSamples::add(SeriesId series, const Sample& sample) {
  entries_.push_back({series, sample, (extras_ += sample.extra).size()});
  entries_.back().sample.extra = {};
}

SeriesKey RecordedSamples::key_of(SeriesId series) const {
  return {series_[series].name, series_[series].seq_len, series_[series].labels};
}

Sample RecordedSamples::sample_at(std::size_t index) const {
  const std::size_t start = index == 0 ? 0 : entries_[index - 1].extra_end;
  Sample sample = entries_[index].sample;
  sample.extra = std::string_view(extras_).substr(start, entries_[index].extra_end - start);
  return sample;
}

void RecordedSamples::replay(Sink& sink, const std::vector<bool>& left_out) const {
  std::vector<SeriesId> ids;
  for (const Series& series : series_) {
    ids.push_back(sink.series({series.name, series.seq_len, series.labels}));
    if (series.is_unordered) sink.declare_unordered(ids.back());
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (left_out.empty() || !left_out[i]) sink.add(ids[entries_[i].series], sample_at(i));
  }
}

}  // namespace latdb

#include "src/read/logs/recorded_samples.hpp"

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

void RecordedSamples::replay(Sink& sink) const {
  std::vector<SeriesId> ids;
  for (const Series& series : series_) {
    ids.push_back(sink.series({series.name, series.seq_len, series.labels}));
    if (series.is_unordered) sink.declare_unordered(ids.back());
  }
  std::size_t start = 0;
  for (auto [series, sample, extra_end] : entries_) {
    sample.extra = std::string_view(extras_).substr(start, extra_end - start);
    start = extra_end;
    sink.add(ids[series], sample);
  }
}

}  // namespace latdb

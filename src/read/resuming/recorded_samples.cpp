#include "src/read/resuming/recorded_samples.hpp"

namespace latdb {

SeriesId RecordedSamples::series(const SeriesKey& key) {
  const SeriesId id = index_.find_or_add(key);
  if (id == series_.size())
    series_.push_back({std::string(key.name), key.seq_len, std::string(key.labels)});
  return id;
}

void RecordedSamples::add(SeriesId series, const Sample& sample) {
  series_of_rows_.push_back(series);
  append_sample(batch_, sample);
}

void RecordedSamples::add_rows(std::span<const SeriesId> series, const Columns& batch,
                               RowList rows) {
  series_of_rows_.insert(series_of_rows_.end(), series.begin(), series.end());
  batch_.append(batch, rows);
}

SeriesKey RecordedSamples::key_of(SeriesId series) const {
  return {series_[series].name, series_[series].seq_len, series_[series].labels};
}

void RecordedSamples::replay(Sink& sink, const std::vector<bool>& left_out) const {
  std::vector<SeriesId> ids;
  for (const Series& series : series_) {
    ids.push_back(sink.series({series.name, series.seq_len, series.labels}));
    if (series.is_unordered) sink.declare_unordered(ids.back());
  }
  std::vector<std::uint32_t> rows;
  std::vector<SeriesId> series;
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (!left_out.empty() && left_out[row]) continue;
    rows.push_back(row);
    series.push_back(ids[series_of_rows_[row]]);
  }
  sink.add_rows(series, batch_, rows);
}

}  // namespace latdb

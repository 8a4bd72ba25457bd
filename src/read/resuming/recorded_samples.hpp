#pragma once

#include "src/read/series_index.hpp"

namespace latdb {

// Holds the samples of one excerpt, so that a reading that fails leaves nothing behind.
class RecordedSamples final : public Sink {
 public:
  SeriesId series(const SeriesKey& key) override;
  void add(SeriesId series, const Sample& sample) override;
  void add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows) override;
  void declare_jobs(SeriesId /*series*/, std::int64_t /*jobs*/) override {}
  void declare_unordered(SeriesId series) override { series_[series].is_unordered = true; }
  // Comes between those and the rest.
  void finish() { batch_.pad(); }

  const Columns& batch() const { return batch_; }
  std::size_t size() const { return batch_.size(); }
  SeriesId series_of(std::size_t row) const { return series_of_rows_[row]; }
  SeriesKey key_of(SeriesId series) const;
  // All but those that are `left_out`, if that says.
  void replay(Sink& sink, const std::vector<bool>& left_out) const;

 private:
  struct Series {
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
    bool is_unordered = false;
  };

  SeriesIndex index_;
  std::vector<Series> series_;
  Columns batch_;
  std::vector<SeriesId> series_of_rows_;
};

}  // namespace latdb

#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "src/read/sink.hpp"

namespace latdb {

// Holds the samples of one excerpt, so that a reading that fails leaves nothing behind.
class RecordedSamples final : public Sink {
 public:
  struct Entry {
    SeriesId series;
    Sample sample;  // Without `extra`.
    std::size_t extra_end;
  };

  SeriesId series(const SeriesKey& key) override;
  void add(SeriesId series, const Sample& sample) override;
  void declare_jobs(SeriesId /*series*/, std::int64_t /*jobs*/) override {}
  void declare_unordered(SeriesId series) override { series_[series].is_unordered = true; }

  const std::vector<Entry>& entries() const { return entries_; }
  SeriesKey key_of(SeriesId series) const;
  // That of entries()[index], with its `extra`.
  Sample sample_at(std::size_t index) const;
  // All but those that are `left_out`, if that says.
  void replay(Sink& sink, const std::vector<bool>& left_out) const;

 private:
  struct Series {
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
    bool is_unordered = false;
  };

  std::deque<Series> series_;
  std::map<std::tuple<std::string_view, std::optional<std::int64_t>, std::string_view>, SeriesId>
      ids_;  // The views are of series_.
  std::vector<Entry> entries_;
  std::string extras_;
};

}  // namespace latdb

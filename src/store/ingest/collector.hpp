#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/read/reading.hpp"
#include "src/read/series_index.hpp"
#include "src/store/ingest/grouper.hpp"

namespace latdb {

// The sink of an ingest. It gathers one file's samples, a bounded number at a time, for a
// Grouper. It applies --name and --warmup.
class Collector final : public Sink {
 public:
  Collector(std::string file, const ReadOptions& options, Detail detail,
            const std::function<void(Parcel)>& deliver);

  SeriesId series(const SeriesKey& key) override;
  void add(SeriesId id, const Sample& sample) override;
  void add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows) override;
  bool wants_details() const override { return detail_ != Detail::distributions; }
  void declare_details_needed() override {
    if (!wants_details() && !has_handed_over_) grouper_.set_detail(detail_ = Detail::packed);
  }
  bool wants_rows() const override { return detail_ == Detail::samples; }
  void declare_jobs(SeriesId id, std::int64_t jobs) override;
  void declare_unordered(SeriesId id) override;
  void declare_stored() override { has_series_limit_ = false; }
  void add_profile(Profile&& profile) override;

  // Delivers what is left.
  SampleCounts finish();

 private:
  bool is_warmup(SeriesId id, bool is_added);
  void announce(SeriesId id, const SeriesKey& key);
  // Takes note of a row that the batch has or is about to get. Returns whether it is then full.
  bool note_row(SeriesId id, std::size_t extra_size, std::int64_t count);
  void count_bucket(std::int64_t count);
  void hand_over();

  std::string file_;
  const ReadOptions& options_;
  Detail detail_;
  std::function<void(Parcel)> deliver_;
  SeriesIndex index_;
  std::size_t name_bytes_ = 0;
  bool has_series_limit_ = true;
  std::vector<std::int64_t> warmup_left_;  // For each series, if there is a warm-up.
  std::int64_t left_out_ = 0;
  bool last_was_left_out_ = false;
  std::int64_t counted_ = 0;
  std::vector<bool> has_jobs_;  // For each series.
  std::vector<Parcel::Jobs> jobs_;
  std::shared_ptr<const Profile> profile_;
  bool has_handed_over_ = false;

  // Since the last hand-over.
  std::vector<Parcel::Series> new_series_;
  MixedSamples samples_;
  std::size_t weight_ = 0;  // About their bytes.

  Grouper grouper_;
};

}  // namespace latdb

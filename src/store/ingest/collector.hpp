#pragma once

#include <deque>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "src/read/reading.hpp"
#include "src/store/ingest/grouper.hpp"
#include "src/store/ingest/series_index.hpp"

namespace latdb {

// The sink of an ingest. It gathers one file's samples, a bounded number at a time, and has a
// Grouper turn each lot into a batch on another thread. It applies --name and --warmup.
class Collector final : public Sink {
 public:
  // `deliver` is called on either thread, but never on both at once.
  Collector(std::string file, const ReadOptions& options, Detail detail,
            const std::function<void(Batch)>& deliver);

  SeriesId series(const SeriesKey& key) override;
  void add(SeriesId id, const Sample& sample) override;
  bool wants_details() const override { return wanted_columns_ == SampleRows::all_columns; }
  bool wants_rows() const override { return detail_ == Detail::samples; }
  void declare_jobs(SeriesId id, std::int64_t jobs) override;
  void declare_unordered(SeriesId id) override;
  void declare_stored() override { has_series_limit_ = false; }
  void add_profile(Profile&& profile) override;

  // Delivers what is left.
  SampleCounts finish();

 private:
  // A sample with a count above 1, which is to become so many rows.
  struct Bucket {
    SeriesId series;
    Sample sample;
    std::string extra;
  };

  void add_row(SeriesId id, const Sample& sample);
  bool is_warmup(SeriesId id, const Sample& sample);
  void add_bucket(SeriesId id, const Sample& sample);
  void spell_out_buckets();
  void announce(SeriesId id, const SeriesKey& key);
  void add_with_more_columns(SeriesId id, const Sample& sample, SampleRows::ColumnSet more);
  void hand_over();

  std::string file_;
  const ReadOptions& options_;
  Detail detail_;
  SampleRows::ColumnSet wanted_columns_;
  std::function<void(Batch)> deliver_;
  SeriesIndex index_;
  std::size_t name_bytes_ = 0;
  bool has_series_limit_ = true;
  std::vector<std::int64_t> warmup_left_;  // For each series, if there is a warm-up.
  std::int64_t left_out_ = 0;
  bool last_was_left_out_ = false;
  // They wait, so that a file of too many is refused before its first rows are written.
  std::deque<Bucket> buckets_;
  std::size_t bucket_bytes_ = 0;
  std::int64_t counted_ = 0;
  std::vector<bool> has_jobs_;  // For each series.
  std::vector<Batch::Jobs> jobs_;
  std::shared_ptr<const Profile> profile_;

  // Since the last hand-over.
  std::vector<Batch::Series> new_series_;
  SampleRows rows_{1U << SampleRows::wall_us};
  std::size_t bytes_wanted_;

  SampleRows being_grouped_;
  Grouper grouper_;
  std::future<void> grouping_;  // Last, so that it is waited for before what it uses is destroyed.
};

}  // namespace latdb

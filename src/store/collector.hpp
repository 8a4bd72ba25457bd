#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "ext/stats/value_list.hpp"
#include "src/formats/reading.hpp"
#include "src/store/batch.hpp"

namespace latdb {

// Whether to store the samples themselves, or only their distributions, which is enough for a
// report on a file that is not kept.
enum class Detail : std::uint8_t { samples, distributions };

struct ProfileCounts {
  std::int64_t stacks = 0;
  std::int64_t weight = 0;
  std::string event;
  std::string unit;
};

struct SampleCounts {
  std::int64_t samples = 0;
  std::int64_t series = 0;
  std::int64_t failed = 0;
  std::int64_t without_time = 0;
  std::int64_t warmup = 0;  // Left out.
  std::optional<ProfileCounts> profile;
};

// The sink of an ingest. It groups one file's samples by series, in bounded memory, and delivers
// them in batches together with their distributions. It applies --name and --warmup.
class Collector final : public Sink {
 public:
  Collector(std::string file, const ReadOptions& options, Detail detail,
            std::function<void(Batch)> deliver);

  SeriesId series(const SeriesKey& key) override;
  void add(SeriesId id, const Sample& sample) override;
  void declare_jobs(SeriesId id, std::int64_t jobs) override;
  void add_profile(Profile&& profile) override;

  // Delivers what is left.
  SampleCounts finish();

 private:
  struct Series {
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
    std::int64_t seen = 0;
    bool jobs_are_known = false;
    // Not yet delivered:
    std::string samples;
    std::int64_t sample_count = 0;
    stats::ValueList times;
    Batch::Totals totals;
  };

  SeriesId& slot_of(const SeriesKey& key);
  SeriesId add_series(const SeriesKey& key);
  void deliver_distributions();
  void deliver_batch();

  std::string file_;
  const ReadOptions& options_;
  Detail detail_;
  std::function<void(Batch)> deliver_;

  std::vector<Series> series_;
  std::vector<SeriesId> slots_;  // An open-addressing index of series_.
  std::set<std::string, std::less<>> names_with_jobs_;
  Batch batch_;
  std::size_t times_held_ = 0;
  SampleCounts counts_;
};

}  // namespace latdb

#pragma once

#include "ext/slice/distant_runs.hpp"
#include "src/store/admission/sample_matching.hpp"
#include "src/store/admission/source_state.hpp"

namespace latdb {

// A source of a database, or of a cluster's mirror whose outline has been fetched.
class StoredSource {
 public:
  struct Part {
    SeriesKey key() const { return {name, seq_len, labels}; }

    std::int64_t id;
    std::string name;
    std::optional<std::int64_t> seq_len;
    std::string labels;
    bool is_unordered;
    SeriesHash hash{};
  };
  // `position` counts the part's samples from 0.
  using Use = std::function<void(const Part&, std::int64_t position, const Sample&)>;
  // Whether the portion may have samples that are wanted.
  using Wanted = std::function<bool(const Part&, const Portion&)>;

  StoredSource(Database& database, SourceId id);

  Database& database() const { return *database_; }
  SourceId id() const { return id_; }
  RunId run() const { return run_; }
  const std::string& name() const { return name_; }
  // Only for this object, as where the database had to number the name.
  void rename(std::string name) { name_ = std::move(name); }
  const SourceState& state() const { return state_; }

  const std::vector<Part>& parts();
  std::int64_t samples();
  // Whether it is known that some have been removed.
  bool has_lost_samples() {
    return state_.facts.removed_before || samples() < state_.samples_read();
  }
  bool is_packed();
  // Whether its first series has dates.
  bool is_dated();
  TimeRange times();
  // The ts and time of the samples in that range, in ascending order.
  DistantRuns::Timings timings(TimeRange range);

  // Part by part, in order. With `wanted`, which only a local database heeds, positions count
  // within the portions that are read.
  void read(const Use& use, const Wanted& wanted = {});

 private:
  Database* database_;
  SourceId id_;
  RunId run_ = 0;
  std::string name_;
  SourceState state_;
  DistantRuns* distant_ = nullptr;
  std::optional<std::vector<Part>> parts_;
  std::optional<TimeRange> times_;
};

// Whether the portion may have a sample whose ts lies in `range`.
inline bool may_reach(const Portion& portion, const TimeRange& range) {
  const StoredBlock& block = portion.block;
  return !portion.is_block() ||
         (block.n_dated > 0 && block.min_ts <= range.last && block.max_ts >= range.first);
}

}  // namespace latdb

#pragma once

#include "ext/slice/run_contents.hpp"

namespace latdb {

class Selector;

enum class RunEnd : std::uint8_t { first, last };

// A field of a source's `extra`.
struct FieldEntry {
  std::string name;
  std::string first_value;  // As JSON. Empty if there are only nulls.
  bool is_in_opening = false;
};

// The runs of a cluster, behind a database that mirrors them. That starts with their rows of
// latdb_run, gets their other small tables when they are fetched, and never holds their samples.
// Sources and parts go by their ids in it. Whatever the cluster has lost is an error.
class DistantRuns {
 public:
  // An outline tells what a run holds, and has no figures. Each takes in those before it.
  enum class Need : std::uint8_t { outline, distributions, profiles };
  using Parts = std::span<const RunContents::Part* const>;  // Of one source, in order.
  using Use = std::function<void(std::int64_t part, Columns)>;

  virtual ~DistantRuns() = default;

  // Passes over the runs that it does not hold.
  virtual void fetch(std::span<const std::string> runs, Need need) = 0;
  virtual bool holds(const std::string& run) const = 0;
  // Takes all other runs out of the database. None of them may have been fetched.
  virtual void keep_only(std::span<const std::string> runs) = 0;

  // Source by source.
  virtual std::vector<FieldEntry> fields(const std::string& run) = 0;
  virtual TimeRange time_range(std::int64_t source) const = 0;
  // The ts of so many of its earliest or latest samples.
  virtual std::vector<double> outermost_times(std::int64_t source, RunEnd end,
                                              std::size_t count) = 0;
  // The ts and wall_us of its samples from `first` to `last`.
  using Timings = std::vector<std::pair<double, double>>;
  virtual Timings timings(std::int64_t source, double first, double last) = 0;
  struct PartCounts {
    std::int64_t samples;
    std::int64_t dated;
    std::int64_t packed;    // So many of the first were packed where they came from.
    std::int64_t first_id;  // The others follow it. They are those of the cluster's view `samples`.
  };
  virtual PartCounts counts(std::int64_t part) const = 0;

  // The columns in which a sample has a real.
  virtual ColumnChoice::NumberSet columns_with_reals(std::int64_t source) = 0;

  // Every sample, part by part. None of those passed on at once are packed, or all.
  virtual void read(std::int64_t source, const Use& use) = 0;
  // As in RunContents.
  virtual std::vector<Portion> portions(std::int64_t part) const = 0;
  virtual void read(std::span<const Portion> portions, const ColumnChoice& choice,
                    const Use& use) = 0;

  // These two leave out most of the samples that the selector would. Here one counted sample stands
  // for all those that it would treat alike for that metric, in any part. Each part that has some
  // then gets one that counts for none.
  virtual void count(const Selector& selector, Parts parts, std::size_t metric, const Use& use) = 0;
  // Here they come in order, without those below `least_wall_us`.
  using Choose = std::function<ColumnChoice(const RunContents::Part&)>;
  virtual void list(const Selector& selector, Parts parts, const Choose& choose,
                    double least_wall_us, const Use& use) = 0;

  // The times of `parts`, one part after another, cut into `count` equal stretches.
  struct TimelineStretch {
    double median;
    double max;
  };
  virtual std::vector<TimelineStretch> timeline(std::span<const std::int64_t> parts,
                                                std::uint64_t count) = 0;
};

// Null unless `run` is one of a cluster.
inline DistantRuns* distant_holder(const Tables& tables, const std::string& run) {
  return tables.distant && tables.distant->holds(run) ? tables.distant.get() : nullptr;
}

// A local database has all that it needs.
inline void fetch_runs(const Tables& tables, std::span<const std::string> runs,
                       DistantRuns::Need need) {
  if (tables.distant) tables.distant->fetch(runs, need);
}

}  // namespace latdb

#pragma once

#include <set>
#include <utility>

#include "src/read/resuming/recorded_samples.hpp"
#include "src/store/admission/stored_source.hpp"

namespace latdb {

// Finds the stretches of one input that the run holds though no mark says so, by their samples.
// It is given the input's lots in order.
class HeldRecords {
 public:
  // A source that may hold some.
  struct Suspect {
    SourceId id;
    // It is of the same log, or one of the two is a pipe, so equal lines are hardly another host's.
    bool is_near;
    // The input has the last line of one of its files.
    bool is_echoed = false;
    // Any stretch would begin within the first lot, since a mark would show a later one.
    bool is_for_first_lot = false;
    // An earlier append found records that its log and the input's both have.
    bool is_known_to_share = false;
    // The last lot had its records among others.
    bool is_interleaved = false;
    std::optional<TimeRange> times{};
  };

  HeldRecords() = default;
  // `is_replay` says that the input began with lines that the run holds.
  HeldRecords(std::vector<Suspect> suspects, bool is_piped, bool is_replay)
      : suspects_(std::move(suspects)), is_piped_(is_piped), is_replay_(is_replay) {}

  // Whether each of `samples` is held; empty if there is nowhere to look. `name` is --name.
  std::vector<bool> find(Database& database, const RecordedSamples& samples,
                         const std::string& name);
  // The sources in which it has found any since the last call.
  std::set<SourceId> take_holders() { return std::exchange(holders_, {}); }

 private:
  struct Lot;

  // Returns whether it found any.
  bool find_in(StoredSource& source, Suspect& suspect, Lot& lot);

  std::vector<Suspect> suspects_;
  std::set<SourceId> holders_;
  bool is_piped_ = false;
  bool is_replay_ = false;
  bool is_first_lot_ = true;
  bool ended_in_stretch_ = false;  // The last lot did.
};

}  // namespace latdb

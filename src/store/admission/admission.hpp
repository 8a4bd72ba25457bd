#pragma once

// The rules for a source that comes into a run, by merge, pull, push, an export or a whole file.
// No stored sample is ever removed for it. Where the run holds some of its records already, only
// the others are added, and where those cannot be told, it is refused. docs/operations.md has the
// rules for users.

#include <map>

#include "src/store/admission/stored_source.hpp"

namespace latdb {

// Which samples of a part are new.
struct NewSamples {
  bool has(std::int64_t position) const {
    return position >= first &&
           (is_new.empty() || is_new[static_cast<std::size_t>(position - first)]);
  }

  std::int64_t first = 0;
  std::vector<bool> is_new{};  // From `first` on. Empty if all those are.
};

struct Admission {
  enum class Kind : std::uint8_t {
    separate,  // The run has none of its records, so it becomes a source of its own.
    held,      // The run has them all.
    extends,   // Its new samples go to `kin`.
  };

  Kind kind = Kind::separate;
  SourceId kin = 0;
  std::map<std::int64_t, NewSamples> parts{};  // By the id of the incoming part.
  std::int64_t added = 0;
  std::int64_t too_old = 0;  // New samples that are left out, as `kin` has had rm --until.
  // Other sources of the same log, which become part of `kin`.
  std::vector<SourceId> joined{};
  SourceState united{};  // What `kin` becomes.
};

// Asked before the samples of two states are compared. A caller that can tell the new ones more
// quickly fills in `parts`, `added` and `too_old`, and returns true.
using Shortcut = std::function<bool(const StateComparison&, Admission&)>;

struct Arrival {
  StoredSource& source;
  Database& database;
  RunId run;
  // Whether a source of the run is known to have other records, as those that came with it have.
  std::function<bool(SourceId)> is_apart;
  bool is_edited = false;  // Its samples may have been changed since they were read.
  // If not, `parts` also has the samples of the `joined` sources, so that those can be dropped.
  bool can_move_samples = true;
};

// Throws where the records that the run has cannot be told from new ones.
Admission admit(const Arrival& arrival, const Shortcut& shortcut = {});

// The same beside one `held` state, if the marks and `shortcut` are enough to tell.
std::optional<Admission> admit_quickly(const SourceState& incoming, const SourceState& held,
                                       SourceId kin, const Shortcut& shortcut);

// For an admission that extends a source of a local database.
void add_new_samples(const Arrival& arrival, const Admission& admission);

}  // namespace latdb

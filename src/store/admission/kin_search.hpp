#pragma once

// Finding the sources of a run that may hold records of one that arrives. It reads hardly any
// samples, so that a run of many hosts or executions stays quick to add to.

#include "src/store/admission/admission.hpp"

namespace latdb {

struct Kin {
  // From the surest. Only the first needs no look at the samples.
  enum class Sign : std::uint8_t {
    one_log,       // Both have read a file of one log.
    same_path,     // Two databases of one machine have read files that begin alike at one path.
    same_lines,    // Both have read files of which one begins with the other.
    same_start,    // Both have read files that begin alike, and then differ.
    same_lineage,  // One was made from the other, as a filtered export is.
    same_moment,   // They have equal samples where their common time begins.
    other_files,   // The same, where both are logs whose files begin differently.
    same_name,     // They have no dates, and one is longer.
  };

  StoredSource source;
  Sign sign;
};

// The source with the same bytes, or the same history of appends.
std::optional<SourceId> find_identical(const Arrival& arrival);
// Those that share a file first, and then the oldest.
std::vector<Kin> find_kin(const Arrival& arrival);

}  // namespace latdb

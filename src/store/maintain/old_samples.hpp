#pragma once

// The samples of a run whose ts lies before some time. One without a ts is never among them.

#include "ext/columns/part_reader.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Those in one portion of a part.
struct OldSamples {
  Portion portion;
  std::int64_t count = 0;
  std::int64_t last_id = 0;
};

// In order, for the portions that have any.
std::vector<OldSamples> find_old_samples(PartReader& reader, std::int64_t part, double until);
std::int64_t count_old_samples(Database& database, RunId run, double until);

// The run and its sources stay, even if that empties them, and so does the record of how far its
// logs were read. The caller holds a transaction. Returns how many samples went.
std::int64_t remove_old_samples(Database& database, RunId run, double until,
                                std::optional<SourceId> only = std::nullopt);

}  // namespace latdb

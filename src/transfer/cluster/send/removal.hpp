#pragma once

#include "src/transfer/cluster/protocol/commits.hpp"

namespace latdb::cluster {

// These change what counts. The rows stay until sweep().
void remove_runs(CommitLog& log, std::span<const std::string> runs);
// Each source with samples from before `until` is fetched, and sent again without them. Both return
// the number of those samples.
std::int64_t remove_old_samples(Cluster& cluster, CommitLog& log, const std::string& run,
                                double until);
std::int64_t count_old_samples(Cluster& cluster, const CommitLog& log, const std::string& run,
                               double until);

// Has every node delete the rows that were removed, and those over a day old that do not count:
// of pushes that failed, or that later ones replaced.
void sweep(Cluster& cluster);

}  // namespace latdb::cluster

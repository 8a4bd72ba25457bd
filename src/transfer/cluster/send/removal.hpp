#pragma once

#include "src/transfer/cluster/protocol/commits.hpp"

namespace latdb::cluster {

// These change what counts. The rows stay until sweep().
void remove_runs(CommitLog& log, std::span<const std::string> runs);
// Each source with samples from before `until` is fetched, and sent again without them. Both return
// the number of those samples.
std::int64_t remove_old_samples(Cluster& cluster, const std::string& run, double until);
std::int64_t count_old_samples(Cluster& cluster, const CommitLog& log, const std::string& run,
                               double until);

// Whether a local run, whose sources have these `fingerprints`, would bring back what was removed.
bool was_removed(const CommitLog& log, const std::string& run,
                 std::span<const std::string> fingerprints);

}  // namespace latdb::cluster

#pragma once

#include "src/transfer/cluster/protocol/commits.hpp"
#include "src/transfer/merge/merge.hpp"

namespace latdb::cluster {

// Gets the run that is being sent, the samples dealt with so far, and all there are.
using PushProgress = std::function<void(const std::string&, std::int64_t, std::int64_t)>;

struct Pushed : Merged {
  std::vector<std::string> refusals;  // For each source that could not go, why. The others did.
};

// Brings those `runs` and every budget of `from` to the cluster, as merge_warehouse() would. Each
// run arrives whole or not at all. One that was removed there comes back only if it is `named`.
// The caller holds a transaction.
Pushed push_runs(Database& from, std::vector<std::string> runs, std::span<const std::string> named,
                 const std::string& url, const PushProgress& on_progress);

// Makes the cluster's budgets and acceptances those of `mirror`, where they differ from `log`.
void publish_standards(Database& mirror, CommitLog& log);

}  // namespace latdb::cluster

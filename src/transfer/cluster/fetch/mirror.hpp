#pragma once

#include "src/store/file/database.hpp"
#include "src/transfer/cluster/protocol/commits.hpp"

namespace latdb::cluster {

// A cluster, and its commits at one moment.
struct Snapshot {
  explicit Snapshot(const std::string& url) : cluster(Address::parse(url)), log(cluster) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  Cluster cluster;
  CommitLog log;
};

// A scratch database with the cluster's runs and budgets, on which the usual views and commands
// work. ext/slice/distant_runs.hpp says how it gets the rest.
enum class IfLost : std::uint8_t { fail, pass_over };  // For a source without its manifest.
std::unique_ptr<Database> open_mirror(std::shared_ptr<Snapshot> snapshot,
                                      IfLost if_lost = IfLost::fail);

}  // namespace latdb::cluster

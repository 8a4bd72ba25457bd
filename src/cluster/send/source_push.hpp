#pragma once

#include "src/cluster/send/sender.hpp"

namespace latdb::cluster {

// Sends a local source as `commit`. With an `earlier` state of it, sends only what is new.
PushedSource send_source(Database& database, SourceId source, Commit commit,
                         const PushedSource* earlier, Cluster& cluster, Sender& sender,
                         std::vector<std::string>& notes);

}  // namespace latdb::cluster

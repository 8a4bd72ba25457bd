#pragma once

#include "src/transfer/cluster/protocol/cluster.hpp"

namespace latdb::cluster {

// Has every node delete the rows that were removed, and those over a day old that do not count:
// of pushes that failed, or that later ones replaced. Throws, and deletes nothing, unless every
// node has given the whole of its own list of commits.
void sweep(Cluster& cluster);

}  // namespace latdb::cluster

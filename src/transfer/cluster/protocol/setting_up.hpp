#pragma once

#include <span>

#include "src/transfer/cluster/link/address.hpp"

namespace latdb::cluster {

// Gives each of `nodes` the tables that it lacks, and every shard all the commits. The nodes must
// be all those of the cluster `name` of ClickHouse's configuration. Without a name, there is one.
// Returns the number of shards.
std::size_t set_up(const std::string& name, std::span<const Address> nodes);

// Sets up a single server, unless it has been. Returns whether it did.
bool set_up_if_new(const Address& address);

}  // namespace latdb::cluster

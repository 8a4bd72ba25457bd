#pragma once

#include <set>
#include <span>

#include "src/transfer/cluster/link/server.hpp"

namespace latdb::cluster {

// A row of latdb_format, without its slot.
struct Setup {
  void members(auto& io) { io(version, number, cluster, nodes, slots); }

  std::uint32_t version = 0;
  std::uint64_t number = 0;
  std::string cluster;
  std::vector<std::string> nodes;
  std::uint32_t slots = 1;
};

// The latest that `server` has of its own, if any. Throws if it is of a newer latdb.
std::optional<Setup> stored_setup(Server& server);

// Writes its rows of latdb_format, one for each shard.
void store_setup(Server& server, const Setup& setup);

// The cluster gave back less than it should have.
class Loss : public Error {
 public:
  using Error::Error;
};

// latdb's tables on a cluster or on a single server, reached through one node.
class Cluster {
 public:
  // Throws unless every shard answers, and still has its tables and rows.
  explicit Cluster(const Address& address);

  Server& server() { return server_; }
  const Setup& setup() const { return setup_; }
  std::vector<Address> nodes() const;
  // Each that may hold what the others lack. Where there is no choice, one that names none.
  const std::vector<Replica>& replicas() const { return replicas_; }
  // Whether no shard has all its replicas up, so that those left may not have heard of a commit.
  bool may_be_behind();
  bool do_replicas_differ();
  // Whether latdb_sample has the columns of sql/speed.sql.
  bool has_codes();
  std::string url() const { return server_.address().url(); }
  // The table that gives the rows of all shards: "sample" is latdb_sample_all.
  std::string table(std::string_view name) const;

  bool is_outdated() const;
  // Gives every shard the current format version.
  void record_upgrade();

  // Throws Loss.
  [[noreturn]] void fail_for_loss(std::string_view what, const std::set<std::string>& runs) const;

 private:
  void require_every_shard();

  Server server_;
  Setup setup_;
  std::vector<Replica> replicas_{Replica()};
  std::optional<bool> has_codes_;
};

// One node's own table.
std::string node_table(const Address& node, std::string_view name);

}  // namespace latdb::cluster

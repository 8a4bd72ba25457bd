#include "src/transfer/cluster/protocol/cluster.hpp"

#include "ext/base/text.hpp"
#include "src/store/file/schema.hpp"

namespace latdb::cluster {
namespace {

constexpr std::string_view advice_for_empty_shard =
    "restore it, or else run latdb remote init again and push again";

void refuse_newer(const Address& address, std::uint32_t version) {
  if (version <= format_version) return;
  throw Error("{} has format version {}, and this latdb knows only up to {}; upgrade latdb",
              address.url(), version, format_version);
}

}  // namespace

std::string node_table(const Address& node, std::string_view name) {
  return fmt::format("`{}`.latdb_{}", node.database, name);
}

std::optional<Setup> stored_setup(Server& server) {
  const std::string table = node_table(server.address(), "format");
  try {
    // A newer format may have other columns.
    for (const auto version : server.select<std::uint32_t>("SELECT max(version) FROM " + table))
      refuse_newer(server.address(), version);
  } catch (const Refusal& refusal) {
    if (!refusal.is_for_lack_of_table()) throw;
    return std::nullopt;
  }
  const std::vector<Setup> latest =
      server.select<Setup>(fmt::format("SELECT version, setup, cluster, nodes, slots FROM {} ORDER "
                                       "BY setup DESC, version DESC LIMIT 1",
                                       table));
  return latest.empty() ? std::nullopt : std::optional(latest.front());
}

void store_setup(Server& server, const Setup& setup) {
  RowEncoder rows;
  for (std::uint32_t slot = 0; slot < setup.slots; ++slot) rows(setup, slot);
  server.insert(node_table(server.address(), setup.cluster.empty() ? "format" : "format_all"),
                rows.bytes, Server::Copies::harmless);
}

Cluster::Cluster(const Address& address) : server_(address) {
  std::optional<Setup> stored = stored_setup(server_);
  if (!stored) {
    throw Error(
        "there is no latdb database at {}; latdb push makes one on a single server, and latdb "
        "remote init on a cluster. If this is a shard that was emptied, {}",
        url(), advice_for_empty_shard);
  }
  setup_ = std::move(*stored);
  if (setup_.cluster.empty()) return;
  server_.set_cluster(nodes(), "SELECT count() FROM " + table("format"));
  require_every_shard();
}

std::vector<Address> Cluster::nodes() const {
  if (setup_.cluster.empty()) return {server_.address()};
  std::vector<Address> nodes;
  nodes.reserve(setup_.nodes.size());
  for (const std::string& node : setup_.nodes) nodes.push_back(Address::parse(node));
  return nodes;
}

void Cluster::require_every_shard() {
  std::vector<bool> is_filled(setup_.slots);
  try {
    server_.select("SELECT version, setup, slot FROM " + table("format"), [&](RowDecoder& row) {
      refuse_newer(server_.address(), row.next<std::uint32_t>());
      const bool is_current = row.next<std::uint64_t>() == setup_.number;
      if (const auto slot = row.next<std::uint32_t>(); is_current && slot < setup_.slots)
        is_filled[slot] = true;
    });
  } catch (const Refusal& refusal) {
    if (!contains(refusal.what(), "latdb_format")) throw;
    throw Error("{}. A shard is new or was emptied; {}", refusal.what(), advice_for_empty_shard);
  }
  const auto empty = std::find(is_filled.begin(), is_filled.end(), false);
  if (empty == is_filled.end()) return;
  const auto hosts = server_.select<std::string>(
      fmt::format("SELECT DISTINCT concat(host_name, ':', toString(port)) FROM system.clusters "
                  "WHERE cluster = {} AND shard_num = {} AND shard_weight = 1",
                  literal(setup_.cluster), empty - is_filled.begin() + 1));
  throw Error("{}: a shard{} was emptied, or has left the cluster; {}", url(),
              hosts.empty() ? "" : " (" + listed(hosts) + ")", advice_for_empty_shard);
}

std::string Cluster::table(std::string_view name) const {
  return node_table(server_.address(), name) + (setup_.cluster.empty() ? "" : "_all");
}

bool Cluster::is_outdated() const { return setup_.version < format_version; }

void Cluster::record_upgrade() {
  setup_.version = format_version;
  store_setup(server_, setup_);
}

void Cluster::fail_for_loss(std::string_view what, const std::string& run) const {
  throw Error(
      "{}: the {} of run {} are not what was pushed, so a shard has lost data or the run was just "
      "removed; latdb push sends what is missing",
      url(), what, in_quotes(run));
}

}  // namespace latdb::cluster

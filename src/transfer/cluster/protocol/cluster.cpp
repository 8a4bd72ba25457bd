#include "src/transfer/cluster/protocol/cluster.hpp"

#include <map>

#include "ext/base/text.hpp"
#include "src/store/file/schema.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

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
    const auto newest = server.select<std::uint32_t>("SELECT max(version) FROM " + table);
    if (newest.empty()) fail_for_partial_answer(server.address(), "its version");
    refuse_newer(server.address(), newest.front());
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
  std::vector<std::string> counts;
  for (const char* const name : {"sample", "piece", "commit"})
    counts.push_back(fmt::format("(SELECT count() FROM {}) >= 0", node_table(address, name)));
  server_.set_cluster(nodes(), {"SELECT count() > 0 FROM " + table("format"),
                                fmt::format("SELECT count() > 0 AND {} FROM {}",
                                            join(counts, " AND "), node_table(address, "format"))});
  require_every_shard();
}

std::vector<Address> Cluster::nodes() const {
  const Address& entry = server_.address();
  if (setup_.cluster.empty()) return {entry};
  std::vector<Address> nodes;
  for (const std::string& url : setup_.nodes) {
    // Only the user's own URL can allow a password in the clear.
    Address& node = nodes.emplace_back(Address::parse(url));
    if (node.scheme != Address::Scheme::https)
      node.scheme = entry.scheme == Address::Scheme::http ? entry.scheme : Address::Scheme::plain;
  }
  return nodes;
}

void Cluster::require_every_shard() {
  std::set<std::uint32_t> slots;
  std::set<std::uint32_t> shards;
  server_.select(fmt::format("SELECT version, setup, slot, toUInt32({}) FROM {}",
                             server_.is_recent() ? "_shard_num" : "0", table("format")),
                 [&](RowDecoder& row) {
                   refuse_newer(server_.address(), row.next<std::uint32_t>());
                   const bool is_current = row.next<std::uint64_t>() == setup_.number;
                   const auto slot = row.next<std::uint32_t>();
                   if (is_current && slot < setup_.slots) slots.insert(slot);
                   shards.insert(row.next<std::uint32_t>());
                 });
  if (slots.size() < setup_.slots) {
    const std::string faulty = server_.faulty_nodes();
    throw Error("{}: a shard is missing{}", url(),
                !faulty.empty() ? faulty
                                : fmt::format(": it was emptied, or has left the cluster; {}",
                                              advice_for_empty_shard));
  }
  if (!server_.is_recent() || setup_.nodes.size() <= shards.size()) return;
  replicas_.clear();
  for (std::size_t replica = 0; replica * shards.size() < setup_.nodes.size(); ++replica)
    replicas_.emplace_back(replica);
}

bool Cluster::may_be_behind() {
  if (replicas_.size() == 1) return false;
  std::map<std::uint32_t, std::set<std::string>> nodes_by_shard;
  for (const Replica replica : replicas_) {
    for (const auto& [shard, node] : server_.select<std::pair<std::uint32_t, std::string>>(
             "SELECT toUInt32(_shard_num), concat(hostName(), ':', toString(tcpPort())) FROM " +
                 table("format"),
             replica))
      nodes_by_shard[shard].insert(node);
  }
  return std::ranges::all_of(
      nodes_by_shard, [this](const auto& shard) { return shard.second.size() < replicas_.size(); });
}

bool Cluster::do_replicas_differ() {
  std::set<std::vector<std::uint64_t>> counts;
  for (const Replica replica : replicas_)
    counts.insert(server_.select<std::uint64_t>("SELECT count() FROM " + table("sample"), replica));
  return counts.size() > 1;
}

bool Cluster::has_codes() {
  if (!has_codes_) {
    const std::string_view name = setup_.cluster.empty() ? "latdb_sample" : "latdb_sample_all";
    has_codes_ = !server_
                      .select<std::string>(fmt::format(
                          "SELECT name FROM system.columns WHERE database = {} AND table = {} AND "
                          "name = 'code_1'",
                          literal(server_.address().database), literal(name)))
                      .empty();
  }
  return *has_codes_;
}

std::string Cluster::table(std::string_view name) const {
  return node_table(server_.address(), name) + (setup_.cluster.empty() ? "" : "_all");
}

bool Cluster::is_outdated() const { return setup_.version < format_version; }

void Cluster::record_upgrade() {
  setup_.version = format_version;
  store_setup(server_, setup_);
}

void Cluster::fail_for_loss(std::string_view what, const std::set<std::string>& runs) const {
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const std::string& run : runs) names.push_back(in_quotes(run));
  throw Loss(
      "{}: the {} of {} {} are not what was pushed. A replica may lag, or the user's profile hide "
      "rows; or else the run was just removed, or a shard has lost data, which latdb push sends "
      "again",
      url(), what, runs.size() == 1 ? "run" : "the runs", listed(names));
}

}  // namespace latdb::cluster

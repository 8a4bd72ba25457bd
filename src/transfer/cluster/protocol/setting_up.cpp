#include "src/transfer/cluster/protocol/setting_up.hpp"

#include <re2/re2.h>

#include <deque>

#include "ext/base/text.hpp"
#include "src/store/file/schema.hpp"
#include "src/transfer/cluster/protocol/commits.hpp"

namespace latdb {
std::span<const EmbeddedFile> cluster_sql_files();
}

namespace latdb::cluster {
namespace {

// `all` ends the names of the tables that the script is about.
void run_script(Server& server, std::string_view file, const std::string& cluster,
                std::string_view all = "") {
  const std::string& database = server.address().database;
  for (const EmbeddedFile& script : cluster_sql_files()) {
    if (!script.path.ends_with(file)) continue;
    std::string text(script.text);
    RE2::GlobalReplace(&text, "--.*", "");
    for (const std::string_view statement : split(text, ';')) {
      if (trim(statement).empty()) continue;
      const std::string sql =
          fmt::format(fmt::runtime(statement), fmt::arg("database", '`' + database + '`'),
                      fmt::arg("name", literal(database)), fmt::arg("cluster", literal(cluster)),
                      fmt::arg("all", all));
      try {
        server.execute(sql);
      } catch (const Refusal& refusal) {
        if (!refusal.is_for_unknown_setting()) throw;  // Those of the scripts only add speed.
      }
    }
  }
}

struct Shape {
  void members(auto& io) { io(shards, nodes, slots); }
  std::uint64_t shards = 1;
  std::uint64_t nodes = 1;
  std::uint64_t slots = 1;
};

Shape shape_of(Server& server, const std::string& name) {
  if (name.empty()) return {};
  const std::vector<Shape> shapes = server.select<Shape>(
      "SELECT uniqExact(shard_num), count(), sumIf(shard_weight, replica_num = 1) "
      "FROM system.clusters WHERE cluster = " +
      literal(name));
  if (!shapes.empty() && shapes.front().nodes > 0) return shapes.front();
  const auto names = server.select<std::string>("SELECT DISTINCT cluster FROM system.clusters");
  throw Error("{} has no cluster {} in its remote_servers{}", server.address().node,
              in_quotes(name), names.empty() ? "" : "; it has " + listed(names));
}

// Whether other nodes of a cluster have this database, as far as the user may see.
bool is_in_cluster(Server& server) {
  std::vector<std::string> names;
  try {
    names = server.select<std::string>(
        "SELECT cluster FROM system.clusters GROUP BY cluster HAVING count() > 1 AND max(is_local) "
        "= 1");
  } catch (const Refusal& refusal) {
    if (!refusal.is_for_lack_of_right()) throw;
  }
  for (const std::string& name : names) {
    try {
      const std::string sql = fmt::format(
          "SELECT name FROM cluster({}, system, tables) WHERE database = {} AND name = "
          "'latdb_format_all'",
          literal(name), literal(server.address().database));
      if (!server.select<std::string>(sql).empty()) return true;
    } catch (const Refusal&) {
      continue;  // Configurations list clusters that are not in use.
    }
  }
  return false;
}

}  // namespace

std::size_t set_up(const std::string& name, std::span<const Address> nodes) {
  Setup setup{format_version, 1, name, {}};
  std::deque<Server> servers;
  Shape shape;
  for (const Address& node : nodes) {
    if (node.database != nodes.front().database)
      throw Error("every node needs the same database, unlike {}", node.url());
    if (std::ranges::count(nodes, node.node, &Address::node) > 1)
      throw Error("{} is named more than once", node.node);
    Server& server = servers.emplace_back(node);
    setup.nodes.push_back(node.url());
    const std::optional<Setup> before = stored_setup(server);
    shape = shape_of(server, name);
    if (shape.nodes != nodes.size()) {
      throw Error("{} has {}, so name the URL of each; got {}",
                  name.empty() ? "a database without --cluster" : "the cluster " + in_quotes(name),
                  counted(static_cast<std::int64_t>(shape.nodes), "node"), nodes.size());
    }
    if (before && before->cluster != name) {
      throw Error("{} was set up for {}; use another database", node.url(),
                  before->cluster.empty() ? "a single server"
                                          : "the cluster " + in_quotes(before->cluster));
    }
    if (!before) continue;
    setup.number = std::max(setup.number, before->number + 1);
    setup.version = std::min(setup.version, before->version);  // The first write upgrades it.
  }
  setup.slots = static_cast<std::uint32_t>(shape.slots);
  const bool are_recent = std::ranges::all_of(servers, &Server::is_recent);
  for (Server& server : servers) {
    run_script(server, "tables.sql", name);
    if (!name.empty()) run_script(server, "distributed.sql", name);
    if (are_recent) run_script(server, "speed.sql", name, "");
  }
  // Pushes send codes as soon as this table has them, so every shard must be ready.
  for (Server& server : servers) {
    if (are_recent && !name.empty()) run_script(server, "speed.sql", name, "_all");
  }
  for (Server& server : servers) run_script(server, "views.sql", name, name.empty() ? "" : "_all");

  store_setup(servers.front(), setup);
  Cluster cluster(nodes.front());
  CommitLog(cluster).spread();
  return shape.shards;
}

bool set_up_if_new(const Address& address) {
  Server server(address);
  if (stored_setup(server)) return false;
  if (is_in_cluster(server)) {
    throw Error("{} is a node of a cluster, and is new or was emptied; {}", address.url(),
                advice_for_empty_shard);
  }
  set_up("", {&address, 1});
  return true;
}

}  // namespace latdb::cluster

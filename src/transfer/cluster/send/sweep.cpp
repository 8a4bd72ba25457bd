#include "src/transfer/cluster/send/sweep.hpp"

#include "src/transfer/cluster/protocol/manifest.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

using Ids = std::set<std::uint64_t>;

// What no longer counts, in each table.
struct Litter {
  Ids pushes;
  Ids pieces;  // Of pushes that do count.
  Ids commits;
};

struct Seen {
  void members(auto& io) { io(kind, run, key, epoch, id); }
  Commit::Kind kind{};
  std::string run;
  std::string key;
  std::uint64_t epoch = 0;
  std::uint64_t id = 0;
};

// Each value of the `columns` in a node's own table, and whether all its rows are over a day old.
template <typename T>
std::vector<std::pair<T, bool>> with_ages(Server& node, std::string_view table,
                                          std::string_view columns) {
  const std::string items = fmt::format(
      "SELECT count() AS n, ({0}, max(pushed) < now() - 86400) AS item FROM {1} GROUP BY {0}",
      columns, node_table(node.address(), table));
  return select_list<std::pair<T, bool>>(
      node, {"its list of pushes", count_of_stored_rows(node, table), items});
}

// Whatever is stored after these looks is not among it, however the commits have changed by then.
Litter find_litter(Cluster& cluster, std::deque<Server>& nodes) {
  std::vector<std::pair<Seen, bool>> commits;
  Ids old_pushes;
  Ids new_pushes;
  for (Server& node : nodes) {
    std::ranges::move(with_ages<Seen>(node, "commit", "kind, run, key, epoch, id"),
                      std::back_inserter(commits));
    for (const auto& [push, is_old] : with_ages<std::uint64_t>(node, "piece", "push"))
      (is_old ? old_pushes : new_pushes).insert(push);
  }
  for (const std::uint64_t push : new_pushes) old_pushes.erase(push);
  const CommitLog log(cluster, nodes);

  Litter litter{old_pushes, {}, {}};
  for (const auto& [seen, is_old] : commits) {
    const Commit* const live = log.find(seen.kind, seen.run, seen.key);
    if (live != nullptr && live->id == seen.id) continue;
    if (is_old || seen.epoch < log.epoch_of(seen.kind, seen.run, seen.key))
      litter.commits.insert(seen.id);
    if (seen.kind == Commit::Kind::source && litter.commits.contains(seen.id))
      litter.pushes.insert(seen.id);
  }
  std::vector<const Commit*> grown;
  for (const Commit* commit : log.live(Commit::Kind::source)) {
    for (const std::uint64_t push : commit->pushes) litter.pushes.erase(push);
    if (commit->pushes.size() > 1) grown.push_back(commit);
  }
  for (const PushedSource& source : fetch_sources(cluster, grown)) {
    Ids pushes;
    for (const std::uint64_t push : source.commit.pushes) {
      if (old_pushes.contains(push) && push != source.commit.id) pushes.insert(push);
    }
    if (pushes.empty() || source.manifest.source == 0) continue;
    Ids used;
    for (const PieceRef& piece : source.manifest.all_pieces()) used.insert(piece.id);
    for (const auto id : cluster.server().select<std::uint64_t>(fmt::format(
             "SELECT id FROM {} WHERE run = {} AND kind > 0 AND push IN {}", cluster.table("piece"),
             literal(source.commit.run), listed_in_sql(pushes)))) {
      if (!used.contains(id)) litter.pieces.insert(id);
    }
  }
  return litter;
}

}  // namespace

void sweep(Cluster& cluster) {
  std::deque<Server> nodes;
  for (const Address& node : cluster.nodes()) {
    if (!stored_setup(nodes.emplace_back(node)))
      throw Error("{} is new or was emptied; {}", node.url(), advice_for_empty_shard);
  }
  const Litter litter = find_litter(cluster, nodes);
  const auto delete_rows = [&](std::string_view table, std::string_view column, const Ids& ids) {
    constexpr std::size_t most_ids = 5000;  // The server reads it again with its own limits.
    const std::vector<std::uint64_t> all(ids.begin(), ids.end());
    for (std::size_t first = 0; first < all.size(); first += most_ids) {
      const auto some = std::span(all).subspan(first, std::min(most_ids, all.size() - first));
      for (Server& node : nodes) {
        node.execute(fmt::format("ALTER TABLE {} DELETE WHERE {} IN {}",
                                 node_table(node.address(), table), column, listed_in_sql(some)));
      }
    }
  };
  // In this order, a sweep that fails leaves what the next needs to find the rest.
  delete_rows("sample", "push", litter.pushes);
  delete_rows("piece", "push", litter.pushes);
  delete_rows("piece", "id", litter.pieces);
  delete_rows("commit", "id", litter.commits);
}

}  // namespace latdb::cluster

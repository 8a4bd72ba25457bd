#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {

bool on_some_replica(const Cluster& cluster, const std::function<bool(Replica)>& attempt) {
  constexpr std::size_t fewest_tries = 3;
  const std::vector<Replica>& replicas = cluster.replicas();
  if (attempt({})) return true;
  for (std::size_t i = 0; i < std::max(replicas.size(), fewest_tries - 1); ++i) {
    if (attempt(replicas[i % replicas.size()])) return true;
  }
  return false;
}

void select_counted(Cluster& cluster, const std::string& sql, std::int64_t rows,
                    const std::string& run, const std::function<std::int64_t(RowDecoder&)>& take,
                    const std::function<void()>& forget) {
  const auto is_whole = [&](Replica replica) {
    forget();
    std::int64_t found = 0;
    cluster.server().select(
        sql, [&](RowDecoder& row) { found += take(row); }, replica);
    return found == rows;
  };
  if (rows > 0 && !on_some_replica(cluster, is_whole)) cluster.fail_for_loss("samples", {run});
}

void fail_for_partial_answer(const Address& address, std::string_view what) {
  throw Error(
      "{} gave only a part of {}; a limit or a filter in the user's profile on some node, or a row "
      "policy, hides the rest",
      address.url(), what);
}

std::string count_of_stored_rows(const Server& node, std::string_view table) {
  if (!node.is_recent()) return "SELECT count() FROM " + node_table(node.address(), table);
  return fmt::format(
      "SELECT total_rows FROM system.tables WHERE database = {} AND name = 'latdb_{}'",
      literal(node.address().database), table);
}

}  // namespace latdb::cluster

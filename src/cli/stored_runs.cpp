#include "src/cli/stored_runs.hpp"

#include <cstdlib>

#include "src/store/file/warehouse.hpp"
#include "src/store/runs.hpp"
#include "src/transfer/cluster/fetch/mirror.hpp"
#include "src/transfer/cluster/send/push.hpp"

namespace latdb {

std::shared_ptr<cluster::Snapshot> open_snapshot(const std::string& url) {
  auto snapshot = std::make_shared<cluster::Snapshot>(url);
  cluster::Cluster& tables = snapshot->cluster;
  const char* const allowance = std::getenv("LATDB_ALLOW_STALE");
  if ((allowance != nullptr && std::string_view(allowance) == "1") || !tables.may_be_behind())
    return snapshot;
  throw Error(
      "{}: every shard has a replica down, and those left may lack the latest pushes, budgets and "
      "removals{}; LATDB_ALLOW_STALE=1 takes their word",
      tables.url(), tables.server().faulty_nodes());
}

std::unique_ptr<Database> open_stored_runs_if_any(const Session& session) {
  const std::string& path = session.database_path;
  return is_cluster_url(path) ? cluster::open_mirror(open_snapshot(path))
                              : open_warehouse_if_any(path, session.waiting_notice());
}

std::unique_ptr<Database> open_stored_runs(const Session& session) {
  std::unique_ptr<Database> database = open_stored_runs_if_any(session);
  if (!database) fail_without_warehouse(session.database_path);
  return database;
}

void fetch_all_outlines(Database& database) {
  if (database.tables().distant)
    fetch_runs(database.tables(), runs_with_tags(database, {}), DistantRuns::Need::outline);
}

void change_standards(const Session& session, const std::function<void(Database&)>& change) {
  if (is_cluster_url(session.database_path)) {
    const auto snapshot = open_snapshot(session.database_path);
    const std::unique_ptr<Database> mirror = cluster::open_mirror(snapshot);
    change(*mirror);
    return cluster::publish_standards(*mirror, snapshot->log);
  }
  WriteSession writing(session.database_path, WriteSession::IfMissing::fail,
                       session.waiting_notice());
  change(writing.database());
  writing.commit();
}

}  // namespace latdb

#include "src/cli/stored_runs.hpp"

#include "src/render/output.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/runs.hpp"
#include "src/transfer/cluster/fetch/mirror.hpp"
#include "src/transfer/cluster/send/push.hpp"

namespace latdb {

std::unique_ptr<Database> open_stored_runs_if_any(const Session& session) {
  const std::string& path = session.database_path;
  if (!is_cluster_url(path)) return open_warehouse_if_any(path, session.waiting_notice());
  const auto snapshot = std::make_shared<cluster::Snapshot>(path);
  if (snapshot->cluster.may_be_behind()) {
    tell(
        "warning: a replica is down. If its twin lags, this answer lacks the latest pushes, "
        "budgets and removals");
  }
  return cluster::open_mirror(snapshot);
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
    const auto snapshot = std::make_shared<cluster::Snapshot>(session.database_path);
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

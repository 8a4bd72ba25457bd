#pragma once

// For the commands that work on a local database and on a cluster alike.

#include "ext/slice/distant_runs.hpp"
#include "src/cli/command.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

namespace cluster {
struct Snapshot;
}

// Throws if a replica that is down may hold later commits, unless the user has allowed that.
std::shared_ptr<cluster::Snapshot> open_snapshot(const std::string& url);

// As open_warehouse() and open_warehouse_if_any(). Of a cluster they give a mirror, whose runs must
// be fetched before a view is asked about them.
std::unique_ptr<Database> open_stored_runs(const Session& session);
std::unique_ptr<Database> open_stored_runs_if_any(const Session& session);

void fetch_all_outlines(Database& database);

// Stores what `change` does to the budgets and acceptances, unless it throws.
void change_standards(const Session& session, const std::function<void(Database&)>& change);

}  // namespace latdb

#include "src/cli/profile_workspace.hpp"

#include <algorithm>

#include "src/cli/stored_runs.hpp"
#include "src/store/profiles.hpp"

namespace latdb {

Workspace profile_workspace(const Session& session, std::vector<std::string> arguments,
                            std::size_t count, const ReadOptions& options) {
  if (arguments.empty()) {
    const auto database = open_stored_runs(session);
    fetch_all_outlines(*database);
    arguments = latest_profiled_runs(*database, static_cast<int>(count));
    if (arguments.empty()) throw Error("no run has a profile; latdb ingest FILE adds one");
    if (arguments.size() < count) {
      throw Error("this needs {} runs with a profile, and only {} has one", count,
                  listed(arguments));
    }
    std::reverse(arguments.begin(), arguments.end());
  }
  Workspace workspace(session, arguments, count, options, Detail::distributions);
  Database& database = workspace.database();
  fetch_runs(database.tables(), workspace.runs(), DistantRuns::Need::profiles);
  for (const std::string& run : workspace.runs()) {
    // The error names the runs that have one.
    if (!has_profile(database, run)) fetch_all_outlines(database);
    require_profile(database, run);
  }
  return workspace;
}

}  // namespace latdb

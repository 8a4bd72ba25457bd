#include "src/cli/profile_workspace.hpp"

#include <algorithm>

#include "src/store/file/warehouse.hpp"
#include "src/store/profiles.hpp"

namespace latdb {

Workspace profile_workspace(const Session& session, std::vector<std::string> arguments,
                            std::size_t count, const ReadOptions& options) {
  if (arguments.empty()) {
    arguments = latest_profiled_runs(
        *open_warehouse(session.database_path, session.waiting_notice()), static_cast<int>(count));
    if (arguments.empty()) throw Error("no run has a profile; latdb ingest FILE adds one");
    if (arguments.size() < count) {
      throw Error("this needs {} runs with a profile, and only {} has one", count,
                  listed(arguments));
    }
    std::reverse(arguments.begin(), arguments.end());
  }
  Workspace workspace(session, arguments, count, options, Detail::distributions);
  for (const std::string& run : workspace.runs()) require_profile(workspace.database(), run);
  return workspace;
}

}  // namespace latdb

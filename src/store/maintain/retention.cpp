#include "src/store/maintain/retention.hpp"

#include <algorithm>

#include "src/store/runs.hpp"

namespace latdb {

std::vector<std::string> expired_runs(Database& database, const Retention& retention) {
  std::vector<std::string> names = runs_with_tags(database, retention.tags);
  names.resize(names.size() - static_cast<std::size_t>(
                                  std::clamp<std::int64_t>(retention.keep, 0, std::ssize(names))));
  std::erase_if(names, [&](const std::string& name) {
    return !retention.cutoff.empty() &&
           time_of(database, find_run(database, name).value_or(0)) >= retention.cutoff;
  });
  return names;
}

void vacuum_if_needed(Database& database) {
  if (database.value("PRAGMA freelist_count").integer() == 0) return;
  database.execute_script("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
}

}  // namespace latdb

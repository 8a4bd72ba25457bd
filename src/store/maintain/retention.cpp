#include "src/store/maintain/retention.hpp"

#include <algorithm>

#include "src/error.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

bool has_wanted_tags(const StringMap& tags, const std::vector<std::string>& wanted_tags) {
  return std::ranges::all_of(wanted_tags, [&](const std::string& wanted) {
    const std::size_t sign = wanted.find('=');
    if (sign == std::string::npos) throw Error("--tag takes KEY=VALUE, not {}", in_quotes(wanted));
    const auto found = tags.find(wanted.substr(0, sign));
    return found != tags.end() && found->second == wanted.substr(sign + 1);
  });
}

}  // namespace

std::vector<std::string> expired_runs(Database& database, const Retention& retention) {
  std::vector<std::string> names;
  std::int64_t newer = 0;
  for (const Row& run : database.query(
           "SELECT id, name, created_at FROM latdb_run ORDER BY created_at DESC, id DESC")) {
    if (!has_wanted_tags(tags_of(database, run["id"].integer()), retention.tags) ||
        newer++ < retention.keep) {
      continue;
    }
    if (retention.cutoff.empty() || run["created_at"].text() < retention.cutoff) {
      names.push_back(run["name"].text());
    }
  }
  std::reverse(names.begin(), names.end());
  return names;
}

void vacuum_if_needed(Database& database) {
  if (database.value("PRAGMA freelist_count").integer() == 0) return;
  database.execute_script("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
}

}  // namespace latdb

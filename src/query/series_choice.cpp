#include "src/query/series_choice.hpp"

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {

void SeriesChoice::check(Database& database, const std::vector<std::string>& runs) const {
  const auto names_where = [&](const SqlCondition& wanted) {
    return database.texts(
        fmt::format("SELECT DISTINCT name FROM distributions WHERE run IN (?1, ?2) AND {} "
                    "ORDER BY name",
                    wanted.sql),
        wanted.after({runs.front(), runs.back()}));
  };
  for (const std::string& name : names) {
    if (!names_where(SeriesChoice{{name}}.condition()).empty()) continue;
    const std::vector<std::string> known = names_where({});
    throw Error("--name {} matches no series of {}; {}", in_quotes(name), join(runs, " or "),
                known.empty() ? "there are none" : "the names are " + listed(known));
  }
}

SqlCondition SeriesChoice::condition() const {
  if (names.empty()) return {};
  std::vector<std::string> tests;
  tests.reserve(names.size());
  // A plain name can be found by an index.
  for (const std::string& name : names)
    tests.emplace_back(contains(name, "*") ? "matches_pattern(name, ?)" : "name = ?");
  return {'(' + join(tests, " OR ") + ')', {names.begin(), names.end()}};
}

}  // namespace latdb

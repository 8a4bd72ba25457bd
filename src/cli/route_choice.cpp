#include "src/cli/route_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/read/sink.hpp"
#include "src/store/routes.hpp"

namespace latdb {
namespace {

std::int64_t not_found_in(Database& database, const std::string& run) {
  return database
      .value(
          "SELECT sum(n_samples) FROM latdb_piece WHERE series_id IN (SELECT id FROM latdb_series"
          " WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND name = ?2)",
          {run, not_found_name})
      .integer();
}

double share_not_found(Database& database, const std::string& run) {
  const std::int64_t count = not_found_in(database, run);
  if (count == 0) return 0;
  const std::int64_t all =
      database.value("SELECT samples FROM runs WHERE name = ?1", {run}).integer();
  return static_cast<double>(count) / static_cast<double>(all);
}

}  // namespace

double rise_of_not_found(Database& database, const std::string& base, const std::string& head) {
  return share_not_found(database, head) - share_not_found(database, base);
}

std::string follow_routes(Database& database, std::span<const std::string> runs,
                          Selection& selection, bool is_judged) {
  selection.renamed = late_routes(database, runs);
  const std::string name(not_found_name);
  if (!is_judged || std::ranges::count(selection.where, name, &Condition::value) > 0) return "";
  std::vector<std::string> counts;
  for (const std::string& run : runs.last(std::min<std::size_t>(runs.size(), 2))) {
    if (const std::int64_t count = not_found_in(database, run); count > 0)
      counts.push_back(fmt::format("{} in {}", with_commas(count), in_quotes(run)));
  }
  if (counts.empty()) return "";
  selection.where.push_back({{}, {}, "name", Condition::Test::unequal, name, /*is_exact=*/true});
  return fmt::format(
      "the series {} is left out, whose requests got 404 for paths that are no route: {}", name,
      join(counts, " and "));
}

}  // namespace latdb

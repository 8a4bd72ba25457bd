#include "src/store/acceptances.hpp"

#include <algorithm>

namespace latdb {

std::vector<Acceptance> acceptances_of(Database& database, RunId run) {
  std::vector<Acceptance> all;
  for (const Row& row : database.query(
           "SELECT pattern, note, accepted_at FROM latdb_acceptance WHERE run_id = ?1", {run})) {
    all.push_back({row.at(0).text(), row.at(1).text(), row.at(2).text()});
  }
  return all;
}

void store_acceptance(Database& database, RunId run, const Acceptance& acceptance) {
  database.execute(
      "REPLACE INTO latdb_acceptance (run_id, pattern, note, accepted_at) VALUES (?1, ?2, ?3, ?4)",
      {run, acceptance.pattern, acceptance.note, acceptance.accepted_at});
}

std::size_t remove_acceptances(Database& database, RunId run,
                               const std::optional<std::string>& pattern) {
  return database
      .query(
          "DELETE FROM latdb_acceptance WHERE run_id = ?1 AND pattern = ifnull(?2, pattern) "
          "RETURNING run_id",
          {run, pattern})
      .size();
}

void copy_acceptances(Database& from, RunId run, Database& to, RunId to_run) {
  const std::vector<Acceptance> held = acceptances_of(to, to_run);
  for (const Acceptance& acceptance : acceptances_of(from, run)) {
    if (std::ranges::count(held, acceptance.pattern, &Acceptance::pattern) == 0)
      store_acceptance(to, to_run, acceptance);
  }
}

}  // namespace latdb

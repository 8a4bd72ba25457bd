#pragma once

#include "src/cli/paired_runs.hpp"

namespace latdb {

// Lets `read` see the user's database, if there is one. Throws if a race could not be stored in it.
void consult_database(const Session& session, const std::function<void(Database&)>& read);

// Copies the rounds of a race to the user's database as they come, both sides in one transaction.
class RaceStore {
 public:
  // Gives the race the database's budgets and routes. With `replaces`, the first rounds to be
  // stored take the place of runs of the same names.
  RaceStore(const Session& session, PairedRuns& paired, bool replaces);

  // Stores the new rounds, unless that fails or would mean waiting. They are then left for later.
  void catch_up();
  // Stores the rest, however long it must wait. The race's own runs then have the names runs().
  void finish();

  // As the database calls them. A name that was taken during the race has gained a number.
  const std::vector<std::string>& runs() const { return runs_; }

 private:
  void store(bool is_last);
  // Returns the name that the run has in `database`.
  std::string copy_new_rounds(const std::string& run, Database& database);

  const Session& session_;
  PairedRuns& paired_;
  bool replaces_;
  std::vector<std::string> runs_;
  SourceId last_stored_ = 0;  // Among the race's own sources.
  bool has_failed_ = false;
};

}  // namespace latdb

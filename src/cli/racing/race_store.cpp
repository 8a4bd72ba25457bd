#include "src/cli/racing/race_store.hpp"

#include "src/store/budgets.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/routes.hpp"
#include "src/store/summaries.hpp"
#include "src/transfer/merge/run_copier.hpp"

namespace latdb {
namespace {

// Whatever changes in `database` while this lives is undone.
class PassingChange {
 public:
  explicit PassingChange(Database& database) : database_(database) {
    database_.execute("SAVEPOINT passing");
  }
  ~PassingChange() { database_.connection().tryExec("ROLLBACK TO passing; RELEASE passing"); }
  PassingChange(const PassingChange&) = delete;
  PassingChange& operator=(const PassingChange&) = delete;

 private:
  Database& database_;
};

}  // namespace

void consult_database(const Session& session, const std::function<void(Database&)>& read) {
  const std::string& path = session.database_path;
  try {
    WriteSession trial(path, WriteSession::IfMissing::create, {}, WriteSession::Readers::let_in,
                       /*patience_ms=*/0);
    read(trial.database());
  } catch (const BusyFile&) {
    if (const auto database = open_warehouse_if_any(path, session.waiting_notice()))
      read(*database);
  }
}

RaceStore::RaceStore(const Session& session, PairedRuns& paired, bool replaces)
    : session_(session), paired_(paired), replaces_(replaces), runs_(paired.runs()) {
  consult_database(session, [&](Database& database) {
    copy_budgets(database, paired.database());
    copy_routes(database, paired.database());
  });
}

void RaceStore::catch_up() {
  try {
    if (!has_failed_) store(/*is_last=*/false);
  } catch (const BusyFile&) {
    return;
  } catch (const std::runtime_error&) {
    has_failed_ = true;  // As on a full disk. finish() tries once more, and reports it.
  }
}

void RaceStore::finish() {
  store(/*is_last=*/true);
  // Head first, since base may have been given head's name.
  for (const std::size_t side : {1U, 0U}) {
    paired_.database().execute("UPDATE latdb_run SET name = ?2 WHERE name = ?1",
                               {paired_.runs()[side], runs_[side]});
  }
}

void RaceStore::store(bool is_last) {
  WriteSession writing(session_.database_path, WriteSession::IfMissing::create,
                       session_.waiting_notice(), WriteSession::Readers::shut_out,
                       is_last ? std::nullopt : std::optional(0));
  Database& database = writing.database();
  std::vector<std::string> names;
  for (const std::string& run : paired_.runs()) {
    names.push_back(copy_new_rounds(run, database));
    add_summaries(database, find_run(database, names.back()).value_or(0));
  }
  copy_routes(paired_.database(), database);
  writing.commit();
  runs_ = std::move(names);
  last_stored_ = paired_.database().value("SELECT max(id) FROM latdb_source").integer();
}

std::string RaceStore::copy_new_rounds(const std::string& run, Database& database) {
  Database& race = paired_.database();
  const RunId id = find_run(race, run).value_or(0);
  // The stored run is known by its latest round, since others may have renamed or removed it.
  const Value latest = race.value(
      "SELECT fingerprint FROM latdb_source WHERE +run_id = ?1 AND id <= ?2 ORDER BY id DESC LIMIT "
      "1",
      {id, last_stored_});
  const Value stored = database.value(
      "SELECT run.name FROM latdb_source AS source CROSS JOIN latdb_run AS run ON run.id = run_id "
      "WHERE fingerprint = ?1 ORDER BY source.id LIMIT 1",
      {latest});
  if (const auto old = find_run(database, run); old && replaces_ && last_stored_ == 0)
    remove_run(database, *old);
  std::string name = stored.is_null() ? unused_run_name(database, run) : stored.text();

  // The copier is shown the run under that name.
  const PassingChange shown(race);
  race.execute("UPDATE OR REPLACE latdb_run SET name = ?2 WHERE id = ?1", {id, name});
  RunCopier(race, database, Detail::samples).copy(name, stored.is_null() ? 0 : last_stored_);
  return name;
}

}  // namespace latdb

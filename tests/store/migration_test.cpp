// Upgrades, to a made-up next version, since the real ones are tested from committed databases.

#include <doctest/doctest.h>
#include <sqlite3.h>

#include <ostream>

#include "ext/base/text.hpp"
#include "src/store/file/schema.hpp"

namespace {

// A database of the current version with one run, and the files of a version after it.
struct Upgrade {
  Upgrade() {
    latdb::upgrade_schema(database, 0);
    database.execute("INSERT INTO latdb_run (name, created_at) VALUES ('old', '2026-01-01')");
    for (const latdb::EmbeddedFile& file : latdb::sql_files()) {
      if (file.path == "sql/views/sources.sql") {
        files.push_back({file.path, "CREATE VIEW sources AS SELECT 'r' AS run, 's' AS source", {}});
      } else if (file.path != "sql/views/job_report.sql") {
        files.push_back(file);
      }
    }
    files.push_back({migration,
                     "CREATE TABLE latdb_note (run); "
                     "INSERT INTO latdb_note SELECT name FROM latdb_run",
                     {}});
    files.push_back({"sql/views/notes.sql", "CREATE VIEW notes AS SELECT run FROM latdb_note", {}});
  }

  void run() {
    latdb::upgrade_schema(database, latdb::format_version, {latdb::format_version + 1, files});
  }
  std::string ask(const std::string& sql) { return latdb::join(database.texts(sql), ","); }

  latdb::Database database{":memory:", SQLITE_OPEN_READWRITE};
  std::string migration =
      "sql/migrations/" + std::to_string(latdb::format_version + 1) + "/note.sql";
  std::vector<latdb::EmbeddedFile> files;
};

}  // namespace

TEST_CASE_FIXTURE(Upgrade, "an upgrade migrates rows, and adds, changes and drops views") {
  run();
  CHECK(ask("SELECT run FROM notes") == "old");
  CHECK(ask("SELECT source FROM sources") == "s");
  CHECK(ask("SELECT count(*) FROM sqlite_schema WHERE name = 'job_report'") == "0");
  CHECK(ask("PRAGMA user_version") == std::to_string(latdb::format_version + 1));
  database.execute("DELETE FROM runs");
  CHECK(ask("SELECT count(*) FROM latdb_run") == "0");
}

TEST_CASE_FIXTURE(Upgrade, "an upgrade keeps the user's tables, views and triggers") {
  database.execute_script(
      "CREATE TABLE mine (x); INSERT INTO mine VALUES ('kept');"
      "CREATE VIEW my_sources AS SELECT source FROM sources;"
      "CREATE TRIGGER on_view INSTEAD OF INSERT ON sources BEGIN INSERT INTO mine VALUES (1); END;"
      "CREATE TRIGGER latdb_audit AFTER DELETE ON latdb_run BEGIN INSERT INTO mine VALUES (2); "
      "END");
  run();
  database.execute_script("INSERT INTO sources (run) VALUES ('x'); DELETE FROM runs");
  CHECK(ask("SELECT x FROM mine") == "kept,1,2");
  CHECK(ask("SELECT source FROM my_sources") == "s");
}

TEST_CASE("an upgrade refuses to take a name that the user has used") {
  for (const char* sql :
       {"CREATE VIEW notes AS SELECT 1", "CREATE TABLE Notes (x)", "CREATE TABLE latdb_note (x)"}) {
    Upgrade upgrade;
    upgrade.database.execute(sql);
    CHECK_THROWS_WITH(upgrade.run(), doctest::Contains("has a name that latdb needs; rename it"));
    CHECK(upgrade.ask("PRAGMA user_version") == std::to_string(latdb::format_version));
  }
}

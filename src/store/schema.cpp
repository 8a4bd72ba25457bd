#include "src/store/schema.hpp"

#include "src/error.hpp"

namespace latdb {
namespace {

constexpr std::int64_t application_id = 0x4c415444;  // "LATD"

void run_folder(Database& database, std::string_view folder) {
  for (const EmbeddedFile& file : sql_files()) {
    if (file.path.starts_with(folder)) database.execute_script(file.text);
  }
}

}  // namespace

int stored_version(Database& database, const std::string& path) {
  const std::int64_t id = database.value("PRAGMA application_id").integer();
  std::int64_t version = database.value("PRAGMA user_version").integer();
  if (id == 0 && version == 0) {
    if (database.value("SELECT count(*) FROM sqlite_schema").integer() == 0) return 0;
    if (database.connection().tableExists("latdb_format")) {
      version = database.value("SELECT version FROM latdb_format").integer();
    }
  } else if (id != application_id) {
    version = 0;
  }
  if (version <= 0) {
    throw Error("{} is not a latdb database, and was left untouched; choose another with --db",
                path);
  }
  if (version > format_version) {
    throw Error(
        "{} has format version {}, newer than this latdb's {}, and was left untouched; upgrade "
        "latdb",
        path, version, format_version);
  }
  return static_cast<int>(version);
}

void upgrade_schema(Database& database, int from) {
  if (from == format_version) return;
  for (int version = from + 1; version <= format_version; ++version) {
    run_folder(database, fmt::format("sql/migrations/{}/", version));
  }
  install_views(database);
  database.execute_script(
      fmt::format("PRAGMA application_id = {0}; PRAGMA user_version = {1};"
                  "DELETE FROM latdb_format; INSERT INTO latdb_format VALUES ({1})",
                  application_id, format_version));
}

void install_views(Database& database) {
  for (const std::string& trigger : database.texts(
           "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB 'latdb_*'")) {
    database.execute_script("DROP TRIGGER " + quote_identifier(trigger));
  }
  constexpr std::string_view folder = "sql/views/";
  for (const EmbeddedFile& file : sql_files()) {
    if (!file.path.starts_with(folder)) continue;
    const std::string_view name = file.path.substr(folder.size());
    database.execute_script(fmt::format("DROP VIEW IF EXISTS {}", name.substr(0, name.find('.'))));
    database.execute_script(file.text);
  }
  run_folder(database, "sql/triggers/");
}

}  // namespace latdb

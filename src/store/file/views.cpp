#include "src/store/file/views.hpp"

#include <fmt/format.h>

#include "ext/base/text.hpp"
#include "src/store/file/schema.hpp"

namespace latdb {
namespace {

constexpr std::string_view views_folder = "sql/views/";
constexpr std::string_view packed_folder = "sql/packed/";

std::string view_name(const EmbeddedFile& file) {
  const std::string_view name = file.path.substr(file.path.rfind('/') + 1);
  return std::string(name.substr(0, name.rfind('.')));
}

std::string_view without_semicolon(std::string_view sql) { return sql.substr(0, sql.rfind(';')); }

std::string stored_view(Database& database, const std::string& name) {
  return database
      .value("SELECT sql FROM main.sqlite_schema WHERE type = 'view' AND name = ?1", {name})
      .text();
}

constexpr std::string_view aside_start = "\n/* While some run is packed, this is set aside:";
constexpr std::string_view aside_end = "\n*/\n";

// `view` with the query from sql/packed in the place of its own, which stays as a comment, so that
// a newer latdb's comes back too. If `packed_query` is empty, with its own again.
std::string with_packed_query(std::string view, std::string_view packed_query) {
  if (const std::size_t start = view.find(aside_start); start != std::string::npos) {
    view.erase(std::min(view.rfind(aside_end), view.size()));
    view.erase(start, aside_start.size());
  }
  const std::size_t select = view.find("\nSELECT");
  if (packed_query.empty() || select == std::string::npos) return view;
  return (view.insert(select, aside_start) += aside_end) += without_semicolon(packed_query);
}

void hide_view_with_copy(Database& database, std::string_view name) {
  constexpr std::string_view create = "CREATE";
  std::string sql;
  std::string packed_query;
  for (const EmbeddedFile& file : sql_files()) {
    if (view_name(file) != name) continue;
    if (file.path.starts_with(views_folder))
      sql = without_semicolon(file.text).substr(create.size());
    if (file.path.starts_with(packed_folder) && has_packed_samples(database))
      packed_query = file.text;
  }
  database.execute_script(fmt::format("DROP VIEW IF EXISTS temp.{}; CREATE TEMP{}", name,
                                      with_packed_query(sql, packed_query)));
}

}  // namespace

void replace_object(Database& database, const std::string& type, const std::string& name,
                    const std::string& sql) {
  const std::vector<std::string> triggers = database.texts(
      "SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE "
      "AND ?2 = 'view' ORDER BY rowid",
      {name, type});
  database.execute_script(fmt::format("DROP {} IF EXISTS {}", type, quote_identifier(name)));
  if (sql.empty()) return;
  database.execute_script(sql);
  for (const std::string& trigger : triggers) database.execute_script(trigger);
}

void add_views_at_once(Database& database) {
  database.execute_script("PRAGMA writable_schema = ON");
  for (const EmbeddedFile& file : sql_files()) {
    if (!file.path.starts_with(views_folder)) continue;
    database.execute("INSERT INTO sqlite_schema VALUES ('view', ?1, ?1, 0, ?2)",
                     {view_name(file), without_semicolon(file.text)});
  }
  database.execute_script("PRAGMA writable_schema = RESET");
}

bool has_packed_samples(Database& database) {
  // An upgrade asks this too, of a format that may have no blocks.
  return !database.value("SELECT 1 FROM pragma_table_info('latdb_block') WHERE name = 'packed'")
              .is_null() &&
         !database.value("SELECT 1 FROM latdb_block WHERE packed LIMIT 1").is_null();
}

bool views_read_packed(Database& database) {
  return contains(stored_view(database, "samples"), aside_start);
}

void set_views_to_read_packed(Database& database, bool reads_packed) {
  for (const EmbeddedFile& file : sql_files()) {
    if (!file.path.starts_with(packed_folder)) continue;
    const std::string name = view_name(file);
    const std::string sql = stored_view(database, name);
    if (sql.empty() || contains(sql, aside_start) == reads_packed) continue;
    replace_object(database, "view", name, with_packed_query(sql, reads_packed ? file.text : ""));
  }
}

void fit_views_to_packing(Database& database) {
  set_views_to_read_packed(database, has_packed_samples(database));
}

void hide_with_table(Database& database, std::string_view name, std::string_view columns,
                     std::initializer_list<std::string_view> views_above) {
  for (const std::string& type :
       database.texts("SELECT type FROM temp.sqlite_schema WHERE name = ?1", {std::string(name)})) {
    database.execute_script(fmt::format("DROP {} temp.{}", type, name));
  }
  database.execute_script(fmt::format("CREATE TEMP TABLE {} ({})", name, columns));
  for (const std::string_view view : views_above) hide_view_with_copy(database, view);
}

}  // namespace latdb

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

constexpr std::string_view packed_part_start = "\n-- While some run is packed";
constexpr std::string_view packed_part_end = "\nUNION ALL";

// `view` with the text from sql/packed before its own SELECT, as packed samples are a part's first.
// If `packed_part` is empty, without it.
std::string with_packed_part(std::string view, std::string_view packed_part) {
  if (const std::size_t start = view.find(packed_part_start); start != std::string::npos)
    view.erase(start, view.find(packed_part_end, start) + packed_part_end.size() - start);
  const std::size_t select = view.find("\nSELECT");
  if (packed_part.empty() || select == std::string::npos) return view;
  return view.insert(select,
                     fmt::format("\n{}{}", without_semicolon(packed_part), packed_part_end));
}

void hide_view_with_copy(Database& database, std::string_view name) {
  constexpr std::string_view create = "CREATE";
  std::string sql;
  std::string packed_part;
  for (const EmbeddedFile& file : sql_files()) {
    if (view_name(file) != name) continue;
    if (file.path.starts_with(views_folder))
      sql = without_semicolon(file.text).substr(create.size());
    if (file.path.starts_with(packed_folder) && has_packed_samples(database))
      packed_part = file.text;
  }
  database.execute_script(fmt::format("DROP VIEW IF EXISTS temp.{}; CREATE TEMP{}", name,
                                      with_packed_part(sql, packed_part)));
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
  return contains(stored_view(database, "samples"), packed_part_start);
}

void set_views_to_read_packed(Database& database, bool reads_packed) {
  for (const EmbeddedFile& file : sql_files()) {
    if (!file.path.starts_with(packed_folder)) continue;
    const std::string name = view_name(file);
    const std::string sql = stored_view(database, name);
    if (sql.empty() || contains(sql, packed_part_start) == reads_packed) continue;
    replace_object(database, "view", name, with_packed_part(sql, reads_packed ? file.text : ""));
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

#include "src/query/fields.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "src/error.hpp"
#include "src/input/cells/field.hpp"

namespace latdb {
namespace {

// A time may be named without its unit, as its tool does: `cpu_time` finds `cpu_time_us`.
const JsonField* find_json_field(const std::vector<JsonField>& fields, const std::string& name) {
  const auto first = [&](auto matches) {
    const auto found = std::find_if(fields.begin(), fields.end(), matches);
    return found == fields.end() ? nullptr : &*found;
  };
  const JsonField* found = first([&](const JsonField& f) { return f.name == name; });
  if (found == nullptr)
    found = first([&](const JsonField& f) { return Field(f.name).is_called(name); });
  if (found != nullptr) return found;
  return first([&](const JsonField& f) { return Field(f.name).is_called_with_any_unit(name); });
}

// Sources read without --label have the field in `extra`, from where it is spelled as a label is.
FieldSql label_sql(Database& database, const std::vector<std::string>& runs,
                   const JsonField& label) {
  const std::string in_labels = fmt::format("json_extract(labels, {})", quote_text(label.path));
  for (const std::string& run : runs) {
    const std::vector<JsonField> extras =
        json_fields(database, run, "extra", true, in_labels + " IS NULL");
    if (const JsonField* extra = find_json_field(extras, label.name)) {
      return {fmt::format("coalesce({0}, iif(json_type(extra, {1}) IN ('text', 'null'), "
                          "extra ->> {1}, extra -> {1}))",
                          in_labels, quote_text(extra->path)),
              false, label.name};
    }
  }
  return {in_labels, true, label.name};
}

// The column of `samples` that a field of this name was read into.
std::optional<std::string> sample_column(const std::string& name) {
  if (is_one_of(name,
                {"sample_id", "ts", "wall_us", "kernel_us", "mem_read", "mem_write", "failed"})) {
    return name;
  }
  return std::nullopt;
}

// as_written(json): a real, unless that would print otherwise than the file has it, as 3.10 does.
void as_written_sql(sqlite3_context* result, int, sqlite3_value** arguments) noexcept {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
  const std::optional<Number> number = parse_number(text != nullptr ? text : "");
  if (number && number_text(Number::real(number->as_real())) == text)
    return sqlite3_result_double(result, number->as_real());
  sqlite3_result_value(result, arguments[0]);
}

// Cells are one group only if the file spelled them alike, as for --label.
FieldSql extra_sql(Database& database, const JsonField& field) {
  database.connection().createFunction("as_written", 1, true, nullptr, as_written_sql);
  const std::string value = fmt::format("json_extract(extra, {})", quote_text(field.path));
  const std::string written = fmt::format("extra -> {}", quote_text(field.path));
  return {value, false, field.name,
          fmt::format("iif(typeof({0}) = 'real', as_written({1}), {0})", value, written),
          fmt::format("nullif({}, 'null')", written)};
}

}  // namespace

std::vector<JsonField> json_fields(Database& database, const std::string& run,
                                   std::string_view column, bool in_all_rows,
                                   std::string_view condition) {
  const std::string objects =
      column == "labels" ? "SELECT DISTINCT labels AS object FROM distributions WHERE run = ?1"
      : in_all_rows
          ? fmt::format("SELECT extra AS object FROM samples WHERE run = ?1 AND {}", condition)
          : "SELECT extra AS object FROM samples WHERE run = ?1 AND extra NOT NULL LIMIT 1000";
  std::vector<JsonField> fields;
  for (std::string& path :
       database.texts(fmt::format("SELECT DISTINCT fullkey FROM ({}), json_tree(object) "
                                  "WHERE type NOT IN ('object', 'array') LIMIT 10000",
                                  objects),
                      {run})) {
    std::string name = path.substr(std::min<std::size_t>(path.size(), 2));
    std::erase(name, '"');
    fields.push_back({std::move(name), std::move(path)});
  }
  return fields;
}

bool is_series_column(std::string_view name) {
  return is_one_of(name, {"name", "seq_len", "labels", "source"});
}

FieldSql resolve_field(Database& database, const std::vector<std::string>& runs,
                       std::string_view option, const std::string& name) {
  if (is_series_column(name)) return {name, true};
  if (const std::optional<std::string> column = sample_column(name)) return {*column, false};

  std::vector<std::string> known{"name",      "seq_len",  "source",   "failed",
                                 "kernel_us", "mem_read", "mem_write"};
  for (const auto& [column, in_all_rows] :
       {std::pair{"labels", false}, {"extra", false}, {"extra", true}}) {
    for (const std::string& run : runs) {
      const std::vector<JsonField> fields = json_fields(database, run, column, in_all_rows);
      if (const JsonField* field = find_json_field(fields, name)) {
        if (std::string_view(column) == "labels") return label_sql(database, runs, *field);
        return extra_sql(database, *field);
      }
      for (const JsonField& field : fields) {
        if (std::find(known.begin(), known.end(), field.name) == known.end())
          known.push_back(field.name);
      }
    }
    // The file's own name for a field that became a column, such as `op` or `kernel_time_us`.
    if (std::string_view(column) == "extra") {
      const Role role = Field(name).role;
      if (role == Role::kernel) return {"kernel_us", false};
      if (role == Role::name) return {"name", true};
      if (role == Role::seq_len) return {"seq_len", true};
      if (!database
               .value("SELECT 1 FROM sources WHERE run = ?1 AND value_field = ?2",
                      {runs.front(), name})
               .is_null()) {
        return {"wall_us", false};
      }
    }
  }
  throw Error("{} {} is not a field of {}; the fields are {}", option, in_quotes(name),
              join(runs, " or "), listed(known));
}

std::vector<std::string> distinct_fields(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  for (const std::string& name : names) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  return distinct;
}

ColumnNames field_columns(const std::vector<std::string>& fields, const ColumnNames& taken) {
  ColumnNames columns;
  for (std::string name : fields) {
    while (std::ranges::count(taken, name) + std::ranges::count(columns, name) > 0) {
      name.insert(0, "by_");
    }
    columns.push_back(std::move(name));
  }
  return columns;
}

}  // namespace latdb

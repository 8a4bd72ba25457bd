#include "src/query/fields.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "src/error.hpp"
#include "src/read/field.hpp"
#include "src/read/tools/names.hpp"
#include "src/render/output.hpp"

namespace latdb {
namespace {

struct JsonField {
  std::string name;  // With dots.
  std::string path;  // As json_extract() takes it.
};

// The fields in the JSON `column` of the run's first rows, or with `in_all_rows` of all that meet
// `condition`.
std::vector<JsonField> json_fields(Database& database, const std::string& run,
                                   std::string_view column, bool in_all_rows,
                                   std::string_view condition = "1") {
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
  return first([&](const JsonField& f) {
    const Field field(f.name);
    return field.unit && Field(field.stem).is_called(name);
  });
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

// Or in spelling, or not at all.
bool differ_only_in_unit(const Field& one, const Field& other) {
  return one.name == other.name || (!one.stem.empty() && one.stem == other.stem);
}

// wall_us, in those sources of `run` that read it from `field` in any unit. Nothing if none did.
std::optional<std::string> latency_read_from(Database& database, const std::string& run,
                                             const Field& field) {
  const Rows sources =
      database.query("SELECT source, value_field FROM sources WHERE run = ?1", {run});
  std::vector<std::string> names;
  for (const Row& source : sources) {
    if (differ_only_in_unit(Field(source["value_field"].text()), field)) {
      names.push_back(quote_text(source["source"].text()));
    }
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("iif(source IN ({}), wall_us, NULL)", join(names, ", "));
}

// microseconds(x, unit): x as ingest would read a time, with `unit` (or NULL) for bare numbers.
void to_microseconds_sql(sqlite3_context* result, int, sqlite3_value** arguments) noexcept {
  const auto text_of = [](sqlite3_value* value) {
    const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return std::string_view(text != nullptr ? text : "");
  };
  Cell cell;
  if (const int type = sqlite3_value_type(arguments[0]); type == SQLITE_INTEGER) {
    cell = {Cell::Kind::number, {}, Number::integer(sqlite3_value_int64(arguments[0]))};
  } else if (type == SQLITE_FLOAT) {
    cell = {Cell::Kind::number, {}, Number::real(sqlite3_value_double(arguments[0]))};
  } else {
    cell.text = text_of(arguments[0]);
  }
  if (cell.is_missing()) return sqlite3_result_null(result);
  const std::optional<Number> time = cell.as_duration(parse_unit(text_of(arguments[1])));
  if (!time) {
    const std::string message =
        fmt::format("--metric: {} is not a duration", in_quotes(cell.as_text()));
    return sqlite3_result_error(result, message.c_str(), -1);
  }
  time->is_integer() ? sqlite3_result_int64(result, time->as_integer())
                     : sqlite3_result_double(result, time->as_real());
}

}  // namespace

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
        return {fmt::format("json_extract(extra, {})", quote_text(field->path)), false,
                field->name};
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

Metric resolve_metric(Database& database, const std::string& run, const std::string& name) {
  const FieldSql field = resolve_field(database, {run}, "--metric", name);
  const std::string& expression = field.expression;
  const bool is_latency = expression == "wall_us";
  if (field.stored_name.empty() && !is_latency) return {expression, expression.ends_with("_us")};

  const Field wanted(is_latency ? name : field.stored_name);
  const std::optional<Unit> unit = unit_in_name(wanted.name);
  const std::string example =
      fmt::format("SELECT {0} FROM samples WHERE run = ?1 AND {0} NOT NULL LIMIT 1", expression);
  const bool is_time = is_latency || unit || parse_duration(database.value(example, {run}).text());
  database.connection().createFunction("microseconds", 2, true, nullptr, to_microseconds_sql);
  const auto converted = [&](const std::string& value, std::optional<Unit> from) {
    return is_time ? fmt::format("microseconds({}, '{}')", value, from ? unit_name(*from) : "")
                   : value;
  };

  // Files differ in where the value went, in its unit and in its spelling.
  std::vector<std::string> places;
  if (!is_latency) places.push_back(converted(expression, unit));
  if (is_time) {
    if (const auto latency = latency_read_from(database, run, wanted)) places.push_back(*latency);
  }
  const auto first_found = [&] {
    return places.size() == 1 ? places.front() : fmt::format("coalesce({})", join(places, ", "));
  };
  const std::string lacking = "extra NOT NULL AND " + first_found() + " IS NULL";
  for (const JsonField& extra : json_fields(database, run, "extra", true, lacking)) {
    const Field other(extra.name);
    const std::string value = fmt::format("json_extract(extra, {})", quote_text(extra.path));
    if (value == expression || !differ_only_in_unit(other, wanted)) continue;
    const std::optional<Unit> other_unit = unit_in_name(other.name);
    if (is_time && (other_unit || !unit)) {
      places.push_back(converted(value, other_unit));
    } else if (!unit_in_name(name)) {
      tell(fmt::format("warning: --metric reads {}, and leaves out the samples that have only {}",
                       wanted.name, other.name));
    }
  }
  return {first_found(), is_time};
}

}  // namespace latdb

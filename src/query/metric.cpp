#include "src/query/metric.hpp"

#include <sqlite3.h>

#include <map>

#include "src/error.hpp"
#include "src/input/cells/number_style.hpp"
#include "src/query/fields.hpp"
#include "src/render/output.hpp"

namespace latdb {
namespace {

// What a source's stored plan says of one field. A source of format 1 has no plan.
struct FieldPlan {
  NumberStyle numbers;
  std::optional<Unit> unit;
  bool is_time = false;
  bool is_tools = false;
};

DecimalMark mark_named(const Value& name) {
  return name.text() == "point"   ? DecimalMark::point
         : name.text() == "comma" ? DecimalMark::comma
                                  : DecimalMark::unknown;
}

// Reads the cells of one field of a run, as an SQL function of the cell and its sample.
class CellFunction {
 public:
  CellFunction(Database& database, const std::string& run, const std::string& field)
      : field_(field) {
    for (const Row& source : database.query(
             "SELECT source, plan ->> '$.style.decimal_mark' AS mark, "
             "  plan ->> '$.style.likely_mark' AS likely, "
             // Format 1 kept a CSV's number as a string only where it was ambiguous.
             "  iif(plan = '{}' AND format = 'csv', ';', plan ->> '$.style.delimiter') "
             "    AS delimiter, plan ->> '$.style.fields_by' = 'tool' AS is_tools, "
             "  value ->> 'unit' AS unit, value ->> 'type' = 'time' AS is_time "
             "FROM sources LEFT JOIN json_each(plan, '$.fields') ON key = ?2 WHERE run = ?1",
             {run, field})) {
      const std::optional<Unit> own = field_.time_unit();
      plans_[source["source"].text()] = {{source["delimiter"].text().c_str()[0],
                                          mark_named(source["mark"]), mark_named(source["likely"])},
                                         own ? own : parse_unit(source["unit"].text()),
                                         source["is_time"].integer() != 0,
                                         source["is_tools"].integer() != 0};
    }
  }

  bool has_unit() const {
    return std::ranges::any_of(plans_,
                               [](const auto& plan) { return plan.second.unit.has_value(); });
  }
  bool holds_times() const {
    return has_unit() ||
           std::ranges::any_of(plans_, [](const auto& plan) { return plan.second.is_time; });
  }

  // Registers the function, which the connection then owns, and returns its call on `cell`.
  std::string apply(Database& database, const std::string& cell, bool as_time,
                    std::size_t number) && {
    as_time_ = as_time;
    const std::string name = fmt::format("read_cell_{}", number);
    database.connection().createFunction(
        name.c_str(), 4, true, new CellFunction(std::move(*this)), call, nullptr, nullptr,
        [](void* self) { delete static_cast<CellFunction*>(self); });
    return fmt::format("{}({}, source, id, failed AND wall_us IS NULL)", name, cell);
  }

 private:
  static std::string_view text_of(sqlite3_value* value) {
    const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return text != nullptr ? text : "";
  }

  static void call(sqlite3_context* result, int, sqlite3_value** arguments) noexcept {
    try {
      const std::optional<Number> amount =
          static_cast<CellFunction*>(sqlite3_user_data(result))->read(arguments);
      if (!amount) return sqlite3_result_null(result);
      amount->is_integer() ? sqlite3_result_int64(result, amount->as_integer())
                           : sqlite3_result_double(result, amount->as_real());
    } catch (const std::exception& error) {
      sqlite3_result_error(result, error.what(), -1);
    }
  }

  std::optional<Number> read(sqlite3_value** arguments) const {
    const int type = sqlite3_value_type(arguments[0]);
    const Cell cell =
        type == SQLITE_INTEGER ? number_cell(Number::integer(sqlite3_value_int64(arguments[0])))
        : type == SQLITE_FLOAT ? number_cell(Number::real(sqlite3_value_double(arguments[0])))
                               : text_cell(text_of(arguments[0]));
    const std::string_view source = text_of(arguments[1]);
    const FieldPlan& plan = plans_.find(source)->second;
    const auto [amount, problem] =
        as_time_ ? plan.numbers.time(field_, cell, plan.unit) : plan.numbers.number(cell);
    if (!problem.empty()) {
      throw Error("--metric: in the sample with id {}, from {}: {}", text_of(arguments[2]), source,
                  explain_problem(field_, cell, problem));
    }
    // None of a tool's times counts where its work was not done, nor anyone's 0 for no answer.
    const bool is_unanswered = as_time_ && sqlite3_value_int(arguments[3]) != 0;
    return is_unanswered && (plan.is_tools || amount == Number::integer(0)) ? std::nullopt : amount;
  }

  Field field_;
  std::map<std::string, FieldPlan, std::less<>> plans_;  // By source.
  bool as_time_ = false;
};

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

// Without a plan, only the cells can tell.
bool starts_with_duration(Database& database, const std::string& run,
                          const std::string& expression) {
  const Value first = database.value(
      fmt::format("SELECT {0} FROM samples WHERE run = ?1 AND {0} NOT NULL LIMIT 1", expression),
      {run});
  return parse_duration(first.text()).has_value();
}

}  // namespace

Metric resolve_metric(Database& database, const std::string& run, const std::string& name) {
  const FieldSql field = resolve_field(database, {run}, "--metric", name);
  const std::string& expression = field.expression;
  const bool is_latency = expression == "wall_us";
  if (field.stored_name.empty() && !is_latency) return {expression, expression.ends_with("_us")};

  const Field wanted(is_latency ? name : field.stored_name);
  CellFunction cells(database, run, wanted.name);
  const bool has_unit = cells.has_unit();
  const bool is_time =
      is_latency || cells.holds_times() || starts_with_duration(database, run, expression);

  // Files differ in where the value went, in its unit and in its spelling.
  std::vector<std::string> places;
  if (!is_latency) places.push_back(std::move(cells).apply(database, expression, is_time, 0));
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
    CellFunction other_cells(database, run, other.name);
    if (is_time && (other_cells.has_unit() || !has_unit)) {
      places.push_back(std::move(other_cells).apply(database, value, true, places.size() + 1));
    } else if (!Field(name).time_unit()) {
      tell(fmt::format("warning: --metric reads {}, and leaves out the samples that have only {}",
                       wanted.name, other.name));
    }
  }
  return {first_found(), is_time};
}

}  // namespace latdb

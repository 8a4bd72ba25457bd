#include "src/read/sniff/planner.hpp"

#include <algorithm>
#include <map>

#include "src/read/sniff/naming.hpp"

namespace latdb {
namespace {

using Kind = Declared::Kind;

class Planner {
 public:
  Planner(Plan& plan, Reading& reading)
      : plan_(plan), columns_(plan.columns), reading_(reading), options_(reading.options) {}

  void assign_uses(const Field& value) {
    Column* const wrapper_date =
        plan_.wrapper_date_column ? &columns_[*plan_.wrapper_date_column] : nullptr;
    assign(Use::default_timestamp, wrapper_date);
    const bool is_tools = !columns_.empty() && columns_.front().field.is_declared();
    is_tools ? choose_tools_value(value.path) : choose_value(value);
    plan_time_parts();
    plan_name();
    plan_rules();
    for (const std::string& label : options_.labels) assign_named(Use::label, label);
    for (const FieldRule& rule : options_.failed) {
      if (Column* const column = named(rule.field)) column->failed_if.push_back(rule);
    }
    if (!options_.time_field.empty()) assign_named(Use::timestamp, options_.time_field);
    if (is_tools) {
      for (Column& column : columns_) follow_declaration(column);
    } else {
      follow_names();
    }
    plan_routes();
    if (wrapper_date != nullptr &&
        best([](const Column& column) { return column.uses.has(Use::timestamp); }) == nullptr) {
      wrapper_date->uses.remove(Use::default_timestamp);
      wrapper_date->uses.add(Use::timestamp);
    }

    std::map<std::string_view, int> copies;
    for (Column& column : columns_) {
      if (!column.failed_if.empty()) column.uses.add(Use::outcome);
      column.key = column.field.path;
      // A user agent is long and holds no credential, so searching it would only slow a log.
      if (!options_.keep_secrets && !column.unit && !column.uses.has(Use::metric) &&
          !column.field.stem.ends_with("useragent"))
        column.secrecy = secrecy_of(column.field.name);
      column.is_in_named_unit = column.field.time_unit() == column.unit;
      const bool is_resource = options_.asks_for_resources &&
                               (column.field.is_cpu_time() || column.field.is_peak_memory());
      if (is_resource) reading_.sink.declare_details_needed();
      // Every rate needs the dates.
      column.is_wanted = is_resource ||
                         column.uses.has_any({Use::timestamp, Use::default_timestamp}) ||
                         (reading_.sink.wants_details() && may_be_asked(column));
      if (index_of(&column) >= plan_.fixed_columns && !options_.keeps(column.field))
        column.uses.remove(Use::extra);
      // Of two equal keys, SQL would find only the first.
      if (!column.uses.has_any({Use::extra, Use::extra_time})) continue;
      if (const int copy = ++copies[column.field.path]; copy > 1)
        column.key += fmt::format("#{}", copy);
      if (column.key.find(path_separator) == std::string::npos)
        append_json_string(column.quoted_key, column.key);
    }
  }

 private:
  // Errs towards yes, since a question may spell a name in many ways, or name a part of the cell.
  bool may_be_asked(const Column& column) const {
    // A credential's field tells whether the next holds the rest of it.
    if (!options_.asked_fields || column.secrecy > Secrecy::none) return true;
    return std::ranges::any_of(*options_.asked_fields, [&](std::string_view typed) {
      const auto begins_with_stem = [&](std::string_view name) {
        return join(words_of(name), "").starts_with(column.field.stem);
      };
      // A span's self time is worked out from its other fields.
      return begins_with_stem(typed) || Field(typed).stem == "selftime" ||
             (typed.starts_with("extra.") && begins_with_stem(typed.substr(typed.find('.') + 1)));
    });
  }

  // The preferred of the columns that are `wanted`.
  template <typename Wanted>
  Column* best(Wanted wanted) {
    Column* found = nullptr;
    for (Column& column : columns_) {
      if (wanted(column) && (found == nullptr || column.field.preference < found->field.preference))
        found = &column;
    }
    return found;
  }

  Column* named(std::string_view typed) {
    Column* const exact = best([&](const Column& column) { return column.field.name == typed; });
    return exact != nullptr
               ? exact
               : best([&](const Column& column) { return column.field.is_called(typed); });
  }

  Column* unused(Role role) {
    return best(
        [&](const Column& column) { return column.uses.empty() && column.field.role == role; });
  }

  std::optional<std::size_t> index_of(const Column* column) const {
    if (column == nullptr) return std::nullopt;
    return static_cast<std::size_t>(column - columns_.data());
  }

  std::optional<std::size_t> assign(Use use, Column* column) {
    if (column != nullptr) column->uses.add(use);
    return index_of(column);
  }

  void assign_named(Use use, std::string_view typed) {
    Column* const column = named(typed);
    if (assign(use, column) && use == Use::timestamp &&
        !column->uses.has_any({Use::wall, Use::start})) {
      column->unit = column->field.declared.unit ? column->field.declared.unit : column->field.unit;
    }
  }

  std::optional<std::size_t> assign_needed(Use use, const std::string& typed) {
    if (typed.empty()) return std::nullopt;
    const std::optional<std::size_t> index = assign(use, named(typed));
    if (!index) plan_.lacking_field = typed;
    plan_.reads_across = true;
    return index;
  }

  // The fields that make the time together with the value's, or say how often it occurred.
  void plan_time_parts() {
    const auto give_unit = [this](std::size_t index) {
      const std::optional<Unit> own = columns_[index].field.time_unit();
      columns_[index].unit = own ? own : options_.unit;
    };
    if ((plan_.start_column = assign_needed(Use::start, options_.start)))
      give_unit(*plan_.start_column);
    for (const std::string& typed : options_.more_values) {
      if (const auto index = assign_needed(Use::addend, typed))
        give_unit(plan_.addend_columns.emplace_back(*index));
    }
    for (const std::string& typed : options_.more_times) {
      if (const auto index = assign_needed(Use::timestamp_part, typed))
        give_unit(plan_.timestamp_part_columns.emplace_back(*index));
    }
    if ((plan_.per_column = assign_needed(Use::per, options_.per)))
      columns_[*plan_.per_column].uses.add(Use::extra);
    assign_needed(Use::count, options_.count);
  }

  void plan_name() {
    plan_.name_as = options_.name_as;
    if (options_.name_field.empty()) return;
    if (options_.more_names.empty()) return assign_named(Use::name, options_.name_field);
    plan_.reads_across = true;
    std::vector<std::string> parts = options_.more_names;
    parts.insert(parts.begin(), options_.name_field);
    for (const std::string& typed : parts) {
      if (const auto index = assign(Use::name_part, named(typed)))
        plan_.name_columns.push_back(*index);
    }
  }

  void plan_rules() {
    for (const bool wants_match : {true, false}) {
      for (const FieldRule& test : wants_match ? options_.only : options_.skip) {
        plan_.rules.push_back({wants_match, test, index_of(named(test.field))});
      }
    }
  }

  [[noreturn]] void refuse_as_value(const Field& field) const {
    throw Error(
        "{0}: --value {1} is not a time, so it cannot be the latency. Leave out --value, and see "
        "it with: latdb report --metric {1}",
        reading_.input.name(), in_quotes(field.name));
  }

  // In a user's own file, a later header may spell the field otherwise or give it another unit.
  void choose_value(const Field& value) {
    Column* wall = best([&](const Column& column) { return column.field.path == value.path; });
    if (wall == nullptr) {
      wall = best([&](const Column& column) {
        return column.field.stem == value.stem &&
               (options_.value.empty() || column.field.unit == value.unit);
      });
    }
    plan_.wall_column = assign(Use::wall, wall);
    if (wall != nullptr) {
      const std::optional<Unit> own = wall->field.time_unit();
      if (wall->field.is_rate && !options_.unit) refuse_as_value(wall->field);
      wall->unit = options_.unit ? options_.unit : own;
      if (own && wall->unit != own) {
        reading_.note(fmt::format("--unit {} overrides the {} in the name {}",
                                  unit_name(*wall->unit), unit_name(*own),
                                  in_quotes(wall->field.name)));
      }
    }
    if (wall == nullptr || !wall->unit) plan_.unit_column = assign(Use::unit, unused(Role::unit));
  }

  void choose_tools_value(const std::string& value) {
    const auto wall = std::ranges::find_if(columns_, [&](const Column& column) {
      const Kind kind = column.field.declared.kind;
      return kind != Kind::label && kind != Kind::offered &&
             is_tools_value(column.field, value, options_);
    });
    if (wall == columns_.end()) return;
    const Field& field = wall->field;
    const std::string& file = reading_.input.name();
    const bool is_counter = field.declared.kind == Kind::counter;
    if (is_counter ? field.is_rate : field.declared.kind != Kind::time) refuse_as_value(field);
    wall->unit = is_counter ? field.time_unit() : field.declared.unit;
    if (!wall->unit) wall->unit = options_.unit;
    if (!wall->unit) {
      throw Error(
          "{}: --value {} has no unit. If it is a time, pass --unit ns, us, ms or s; anything "
          "else cannot be the latency",
          file, in_quotes(value));
    }
    if (options_.unit && options_.unit != wall->unit) {
      throw Error("{}: --unit {} contradicts the {} format, which has {} in {}", file,
                  unit_name(*options_.unit), reading_.receipt.format, field.name,
                  unit_name(*wall->unit));
    }
    plan_.wall_column = assign(Use::wall, &*wall);
  }

  void follow_declaration(Column& column) const {
    const Field& field = column.field;
    const Kind kind = field.declared.kind;
    // A parameter that is no whole number stays a label.
    if (field.role == Role::seq_len) column.uses.add(Use::seq_len);
    if (field.role == Role::seq_len || kind == Kind::label) column.uses.add(Use::label);
    const bool is_free = column.uses.empty();
    const bool is_name = kind >= Kind::name && kind <= Kind::called_route;
    if (is_name) column.uses.add(Use::default_name);
    if (!is_free || kind == Kind::offered) return;
    column.unit = kind == Kind::counter ? field.time_unit() : field.declared.unit;
    if (kind == Kind::date && options_.time_field.empty()) {
      column.uses.add(Use::timestamp);
    } else if (!is_name || !options_.name_field.empty() || !options_.name.empty()) {
      column.uses.add(column.unit && kind != Kind::date ? Use::extra_time : Use::extra);
    }
  }

  void follow_names() {
    if (Column* const seq_len = best([](const Column& column) {
          return column.field.role == Role::seq_len && !column.uses.has_any({Use::wall, Use::name});
        })) {
      seq_len->uses.remove(Use::label);
      seq_len->uses.add(Use::seq_len);
    }
    if (options_.name.empty()) choose_name();
    assign(Use::kernel, unused(Role::kernel));
    assign(Use::sample_id, unused(Role::sample_id));
    assign(Use::mem_read, unused(Role::mem_read));
    assign(Use::mem_write, unused(Role::mem_write));
    choose_timestamp();
    for (Column& column : columns_) {
      const Field& field = column.field;
      // The column `failed` holds all that a field of that role says.
      const bool is_spent = field.role == Role::failed && !plan_.has_failure_rules;
      const bool is_part = column.uses == UseSet{Use::addend} ||
                           (column.uses == UseSet{Use::wall} && !plan_.addend_columns.empty());
      if (options_.is_in_times(field) && (column.uses.empty() || is_part)) {
        column.uses.add(Use::extra_time);
        column.unit = field.time_unit() ? field.time_unit() : options_.unit_of_times;
      }
      if (column.uses.empty() && !is_spent) column.uses.add(Use::extra);
      if (field.role >= Role::failed && !column.uses.has(Use::wall)) column.uses.add(Use::outcome);
      if (column.uses.has_any({Use::kernel, Use::extra})) column.unit = unit_of_other_time(field);
      if (column.uses.has(Use::extra) &&
          std::ranges::any_of(options_.metrics, [&](const std::string& metric) {
            return field.is_called_with_any_unit(metric);
          }))
        column.uses.add(Use::metric);
    }
  }

  // The unused column that has the lowest rank.
  Column* best_by(std::optional<int> (*rank_of)(const Field&)) {
    Column* found = nullptr;
    for (Column& column : std::span(columns_).subspan(plan_.fixed_columns)) {
      const std::optional<int> rank = column.uses.empty() ? rank_of(column.field) : std::nullopt;
      if (rank && (found == nullptr || rank < rank_of(found->field))) found = &column;
    }
    return found;
  }

  // A request goes by its path, and another record of a log by its message.
  void choose_name() {
    Column* name = options_.name_field.empty() ? unused(Role::name) : named(options_.name_field);
    if (options_.name_field.empty()) {
      Column* const path = best_by(rank_as_path);
      Column* const message =
          plan_.numbers.delimiter == no_delimiter ? best_by(rank_as_message) : nullptr;
      // To a logger, `name` is the program's.
      const bool is_loggers = name != nullptr && name->field.stem == "name" && message != nullptr &&
                              named("level") != nullptr;
      if (name == nullptr || is_loggers) {
        name = path != nullptr ? path : message;
        if (path == nullptr && message != nullptr) style_by_default(NameStyle::message);
        if (path != nullptr) {
          plan_.message_column = index_of(message);
          assign(Use::label, best([](const Column& column) {
                   return column.uses.empty() && holds_method(column.field);
                 }));
        }
      }
      assign(Use::name, name);
    }
    // What a framework calls the route is one already.
    if (name != nullptr && rank_as_path(name->field) > 0) style_by_default(NameStyle::url);
  }

  void style_by_default(NameStyle style) {
    if (!options_.names_given.contains("name-as") && options_.more_names.empty())
      plan_.name_as = style;
  }

  void plan_routes() {
    if (!options_.name.empty()) return;
    const Column* const tools = best([](const Column& column) {
      return column.field.declared.kind == Kind::served_route ||
             column.field.declared.kind == Kind::called_route;
    });
    const bool is_by_tools =
        tools != nullptr && (options_.name_field.empty() || tools->uses.has(Use::name) ||
                             options_.name_field == "path");
    if (plan_.name_as == NameStyle::message) plan_.name_kind = NameKind::message;
    if (!is_by_tools && plan_.name_as != NameStyle::path && plan_.name_as != NameStyle::url) return;
    plan_.name_kind = NameKind::route;
    // A load test asks only for what should be there.
    if (tools != nullptr ? tools->field.declared.kind == Kind::served_route
                         : options_.closed_loop == ClosedLoop::no)
      plan_.status_column =
          index_of(best([](const Column& column) { return column.field.role == Role::status; }));
  }

  void choose_timestamp() {
    if (plan_.start_column && options_.time_field.empty()) {
      // A clock that counts from the machine's start is a poor `ts` beside a real date.
      if (unused(Role::timestamp) == nullptr)
        return columns_[*plan_.start_column].uses.add(Use::timestamp);
    }
    Column* date =
        options_.time_field.empty() ? unused(Role::timestamp) : named(options_.time_field);
    if (date == nullptr) {
      // Its unit is as likely that of a duration, as in `time_ms`.
      if (options_.time_field.empty()) assign(Use::timestamp, unused(Role::time));
      return;
    }
    if (!date->uses.has_any({Use::wall, Use::start})) date->unit = date->field.unit;
    assign(Use::timestamp, date);
    if (date->field.role == Role::timestamp)
      plan_.clock_column = assign(Use::extra, unused(Role::time));
  }

  // --unit is that of every bare time, but a field is a time only if its name ends by saying so.
  std::optional<Unit> unit_of_other_time(const Field& field) const {
    if (const std::optional<Unit> own = field.time_unit()) return own;
    const auto ends = [&](std::string_view word) { return field.stem.ends_with(word); };
    const bool is_time =
        field.role == Role::kernel || field.role == Role::latency ||
        (field.role == Role::timing && (ends("time") || ends("latency") || ends("duration")));
    return is_time ? options_.unit : std::nullopt;
  }

  Plan& plan_;
  std::vector<Column>& columns_;
  Reading& reading_;
  const ReadOptions& options_;
};

}  // namespace

bool is_tools_value(const Field& field, const std::string& value, const ReadOptions& options) {
  return field.path == value || (!options.value.empty() && field.is_called(value));
}

Plan plan_columns(Plan plan, const Fields& fields, const Field& value, Reading& reading) {
  for (const Field& field : fields) plan.columns.push_back({field});
  Planner(plan, reading).assign_uses(value);
  return plan;
}

}  // namespace latdb

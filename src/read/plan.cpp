#include "src/read/plan.hpp"

#include <array>

#include "ext/base/limits.hpp"

namespace latdb {

std::vector<std::string> use_names(const Column& column, const Plan& plan) {
  constexpr std::array<std::string_view, 24> names{
      "wall_us",   "start",    "addend",    "per",  "name",    "ts",     "count",     "",
      "kernel_us", "",         "name",      "name", "seq_len", "labels", "sample_id", "ts",
      "unit",      "mem_read", "mem_write", "jobs", "failed",  "extra",  "extra",     "ts"};
  std::vector<std::string> used;
  UseSet uses = column.uses;
  if (plan.has_failure_rules && column.failed_if.empty()) uses.remove(Use::outcome);
  while (!uses.empty()) {
    const std::string_view name = names.at(static_cast<std::size_t>(uses.take()));
    if (!name.empty() && (used.empty() || used.back() != name)) used.emplace_back(name);
  }
  return used;
}

std::string_view type_name(Column::Type type) {
  constexpr std::array<std::string_view, 4> names{"", "number", "time", "text"};
  return names.at(static_cast<std::size_t>(type));
}

std::string stored_plan(std::span<const std::shared_ptr<const Plan>> plans) {
  if (plans.empty()) return "{}";
  const auto without_blanks = [](StringMap members) {
    std::erase_if(members, [](const auto& member) { return member.second.empty(); });
    return json_object(members);
  };
  std::map<std::string_view, const Column*> columns;
  for (const std::shared_ptr<const Plan>& plan : plans) {
    for (const Column& column : plan->columns) {
      if (columns.size() == limits::fields_per_record) break;
      const Column*& known = columns[column.field.name];
      if (known == nullptr || known->type < column.type) known = &column;
    }
  }
  const Plan& last = *plans.back();
  std::string json =
      R"({"style":)" +
      without_blanks({{"delimiter", std::string(last.numbers.delimiter == no_delimiter ? 0 : 1,
                                                last.numbers.delimiter)},
                      {"decimal_mark", std::string(decimal_mark_name(last.numbers.mark))},
                      {"likely_mark", std::string(decimal_mark_name(last.numbers.likely_mark))},
                      {"fields_by", last.columns.front().field.is_declared() ? "tool" : "name"},
                      {"date_order", std::string(date_order_name(last.dates.order))}}) +
      R"(,"fields":{)";
  for (const auto& [name, column] : columns) {
    if (json.back() != '{') json += ',';
    append_json_string(json, name);
    json +=
        ':' + without_blanks({{"uses", join(use_names(*column, last), " ")},
                              {"type", std::string(type_name(column->type))},
                              {"unit", std::string(column->unit ? unit_name(*column->unit) : "")}});
  }
  return json + "}}";
}

}  // namespace latdb

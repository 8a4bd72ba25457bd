#include "src/read/sniff/layout.hpp"

#include <algorithm>

namespace latdb {

Layout::Layout(std::shared_ptr<const Fields> record_fields, const Field& value,
               const ReadOptions& options)
    : fields(std::move(record_fields)), uses(fields->size(), Use::extra) {
  // Gives `use` to the preferred of the unused fields that are `wanted`.
  const auto assign = [this](Use use, auto wanted) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const Field& field = (*fields)[i];
      if (uses[i] == Use::extra && wanted(field) &&
          (!best || field.preference < (*fields)[*best].preference)) {
        best = i;
      }
    }
    if (best) uses[*best] = use;
    return best;
  };
  const auto assign_role = [&](Use use, Role role) {
    return assign(use, [role](const Field& field) { return field.role == role; });
  };
  const auto assign_named = [&](Use use, std::string_view typed) {
    return assign(use, [typed](const Field& field) { return field.name == typed; }) ||
           assign(use, [typed](const Field& field) { return field.is_called(typed); });
  };

  wall_column = assign(Use::wall, [&](const Field& field) { return field.path == value.path; });
  if (!wall_column) {
    wall_column = assign(Use::wall, [&](const Field& field) {
      return field.stem == value.stem && (options.value.empty() || field.unit == value.unit);
    });
  }
  if (wall_column) wall_unit = options.unit ? options.unit : (*fields)[*wall_column].unit;
  if (!wall_unit) unit_column = assign_role(Use::unit, Role::unit);

  if (!options.name_field.empty()) assign_named(Use::name, options.name_field);
  assign_role(Use::seq_len, Role::seq_len);
  for (const std::string& label : options.labels) assign_named(Use::label, label);
  if (options.name_field.empty() && options.name.empty()) assign_role(Use::name, Role::name);
  assign_role(Use::kernel, Role::kernel);
  assign_role(Use::sample_id, Role::sample_id);
  assign_role(Use::mem_read, Role::mem_read);
  assign_role(Use::mem_write, Role::mem_write);
  if (assign_role(Use::timestamp, Role::timestamp)) {
    clock_column = assign_role(Use::extra, Role::time);
  } else {
    assign_role(Use::timestamp, Role::time);
  }
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] == Use::extra && (*fields)[i].role >= Role::failed) uses[i] = Use::outcome;
  }
}

}  // namespace latdb

#include "src/read/syntax/outer_fields.hpp"

#include <algorithm>

#include "ext/base/limits.hpp"

namespace latdb {

bool OuterFields::describes_samples(const Field& field) const {
  const auto is_field = [&](const std::string& typed) {
    return !typed.empty() && options_.calls(field, typed);
  };
  return field.role == Role::seq_len || (field.role == Role::unit && !options_.unit) ||
         (field.role == Role::name && options_.name.empty() && options_.name_field.empty()) ||
         is_field(options_.name_field) || is_field(options_.per) || is_field(options_.count) ||
         is_field(options_.start) || is_field(options_.time_field) ||
         std::ranges::any_of(options_.more_names, is_field) ||
         std::ranges::any_of(options_.labels, is_field) ||
         std::ranges::any_of(options_.failed, is_field, &FieldRule::field);
}

bool OuterFields::add(const Field& field, const Cell& cell, bool is_detail) {
  const bool is_time =
      field.role == Role::latency || field.role == Role::timing || field.role == Role::time;
  const auto is_same = [&](const Member& member) {
    return member.field.path == field.path && member.text == cell.as_text();
  };
  const bool is_wanted = describes_samples(field) ? members_.size() < 200
                                                  : is_detail && !is_time && members_.size() < 100;
  if (!is_wanted || cell.is_missing() || (field.role == Role::unit && !parse_unit(cell.text)) ||
      std::any_of(members_.begin(), members_.end(), is_same)) {
    return false;
  }
  members_.push_back({field, {cell.kind, {}, cell.number}, cell.as_text()});
  return true;
}

void OuterFields::shorten_to(std::size_t count) {
  while (members_.size() > count) members_.pop_back();
}

void OuterFields::complete(std::vector<std::string_view>& paths, std::vector<Cell>& cells) {
  const auto own_count = std::ssize(paths);
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    const Field& field = member->field;
    const auto has_role = [&](std::string_view path) { return role_of(path) == field.role; };
    // The record's own name, length, unit or date stands, however it is spelled.
    const bool is_single = (field.role == Role::name && options_.name_field.empty()) ||
                           (field.role == Role::timestamp && options_.time_field.empty()) ||
                           field.role == Role::seq_len || field.role == Role::unit;
    if (std::find(paths.begin(), paths.end(), field.path) != paths.end() ||
        (is_single && std::any_of(paths.begin(), paths.begin() + own_count, has_role))) {
      continue;
    }
    paths.push_back(field.path);
    cells.push_back(member->cell);
    if (member->cell.kind != Cell::Kind::number || !member->cell.number.is_integer())
      cells.back().text = member->text;
  }
}

// Working out a role for every field of every record would be slow.
Role OuterFields::role_of(std::string_view path) {
  if (const auto known = roles_.find(path); known != roles_.end()) return known->second;
  const Role role = Field(path).role;
  if (roles_.size() < limits::fields_per_record && path.size() <= 200) roles_.emplace(path, role);
  return role;
}

}  // namespace latdb

#include "src/read/syntax/json_wrapper.hpp"

#include <algorithm>

#include "src/limits.hpp"

namespace latdb {

bool WrapperFields::describes_samples(const Field& field) const {
  const auto is_field = [&](const std::string& typed) { return field.is_called(typed); };
  return field.role == Role::seq_len || (field.role == Role::unit && !options_.unit) ||
         (field.role == Role::name && options_.name.empty() && options_.name_field.empty()) ||
         (!options_.name_field.empty() && is_field(options_.name_field)) ||
         std::any_of(options_.labels.begin(), options_.labels.end(), is_field);
}

bool WrapperFields::add(const Field& field, const Cell& cell) {
  const auto is_same = [&](const Member& member) {
    return member.field.path == field.path && member.text == cell.as_text();
  };
  if (!describes_samples(field) || cell.is_missing() || members_.size() >= 100 ||
      (field.role == Role::unit && !parse_unit(cell.text)) ||
      std::any_of(members_.begin(), members_.end(), is_same)) {
    return false;
  }
  members_.push_back({field, {cell.kind, {}, cell.number}, cell.as_text()});
  return true;
}

void WrapperFields::shorten_to(std::size_t count) {
  while (members_.size() > count) members_.pop_back();
}

void WrapperFields::complete(std::vector<std::string_view>& paths, std::vector<Cell>& cells) {
  const auto own_count = std::ssize(paths);
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    const Field& field = member->field;
    const auto has_role = [&](std::string_view path) { return role_of(path) == field.role; };
    const bool is_usual_name = field.role == Role::name && options_.name_field.empty();
    if (std::find(paths.begin(), paths.end(), field.path) != paths.end() ||
        ((is_usual_name || field.role == Role::seq_len || field.role == Role::unit) &&
         std::any_of(paths.begin(), paths.begin() + own_count, has_role))) {
      continue;
    }
    paths.push_back(field.path);
    cells.push_back(member->cell);
    if (member->cell.kind != Cell::Kind::number) cells.back().text = member->text;
  }
}

// Working out a role for every field of every record would be slow.
Role WrapperFields::role_of(std::string_view path) {
  if (const auto known = roles_.find(path); known != roles_.end()) return known->second;
  const Role role = Field(path).role;
  if (roles_.size() < limits::fields_per_record && path.size() <= 200) roles_.emplace(path, role);
  return role;
}

}  // namespace latdb

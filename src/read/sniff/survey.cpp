#include "src/read/sniff/survey.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ext/base/limits.hpp"

namespace latdb {
void Survey::add(std::shared_ptr<const Fields> fields, std::span<const Cell> cells,
                 const Origin& origin) {
  records_.push_back({std::move(fields), {cells.begin(), cells.end()}, origin});
  for (Cell& cell : records_.back().cells) {
    cell.text = texts_.emplace_back(cell.text);
    bytes_ += cell.text.size() + sizeof(Field);
  }
  for (const Field& field : *records_.back().fields) bytes_ += field.path.size();
}

bool Survey::is_full(std::size_t most_records) const {
  return records_.size() >= most_records || bytes_ >= 16 * limits::mebibyte;
}

void Survey::clear() { *this = Survey(); }

std::optional<Field> Survey::find(std::string_view typed) const {
  std::optional<Field> similar;
  const Fields* previous = nullptr;
  for (const Record& record : records_) {
    if (std::exchange(previous, record.fields.get()) == record.fields.get()) continue;
    for (const Field& field : *record.fields) {
      if (field.name == typed) return field;
      if (!similar && field.is_called(typed)) similar = field;
    }
  }
  return similar;
}

std::optional<std::string> Survey::find_finer_name(const Field& name) const {
  // To a logger, `name` is the program's, and the request has a path.
  const auto could_name = [&](const Field& field) {
    return field.role == Role::name ||
           (name.stem == "name" && (field.stem.ends_with("url") || field.stem.ends_with("path") ||
                                    field.stem.ends_with("route")));
  };
  std::map<std::pair<std::string, std::string_view>, std::string> first_values;
  for (const Record& record : records_) {
    const Fields& fields = *record.fields;
    const auto named = std::ranges::find(fields, name.path, &Field::path);
    if (named == fields.end()) continue;
    const Cell& series = record.cells[static_cast<std::size_t>(named - fields.begin())];
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].path == name.path || !could_name(fields[i])) continue;
      const std::string value = record.cells[i].as_text();
      if (first_values.try_emplace({series.as_text(), fields[i].name}, value).first->second !=
          value) {
        return fields[i].name;
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> Survey::names() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Record& record : records_) {
    for (const Field& field : *record.fields) {
      if (seen.insert(field.name).second) names.push_back(field.name);
    }
  }
  return names;
}

}  // namespace latdb

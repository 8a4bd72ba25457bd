#include "src/read/syntax/json_record.hpp"

#include "ext/base/limits.hpp"

namespace latdb {

void JsonRecord::clear() {
  paths_.clear();
  cells_.clear();
  arrays_.clear();
  texts_used_ = 0;
}

void JsonRecord::assign(simdjson::dom::object object) {
  clear();
  add_members(object, {});
}

void JsonRecord::assign(Json value, std::string_view name) {
  if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) return assign(object);
  clear();
  append(name, cell_of(value));
}

void JsonRecord::add_members(simdjson::dom::object object, std::string_view parent) {
  for (const auto [key, value] : object) {
    if (paths_.size() > limits::fields_per_record) return;
    std::string_view path = key;
    if (!parent.empty()) path = spare_text().assign(parent).append(1, path_separator).append(key);
    simdjson::dom::object inner;
    // Each member repeats its parent's path, so an object under a very long one is kept whole.
    constexpr std::size_t longest_parent = 256;
    if (value.is_object() && value.get(inner) == simdjson::SUCCESS && inner.size() > 0 &&
        !path.empty() && path.size() <= longest_parent) {
      add_members(inner, path);
    } else {
      if (value.is_array()) arrays_.emplace_back(paths_.size(), value.get_array().value_unsafe());
      paths_.push_back(path);
      cells_.push_back(cell_of(value));
    }
  }
}

Cell JsonRecord::cell_of(Json value) {
  using Type = simdjson::dom::element_type;
  switch (value.type()) {
    case Type::INT64:
      return {Cell::Kind::number, {}, Number::integer(value.get_int64().value_unsafe())};
    case Type::DOUBLE:
      return {Cell::Kind::number, {}, Number::real(value.get_double().value_unsafe())};
    case Type::STRING:
      return {Cell::Kind::string, value.get_string().value_unsafe(), {}};
    default:
      return {Cell::Kind::json, spare_text() = simdjson::minify(value), {}};
  }
}

std::string& JsonRecord::spare_text() {
  if (texts_used_ == texts_.size()) texts_.emplace_back();
  return texts_[texts_used_++];
}

}  // namespace latdb

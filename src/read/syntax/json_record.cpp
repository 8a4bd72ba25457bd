#include "src/read/syntax/json_record.hpp"

#include "ext/base/limits.hpp"
#include "ext/columns/json_leaves.hpp"
#include "src/read/input/json_cursor.hpp"

namespace latdb {

std::string_view JsonTexts::next_element() {
  rest_.remove_prefix(rest_.find_first_not_of(" \t\r\n,:"));
  const std::string_view text = rest_.substr(0, json_value_length(rest_));
  rest_.remove_prefix(text.size());
  return text;
}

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

void JsonRecord::keep_spellings(std::string_view source) {
  const auto is_real = [](const Cell& cell) {
    return cell.kind == Cell::Kind::number && !cell.number.is_integer();
  };
  const auto is_nested = [](const Cell& cell) {
    return cell.kind == Cell::Kind::json && starts_with_one_of(cell.text, "[{");
  };
  if (std::ranges::none_of(cells_, is_real) && std::ranges::none_of(cells_, is_nested)) return;
  cut_out_leaves(source, leaves_, layout_);
  std::size_t next = 0;
  for (Cell& cell : cells_) {
    if (!is_nested(cell)) {
      if (is_real(cell)) cell.text = spare_text() = leaves_.at(next);
      ++next;
      continue;
    }
    std::string& respelled = spare_text().erase();
    const char* copied = cell.text.data();
    cut_out_leaves(cell.text, inner_leaves_, layout_);
    for (const std::string_view leaf : inner_leaves_) {
      respelled.append(std::exchange(copied, leaf.data() + leaf.size()), leaf.data());
      respelled += leaf.starts_with('"') ? leaf : leaves_.at(next);
      ++next;
    }
    cell.text = respelled.append(copied, cell.text.data() + cell.text.size());
  }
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

Cell JsonRecord::cell_of(Json value, std::string_view text) {
  using Type = simdjson::dom::element_type;
  switch (value.type()) {
    case Type::INT64:
      return {Cell::Kind::number, {}, Number::integer(value.get_int64().value_unsafe())};
    case Type::DOUBLE:
      return {Cell::Kind::number, text, Number::real(value.get_double().value_unsafe())};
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

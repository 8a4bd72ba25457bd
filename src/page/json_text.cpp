#include "src/page/json_text.hpp"

#include <cmath>

#include "ext/base/text.hpp"
#include "ext/secrets/masking.hpp"

namespace latdb {

JsonText::JsonText(const Value& value) {
  if (value.is_null() || std::isinf(value.real())) return;
  text_.clear();
  value.is_number() ? void(text_ = value.to_string())
                    : append_json_string(text_, masked_sentence(value.text()));
}

JsonText::JsonText(Number number)
    : JsonText(number.is_integer() ? Value(number.as_integer()) : Value(number.as_real())) {}

JsonText::JsonText(const JsonItems& items) : text_("[") {
  for (const JsonText& item : items) {
    if (text_.size() > 1) text_ += ',';
    text_ += item.text_;
  }
  text_ += ']';
}

JsonText JsonText::object(const std::vector<std::pair<std::string_view, JsonText>>& members) {
  JsonText result;
  std::string& text = result.text_ = "{";
  for (const auto& [name, value] : members) {
    if (value.text_ == "null") continue;
    if (text.size() > 1) text += ',';
    append_json_string(text, name);
    (text += ':') += value.text_;
  }
  text += '}';
  return result;
}

JsonItems JsonText::cells(const Row& row, std::span<const std::string_view> columns) {
  JsonItems items;
  items.reserve(columns.size());
  for (const std::string_view column : columns) items.emplace_back(row[column]);
  return items;
}

}  // namespace latdb

#include "src/read/syntax/json_values.hpp"

#include <cmath>

namespace latdb {
namespace {

struct EmptyValues {
  EmptyValues() {
    const simdjson::dom::array all = parser.parse(std::string("[null,[],{}]")).get_array().value();
    null = all.at(0).value();
    array = all.at(1).get_array().value();
    object = all.at(2).get_object().value();
  }
  simdjson::dom::parser parser;
  Json null;
  simdjson::dom::array array;
  simdjson::dom::object object;
};

const EmptyValues& empty_values() {
  static const EmptyValues values;
  return values;
}

}  // namespace

Json take_json(JsonCursor& cursor, JsonParser& parser) {
  const std::string_view text = cursor.take_value();
  return parser.parse(text, cursor.line());
}

Json member(Json object, std::string_view key) {
  Json value;
  return object[key].get(value) == simdjson::SUCCESS ? value : empty_values().null;
}

std::string_view string_of(Json value) {
  return value.is_string() ? value.get_string().value_unsafe() : "";
}

bool is_true(Json value) {
  return value.is_bool() ? value.get_bool().value_unsafe() : string_of(value) == "true";
}

simdjson::dom::array elements_of(Json value) {
  return value.is_array() ? value.get_array().value_unsafe() : empty_values().array;
}

std::vector<Json> list_of(Json value) {
  std::vector<Json> elements;
  for (const Json element : elements_of(value)) elements.push_back(element);
  return elements;
}

std::optional<std::int64_t> integer_of(Json value) {
  // A double as large as a date in nanoseconds has lost digits.
  if (value.is_double() && std::abs(value.get_double().value_unsafe()) < 0x1p53) {
    const Number number = Number::narrowest(value.get_double().value_unsafe());
    if (number.is_integer()) return number.as_integer();
  }
  return value.is_int64() ? value.get_int64().value_unsafe() : parse_integer(string_of(value));
}

simdjson::dom::object members_of(Json value) {
  return value.is_object() ? value.get_object().value_unsafe() : empty_values().object;
}

Cell json_cell(Json value) {
  if (value.is_null()) return {Cell::Kind::json, "null", {}};
  thread_local JsonRecord holder;
  holder.assign(empty_values().object);
  return holder.cell_of(value);
}

void keep_context(Reading& reading, const std::string& key, Json value) {
  constexpr std::size_t most_entries = 200;
  constexpr std::size_t longest_entry = 1000;
  if (reading.receipt.context.size() >= most_entries || key.size() > longest_entry) return;
  for (const auto [inner_key, inner] : members_of(value)) {
    keep_context(reading, key + (key.empty() ? "" : ".") + std::string(inner_key), inner);
  }
  if (value.is_object() || value.is_array() || value.is_null()) return;
  std::string text = json_cell(value).as_text();
  if (!text.empty() && text.size() <= longest_entry) reading.receipt.context[key] = std::move(text);
}

}  // namespace latdb

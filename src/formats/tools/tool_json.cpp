#include "src/formats/tools/tool_json.hpp"

#include <algorithm>

#include "src/input/line_reader.hpp"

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

// Removes the value that `rest` starts with and the punctuation after it, and returns the value.
std::string_view take_outlined(std::string_view& rest) {
  const std::string_view value = rest.substr(0, json_value_length(rest));
  rest = trim(rest.substr(value.size()));
  if (rest.starts_with(':') || rest.starts_with(',')) rest = trim(rest.substr(1));
  return value;
}

}  // namespace

JsonOutline JsonOutline::operator[](std::string_view key) const {
  std::string_view rest = text_.starts_with('{') ? trim(text_.substr(1)) : "";
  while (rest.starts_with('"')) {
    const std::string_view quoted = take_outlined(rest);
    if (quoted.size() == key.size() + 2 && quoted.substr(1).starts_with(key)) {
      return JsonOutline(rest);
    }
    take_outlined(rest);
  }
  return JsonOutline({});
}

JsonOutline JsonOutline::first_element() const {
  return JsonOutline(text_.starts_with('[') ? text_.substr(1) : "");
}

bool JsonOutline::has(std::initializer_list<std::string_view> keys) const {
  return std::all_of(keys.begin(), keys.end(),
                     [this](std::string_view key) { return static_cast<bool>((*this)[key]); });
}

bool opens_with_line(const Input& input, bool (*is_wanted)(JsonOutline)) {
  const std::vector<std::string_view> lines = opening_lines(input, 40);
  return std::any_of(lines.begin(), lines.end(),
                     [&](std::string_view line) { return is_wanted(JsonOutline(line)); });
}

Json member(Json object, std::string_view key) {
  Json value;
  return object[key].get(value) == simdjson::SUCCESS ? value : empty_values().null;
}

std::string_view string_of(Json value) {
  return value.is_string() ? value.get_string().value_unsafe() : std::string_view();
}

bool is_true(Json value) {
  return value.is_bool() ? value.get_bool().value_unsafe() : string_of(value) == "true";
}

simdjson::dom::array elements_of(Json value) {
  return value.is_array() ? value.get_array().value_unsafe() : empty_values().array;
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

void rename_context(Reading& reading, std::string_view from, std::string to) {
  StringMap& context = reading.receipt.context;
  if (const auto found = context.find(from); found != context.end()) {
    auto entry = context.extract(found);
    entry.key() = std::move(to);
    context.insert(std::move(entry));
  }
}

void read_results(Reading& reading, std::string_view key, const JsonUser& use) {
  JsonCursor cursor(reading.input);
  JsonParser parser(reading.input);
  const auto take = [&] {
    const std::string_view text = cursor.take_value();
    return parser.parse(text, cursor.line());
  };
  const auto read_array = [&] {
    for (cursor.enter('['); cursor.next_element();) {
      const Json result = take();
      if (result.is_object()) {
        use(result, cursor.line());
      } else {
        reading.reject(cursor.line(), "a result is not a JSON object");
      }
    }
  };
  while (cursor.peek() != '\0') {
    if (cursor.peek() == '[') {
      read_array();
      continue;
    }
    for (cursor.enter('{'); const std::optional<std::string> found = cursor.next_key();) {
      if (*found == key) {
        read_array();
      } else if (cursor.peek() == '[') {
        cursor.skip_value();
      } else {
        keep_context(reading, *found == "context" ? "" : *found, take());
      }
    }
  }
}

void read_object_lines(Reading& reading, const JsonUser& use) {
  LineReader lines(reading.input);
  JsonParser parser(reading.input);
  while (const std::optional<std::string_view> text = lines.next()) {
    const std::string_view line = trim(*text);
    const Position position = lines.position();
    if (line.empty()) continue;
    if (!line.starts_with('{')) {
      reading.skip(position.line);
    } else if (const std::optional<Json> json = parser.try_parse(line)) {
      use(*json, position.line);
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else {
      reading.reject(position.line, parser.cause());
    }
  }
}

}  // namespace latdb

#include "src/read/tools/tool_json.hpp"

#include <algorithm>
#include <cmath>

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

// Log lines start with "[INFO]" or "[12:00" too.
bool starts_document(std::string_view text) {
  if (!text.starts_with('[')) return text.starts_with('{');
  const std::string_view inside = trim(text.substr(1));
  return inside.empty() || inside.starts_with('{') || inside.starts_with(']');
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

JsonOutline opening_document(const Input& input) {
  constexpr int most_chatter = 200;
  std::string_view rest = trim(input.window());
  for (int line = 0; line < most_chatter && !rest.empty(); ++line) {
    if (starts_document(rest)) return JsonOutline(rest);
    rest = trim(rest.substr(std::min(rest.find('\n'), rest.size())));
  }
  return JsonOutline({});
}

JsonOutline opening_document_with(const Input& input, std::string_view mark) {
  return input.opens_with_mark(mark) ? opening_document(input) : JsonOutline({});
}

bool opens_with_object(const Input& input, bool (*is_wanted)(JsonOutline)) {
  const JsonOutline document = opening_document(input);
  const std::vector<std::string_view> lines = opening_lines(input, 40);
  return is_wanted(document) || is_wanted(document.first_element()) ||
         std::any_of(lines.begin(), lines.end(),
                     [&](std::string_view line) { return is_wanted(JsonOutline(line)); });
}

bool next_document(Reading& reading, JsonCursor& cursor) {
  constexpr std::size_t enough_to_tell = 256;
  while (cursor.peek() != '\0') {
    if (reading.input.window().size() < enough_to_tell) reading.input.extend();
    if (starts_document(reading.input.window().substr(0, enough_to_tell))) return true;
    reading.skip(cursor.skip_line());
  }
  if (!reading.input.window().empty()) {
    reading.input.fail(cursor.skip_line(), "invalid JSON: a NUL byte");
  }
  return false;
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

void rename_context(Reading& reading, std::string_view from, std::string to) {
  StringMap& context = reading.receipt.context;
  if (const auto found = context.find(from); found != context.end()) {
    auto entry = context.extract(found);
    entry.key() = std::move(to);
    context.insert(std::move(entry));
  }
}

Json take_json(JsonCursor& cursor, JsonParser& parser) {
  const std::string_view text = cursor.take_value();
  return parser.parse(text, cursor.line());
}

namespace {

void use_object(Reading& reading, JsonCursor& cursor, JsonParser& parser, const JsonUser& use) {
  const std::optional<Json> json = parser.try_parse(cursor.take_value());
  if (json && json->is_object()) return use(*json, cursor.line());
  reading.reject(cursor.line(), json ? "a result is not a JSON object" : parser.cause());
}

void use_array(Reading& reading, JsonCursor& cursor, JsonParser& parser, const JsonUser& use) {
  for (cursor.enter('['); cursor.next_element();) use_object(reading, cursor, parser, use);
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
    } else if (const std::optional<Json> json =
                   parser.try_parse(line.substr(0, line.size() - (line.ends_with("},") ? 1 : 0)))) {
      use(*json, position.line);
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else {
      reading.reject(position.line, parser.cause());
    }
  }
}

}  // namespace

void read_results(Reading& reading, std::string_view key, const JsonUser& use) {
  JsonCursor cursor(reading.input);
  JsonParser parser(reading.input);
  while (next_document(reading, cursor)) {
    if (cursor.peek() == '[') {
      use_array(reading, cursor, parser, use);
      continue;
    }
    for (cursor.enter('{'); const std::optional<std::string> found = cursor.next_key();) {
      if (*found == key) {
        use_array(reading, cursor, parser, use);
      } else if (cursor.peek() == '[') {
        cursor.skip_value();
      } else {
        keep_context(reading, *found == "context" ? "" : *found, take_json(cursor, parser));
      }
    }
  }
}

void read_objects(Reading& reading, const JsonUser& use) {
  const JsonOutline first = opening_document(reading.input);
  if (!first.starts_with("[") && !first.starts_with("{\n")) return read_object_lines(reading, use);
  JsonCursor cursor(reading.input);
  JsonParser parser(reading.input);
  while (next_document(reading, cursor)) {
    (cursor.peek() == '[' ? use_array : use_object)(reading, cursor, parser, use);
  }
}

}  // namespace latdb

#include "src/read/syntax/json_outline.hpp"

#include <algorithm>

#include "src/read/input/line_reader.hpp"

namespace latdb {
namespace {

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

}  // namespace latdb

#include "src/read/input/json_cursor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"

namespace latdb {

std::size_t json_value_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      if (depth == 0 && at < text.size()) return at + 1;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (depth == 0) return at;
      if (--depth == 0) return at + 1;
    } else if (depth == 0 && (c == ',' || is_space(c))) {
      return at;
    }
  }
  return std::string_view::npos;
}

char JsonCursor::peek() {
  do {
    for (const char c : input_.window()) {
      if (!is_space(c) && c != '\0') return c;
      line_ += c == '\n' ? 1 : 0;
      input_.consume(1);
    }
  } while (input_.extend());
  return '\0';
}

void JsonCursor::fail_expecting(std::string_view wanted) {
  const std::string_view rest = input_.window();
  if (rest.empty()) input_.fail(line_, "the JSON is cut short");
  input_.fail(line_, fmt::format("invalid JSON: expected {} at {}", wanted,
                                 in_quotes(rest.substr(0, rest.find('\n')))));
}

void JsonCursor::enter(char bracket) {
  if (peek() != bracket) fail_expecting(bracket == '[' ? "an array" : "an object");
  input_.consume(1);
  just_entered_ = true;
}

bool JsonCursor::next_item(char closing_bracket) {
  const bool first = std::exchange(just_entered_, false);
  if (!first && peek() != closing_bracket) {
    if (peek() != ',') fail_expecting(fmt::format("',' or '{}'", closing_bracket));
    input_.consume(1);
  }
  if (peek() == closing_bracket) {
    input_.consume(1);
    return false;
  }
  value_line_ = line_;
  return true;
}

bool JsonCursor::next_element() { return next_item(']'); }

std::optional<std::string> JsonCursor::next_key() {
  if (!next_item('}')) return std::nullopt;
  if (peek() != '"') fail_expecting("a key in double quotes");
  const std::string_view text = take_value();
  std::string key(text.substr(1, text.size() - 2));
  if (peek() != ':') fail_expecting("':'");
  input_.consume(1);
  return key;
}

std::string_view JsonCursor::take_value() {
  peek();
  value_line_ = line_;
  std::size_t length = json_value_length(input_.window());
  while (length == std::string_view::npos) {
    if (!input_.extend_record(line_)) input_.fail(line_, "the JSON is cut short");
    length = json_value_length(input_.window());
  }
  input_.check_record_size(length, line_);
  if (length == 0) fail_expecting("a value");
  const std::string_view value = input_.window().substr(0, length);
  line_ += std::count(value.begin(), value.end(), '\n');
  input_.consume(length);
  return value;
}

std::optional<std::string_view> JsonCursor::peek_value() {
  peek();
  for (;;) {
    const std::string_view ahead = input_.window().substr(0, limits::record_bytes);
    if (const std::size_t length = json_value_length(ahead); length != std::string_view::npos)
      return ahead.substr(0, length);
    if (ahead.size() == limits::record_bytes || !input_.extend()) return std::nullopt;
  }
}

std::int64_t JsonCursor::skip_line() {
  peek();
  while (input_.window().find('\n') == std::string_view::npos && input_.extend_record(line_)) {
  }
  input_.consume(std::min(input_.window().find('\n'), input_.window().size()));
  return line_;
}

void JsonCursor::skip_value() { skip_nested(0); }

void JsonCursor::skip_nested(std::size_t depth) {
  const char first = peek();
  if (depth >= limits::json_depth && (first == '[' || first == '{')) {
    input_.fail(line_, fmt::format("JSON nested deeper than the limit of {}", limits::json_depth));
  }
  if (first == '[') {
    for (enter(first); next_element();) skip_nested(depth + 1);
  } else if (first == '{') {
    for (enter(first); next_key();) skip_nested(depth + 1);
  } else {
    take_value();
  }
}

}  // namespace latdb

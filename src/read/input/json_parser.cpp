#include "src/read/input/json_parser.hpp"

#include <fmt/format.h>

#include <new>

#include "ext/base/limits.hpp"
#include "ext/values/quantity.hpp"

namespace latdb {
namespace {

static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

// Whether `text` starts with a \u escape whose second digit is among `second_digits`, after a D.
bool starts_with_surrogate(std::string_view text, std::string_view second_digits) {
  return text.size() >= 6 && (text.starts_with("\\ud") || text.starts_with("\\uD")) &&
         second_digits.find(text[3]) != std::string_view::npos;
}

// Moves the string that `rest` starts with to `out`.
void move_string(std::string_view& rest, std::string& out) {
  constexpr std::string_view high = "89abAB";
  constexpr std::string_view low = "cdefCDEF";
  std::size_t length = 1;
  for (bool closed = false; !rest.empty();) {
    out += rest.substr(0, length);
    rest.remove_prefix(std::min(length, rest.size()));
    if (closed) return;
    while (starts_with_surrogate(rest, low) ||
           (starts_with_surrogate(rest, high) && !starts_with_surrogate(rest.substr(6), low))) {
      out += "\\ufffd";
      rest.remove_prefix(6);
    }
    if (rest.starts_with("\\x")) out += '\\';
    closed = rest.starts_with('"');
    length = starts_with_surrogate(rest, high) ? 12 : rest.starts_with('\\') ? 2 : 1;
  }
}

bool needs_quotes(std::string_view token, bool has_clocks) {
  if (token.starts_with('-')) token.remove_prefix(1);
  if (token.empty()) return false;
  if (is_digits(token)) return !parse_integer(token);
  if (is_digit(token.front())) {
    return token.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
           (!parse_number(token) ||
            (has_clocks && token.size() > 16 && is_digits(token.substr(0, 5))));
  }
  return is_one_of(lowered(token), {"nan", "inf", "infinity"});
}

}  // namespace

std::string with_standard_values(std::string_view rest, bool has_clocks) {
  std::string out;
  while (!rest.empty()) {
    if (rest.front() == '"') {
      move_string(rest, out);
      continue;
    }
    const std::size_t length = std::max<std::size_t>(rest.find_first_of("\"{}[],: \t\n"), 1);
    const std::string_view token = rest.substr(0, length);
    if (needs_quotes(token, has_clocks)) {
      append_json_string(out, token);
    } else {
      out += token;
    }
    rest.remove_prefix(token.size());
  }
  return out;
}

JsonParser::JsonParser(const Input& input, bool has_clocks)
    : input_(input), has_clocks_(has_clocks) {
  // The parser counts the document itself as a level.
  if (parser_.allocate(Input::padding, limits::json_depth + 1) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
}

std::optional<Json> JsonParser::try_parse(std::string_view text) {
  Json root;
  text_ = text;
  if (!has_clocks_)
    error_ = parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false).get(root);
  if (has_clocks_ || (error_ != simdjson::SUCCESS && error_ != simdjson::DEPTH_ERROR)) {
    text_ = standard_text_ = with_standard_values(text, has_clocks_);
    error_ = parser_.parse(text_.data(), text_.size()).get(root);
  }
  return error_ == simdjson::SUCCESS ? std::optional(root) : std::nullopt;
}

std::string JsonParser::cause() const {
  if (error_ == simdjson::DEPTH_ERROR) {
    return fmt::format("JSON nested deeper than the limit of {}", limits::json_depth);
  }
  return fmt::format("invalid JSON: {}", simdjson::error_message(error_));
}

Json JsonParser::parse(std::string_view text, std::int64_t line) {
  const std::optional<Json> root = try_parse(text);
  if (!root) input_.fail(line, cause());
  return *root;
}

}  // namespace latdb

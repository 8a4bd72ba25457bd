#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>

#include "src/read/input/input.hpp"

namespace latdb {

using Json = simdjson::dom::element;

// `rest` with the changes that JsonParser makes.
std::string with_standard_values(std::string_view rest, bool has_clocks = false);

// Parses JSON as tools really write it. Bare NaN and Infinity, and numbers too large for 64 bits,
// become strings; half a surrogate pair becomes U+FFFD; and \xHH stays as it is written.
class JsonParser {
 public:
  // With `has_clocks`, decimals that a double would round, as 1772532000.123456789, become strings.
  explicit JsonParser(const Input& input, bool has_clocks = false);

  // `text` must lie in the input's window. The result lasts until the next call.
  std::optional<Json> try_parse(std::string_view text);
  // What it last parsed, in standard JSON.
  std::string_view text() const { return text_; }
  // Why try_parse() gave nothing.
  std::string cause() const;
  bool was_too_deep() const { return error_ == simdjson::DEPTH_ERROR; }
  // As try_parse(), but throws. `line` is where `text` starts.
  Json parse(std::string_view text, std::int64_t line);

 private:
  const Input& input_;
  bool has_clocks_;
  std::string_view text_;
  std::string standard_text_;
  simdjson::dom::parser parser_;
  simdjson::error_code error_ = simdjson::SUCCESS;
};

}  // namespace latdb

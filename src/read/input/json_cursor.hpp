#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/read/input/input.hpp"

namespace latdb {

// The length of the JSON value that `text` starts with, or npos if `text` ends first.
std::size_t json_value_length(std::string_view text);

// Walks the outer levels of a JSON document of any size, and hands out the text of the values
// inside for JsonParser. It checks only the punctuation that it steps over.
//
//   cursor.enter('[');
//   while (cursor.next_element()) use(parser.parse(cursor.take_value(), cursor.line()));
class JsonCursor {
 public:
  explicit JsonCursor(Input& input) : input_(input) {}

  // The next character that is not white space, or '\0' at the end of the file.
  char peek();
  // Steps inside the array or object that opens with `bracket`.
  void enter(char bracket);
  // Moves to the array's next element, or steps out of it and returns false.
  bool next_element();
  // Moves to the value of the object's next member and returns its key, with escapes left as they
  // are, or steps out of the object.
  std::optional<std::string> next_key();
  // The text of the value here, valid until the cursor is used again.
  std::string_view take_value();
  // The same without moving on, or nothing if the value is cut short or longer than a record may
  // be.
  std::optional<std::string_view> peek_value();
  // Steps over the value here, however large.
  void skip_value();
  // Steps over the rest of the next line that is not blank, and returns its number.
  std::int64_t skip_line();

  // Where the last value taken, or the element or member moved to, starts.
  std::int64_t line() const { return value_line_; }

 private:
  bool next_item(char closing_bracket);
  void skip_nested(std::size_t depth);
  [[noreturn]] void fail_expecting(std::string_view wanted);

  Input& input_;
  std::int64_t line_ = 1;
  std::int64_t value_line_ = 1;
  bool just_entered_ = false;
};

}  // namespace latdb

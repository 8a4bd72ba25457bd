#pragma once

#include <initializer_list>
#include <string_view>

#include "src/read/input/json_cursor.hpp"
#include "src/read/reading.hpp"

// Finding a file's JSON documents, and what they look like, without parsing them.
namespace latdb {

// For detection: a JSON value in a file's opening, which may break off anywhere. A step to
// something that is not there gives an outline that is false.
class JsonOutline {
 public:
  explicit JsonOutline(std::string_view text) : text_(trim(text)) {}

  explicit operator bool() const { return !text_.empty(); }
  JsonOutline operator[](std::string_view key) const;
  JsonOutline first_element() const;
  bool has(std::initializer_list<std::string_view> keys) const;
  bool starts_with(std::string_view text) const { return text_.starts_with(text); }
  // From the value's start to the end of the opening.
  std::string_view text() const { return text_; }

 private:
  std::string_view text_;
};

// The file's first array or object, which may follow lines of chatter.
JsonOutline opening_document(const Input& input);
// The same, but false unless `mark` is near the file's start. That is quicker to rule out.
JsonOutline opening_document_with(const Input& input, std::string_view mark);
// Whether one of the first objects that read_objects() would pass on `is_wanted`.
bool opens_with_object(const Input& input, bool (*is_wanted)(JsonOutline));
// Moves past lines of chatter to the next array or object. Returns false at the end of the file.
bool next_document(Reading& reading, JsonCursor& cursor);

}  // namespace latdb

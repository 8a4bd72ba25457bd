#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include "src/input/json_cursor.hpp"
#include "src/read/reading.hpp"
#include "src/read/syntax/json_record.hpp"

// What the readers of tools' JSON share.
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
// The value at the cursor. Throws if it is not valid.
Json take_json(JsonCursor& cursor, JsonParser& parser);

// These give null, or nothing, where a value is absent or of another type.
Json member(Json object, std::string_view key);
std::string_view string_of(Json value);
bool is_true(Json value);
simdjson::dom::array elements_of(Json value);
std::vector<Json> list_of(Json value);
simdjson::dom::object members_of(Json value);
// Also of one in quotes, as 64-bit numbers often are.
std::optional<std::int64_t> integer_of(Json value);

// A value as a cell. The text of an array or object lasts until the thread's next call.
Cell json_cell(Json value);

// Copies the scalars in `value` to the source's context, under `key` and the keys below it.
void keep_context(Reading& reading, const std::string& key, Json value);
// Gives an entry of the context the name that other tools' readers use for it.
void rename_context(Reading& reading, std::string_view from, std::string to);

using JsonUser = std::function<void(Json, std::int64_t line)>;

// Passes on each object of the array under `key`, or of the document itself if that is an array.
// The document's other members become context. Several documents may follow one another.
void read_results(Reading& reading, std::string_view key, const JsonUser& use);
// Passes on the object of each line, or those that jq has indented or gathered into an array.
void read_objects(Reading& reading, const JsonUser& use);

}  // namespace latdb

#pragma once

#include <string_view>

#include "src/read/input/json_cursor.hpp"
#include "src/read/reading.hpp"
#include "src/read/syntax/json_record.hpp"

// Taking what is wanted out of parsed JSON.
namespace latdb {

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

}  // namespace latdb

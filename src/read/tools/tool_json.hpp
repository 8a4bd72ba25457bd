#pragma once

#include <functional>

#include "src/read/syntax/json_outline.hpp"
#include "src/read/syntax/json_values.hpp"

// What the readers of tools' JSON share.
namespace latdb {

// Gives an entry of the context the name that other tools' readers use for it.
void rename_context(Reading& reading, std::string_view from, std::string to);

using JsonUser = std::function<void(Json, std::int64_t line)>;

// Passes on each object of the array under `key`, or of the document itself if that is an array.
// The document's other members become context. Several documents may follow one another.
void read_results(Reading& reading, std::string_view key, const JsonUser& use);
// Passes on the object of each line, or those that jq has indented or gathered into an array.
void read_objects(Reading& reading, const JsonUser& use);

}  // namespace latdb

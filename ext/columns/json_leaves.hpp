#pragma once

// The leaves of stored JSON: its strings, numbers and words, wherever they lie. Unlike a parser,
// this keeps every byte, so that the text can be put together again.

#include <string>
#include <string_view>
#include <vector>

#include "ext/base/text.hpp"

namespace latdb {

// Replaces `leaves` with views of `json`, and `layout` with the text in which each leaf is a 0.
// Returns false if a string does not end, or runs into what follows.
bool cut_out_leaves(std::string_view json, std::vector<std::string_view>& leaves,
                    std::string& layout);

// The text before each of a layout's leaves, and that after the last.
std::vector<std::string> text_between_leaves(std::string_view layout);
// A quicker cut_out_leaves() for a known layout. Returns false if `json` has another.
bool match_layout(std::string_view json, std::span<const std::string> between,
                  std::vector<std::string_view>& leaves);

// The leaves' names, as users type them: "host", "db.time", "gpus[0]". One that would repeat gets
// "#2". Nothing if the text is not a JSON object.
std::optional<std::vector<std::string>> leaf_names(std::string_view json);

// A string without its quotes and escapes, and any other leaf as it is.
std::string leaf_text(std::string_view leaf);

// The text of each leaf by its name. Empty if `json` is not an object.
StringMap flat_members(std::string_view json);

}  // namespace latdb

#pragma once

#include <string_view>

namespace latdb {

// For an empty file: why a tool leaves one of this name empty, to end a message with, or nothing.
std::string_view why_tool_leaves_empty(std::string_view path);

}  // namespace latdb

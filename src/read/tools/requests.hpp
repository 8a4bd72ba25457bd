#pragma once

#include <string>
#include <string_view>

#include "src/read/tools/tool_record.hpp"

// What the readers of load tools share.
namespace latdb {

// Names the series after `url`, or after what the user called the request. --name-field path
// leaves out the host. `buffer` is for reuse.
void name_request(ToolRecord& record, std::string_view field, std::string_view url,
                  std::string& buffer);

// For a request that got no response. Its time counts only if it timed out, since a refused or
// broken connection would read as a fast request.
Outcome outcome_without_response(std::string_view error);

}  // namespace latdb

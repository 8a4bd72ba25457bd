#pragma once

#include "src/read/tools/tool_record.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {

// Adds one of JMeter's results, whose fields are named as in its CSV. `route` is for reuse.
void map_jmeter_row(ToolRecord& record, const ToolRow& row, std::string& route);

}  // namespace latdb

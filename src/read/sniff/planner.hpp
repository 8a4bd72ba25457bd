#pragma once

#include <string>

#include "src/read/reading.hpp"

namespace latdb {

// Whether `field`, which a tool has declared, is the latency that the tool or --value calls
// `value`.
bool is_tools_value(const Field& field, const std::string& value, const ReadOptions& options);

// Completes `plan` for records of these `fields`, whose latency is in `value`. Each field gets the
// use that an option gives it, or else its tool, or else its name. Throws if an option cannot hold.
Plan plan_columns(Plan plan, const Fields& fields, const Field& value, Reading& reading);

}  // namespace latdb

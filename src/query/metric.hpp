#pragma once

#include <string>

#include "src/store/file/database.hpp"

namespace latdb {

// A value to report on instead of wall_us, as SQL over the `samples` view. Each cell is read as
// --value would have read it, by its source's plan, and times become microseconds.
struct Metric {
  std::string expression;
  bool is_time = true;
};
Metric resolve_metric(Database& database, const std::string& run, const std::string& name);

}  // namespace latdb

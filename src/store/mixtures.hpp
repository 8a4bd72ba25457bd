// Warnings about sources that should probably not be pooled or compared.
#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

// Where the two runs read one series from different fields. Formats have their own names for the
// same thing, so only the fields of one format are compared.
std::vector<std::string> unlike_field_warnings(Database& database, const std::string& base,
                                               const std::string& head);
// The run's statuses that no rule covers, with their counts, less any that the run `except` has.
std::string unknown_statuses(Database& database, const std::string& run,
                             const std::string& except = {});
// Empty unless `head` has statuses that no rule covers and `base` lacks.
std::string unknown_status_warning(Database& database, const std::string& base,
                                   const std::string& head);
// As unlike_field_warnings()
// among the sources of `run`, and where several of them derive from one file.
std::vector<std::string> mixture_warnings(Database& database, const std::string& run);

}  // namespace latdb

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

// A field that the user named, as SQL over the `samples` view.
struct FieldSql {
  std::string expression;
  // The expression works on `distributions` too, so no samples need reading.
  bool is_per_source = false;
  std::string stored_name{};  // Of a label or an extra field, which the user may spell otherwise.
};

// Finds `name` among the columns, labels and extra fields of the runs. Throws with the names that
// exist, blaming `option`.
FieldSql resolve_field(Database& database, const std::vector<std::string>& runs,
                       std::string_view option, const std::string& name);

// Whether resolve_field() can do without samples for `name`, whatever the data.
bool is_series_column(std::string_view name);

// `names` without repeats.
std::vector<std::string> distinct_fields(const std::vector<std::string>& names);
// The columns that show `fields`. One whose name is among the `taken` gets the prefix "by_".
ColumnNames field_columns(const std::vector<std::string>& fields, const ColumnNames& taken);

// A value to report on instead of wall_us. Times are converted to microseconds.
struct Metric {
  std::string expression;
  bool is_time = true;
};
Metric resolve_metric(Database& database, const std::string& run, const std::string& name);

}  // namespace latdb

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
  // Of an extra field, whose `expression` makes one number of 3.1 and 3.10: what to print, and what
  // to group by as well.
  std::string shown{};
  std::string spelling{};

  const std::string& to_show() const { return shown.empty() ? expression : shown; }
  // One or more terms for GROUP BY.
  std::string grouping() const {
    return spelling.empty() ? expression : expression + ", " + spelling;
  }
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

struct JsonField {
  std::string name;  // With dots.
  std::string path;  // As json_extract() takes it.
};

// The fields in the JSON `column` of the run's first rows, or with `in_all_rows` of all that meet
// `condition`.
std::vector<JsonField> json_fields(Database& database, const std::string& run,
                                   std::string_view column, bool in_all_rows,
                                   std::string_view condition = "1");

}  // namespace latdb

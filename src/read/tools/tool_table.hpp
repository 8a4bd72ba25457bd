#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "src/read/syntax/table_rows.hpp"

namespace latdb {

// The columns of a tool's CSV, in its own spelling. A file may have them in any order and case, and
// with any punctuation.
struct ToolColumns {
  std::vector<std::string_view> required;  // The first holds the latency.
  std::vector<std::string_view> optional;
  std::string_view name{};  // The one that names the series, if any.
};

// Looks among the file's first lines for a header with all the required columns.
std::optional<TableHeader> find_tool_header(const Input& input, const ToolColumns& columns);
// For a file without a header: looks there for a row that `is_record`, and names its cells by
// `names`, as far as those go.
std::optional<TableHeader> find_headerless_rows(const Input& input,
                                                bool (*is_record)(RowUser::Cells),
                                                std::span<const std::string_view> names = {});

struct ToolRow {
  // Empty if there is no such column.
  std::string_view operator[](std::string_view name) const;

  const std::vector<std::string>& names;
  RowUser::Cells cells;
  std::int64_t line;
};

void read_tool_table(Reading& reading, const TableHeader& header, const ToolColumns& columns,
                     const std::function<void(const ToolRow&)>& use);

}  // namespace latdb

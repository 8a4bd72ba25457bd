#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "src/input/row_reader.hpp"
#include "src/read/sniff/date_style.hpp"
#include "src/read/sniff/number_style.hpp"

namespace latdb {

// The columns of a tool's CSV.
struct ToolColumns {
  char delimiter = ',';
  std::vector<std::string> names;   // The tool's own spelling of those that the reader knows.
  std::vector<std::string> header;  // As the file has it. Empty if it has none.
};

// Looks for a header with all the `required` names, in any case and with any punctuation.
std::optional<ToolColumns> find_columns(const Input& input,
                                        std::initializer_list<std::string_view> required,
                                        std::initializer_list<std::string_view> optional = {});
// For a file without a header: the delimiter at which one of its first rows `is_record`.
std::optional<char> find_delimiter(const Input& input,
                                   bool (*is_record)(std::span<const std::string_view>));

// The records of a tool's CSV, without titles, blank rows, repeated headers and a cut-off end.
class ToolTable {
 public:
  ToolTable(Reading& reading, ToolColumns columns);

  // Moves to the next record. Returns false at the end of the file.
  bool next();
  std::int64_t line() const { return rows_.position().line; }

  const std::vector<std::string>& names() const { return columns_.names; }
  std::span<const std::string_view> cells() const { return rows_.cells(); }
  // The number of columns if there is none of that name.
  std::size_t column(std::string_view name) const;
  // Empty past the last column.
  std::string_view text(std::size_t column) const {
    return column < columns_.names.size() ? rows_.cells()[column] : std::string_view();
  }
  // A measurement, and any other cell, with plainly spelled numbers. Each lasts until the next.
  Cell number(std::size_t column);
  Cell cell(std::size_t column) {
    return numbers_.incidental({Cell::Kind::text, text(column), {}});
  }
  std::optional<double> timestamp(std::size_t column);

 private:
  Reading& reading_;
  ToolColumns columns_;
  NumberStyle numbers_;
  DateStyle dates_;
  Field date_field_{"timestamp"};
  RowReader rows_;
  bool is_past_header_;
};

}  // namespace latdb

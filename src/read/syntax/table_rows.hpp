#pragma once

#include <span>
#include <string>

#include "src/read/input/row_reader.hpp"
#include "src/read/sniff/table_header.hpp"

namespace latdb {

// Gets what is left of a table once its rows have been sorted out.
class RowUser {
 public:
  using Cells = std::span<const std::string_view>;

  virtual ~RowUser() = default;
  // At the start, and at each later header that has other columns.
  virtual void start_table(const std::vector<std::string>& names) = 0;
  // A row of units under the header.
  virtual void take_units(Cells /*units*/) {}
  // A record, with a cell for each name.
  virtual void add(Cells cells, Position position) = 0;
  // After a record, may take further ones from the input, and counts their lines.
  virtual std::int64_t add_parsed_lines() { return 0; }
};

// Whether such a row, of the right width and after a record, is always a record too.
bool is_plainly_record(RowUser::Cells cells);

// Sorts the rows of any table, a user's or a tool's, into records and titles, headers, units,
// comments, totals and damage. `options` say which columns are the latency and the name.
void read_rows(Reading& reading, const TableHeader& header, const ReadOptions& options,
               RowUser& user);

}  // namespace latdb

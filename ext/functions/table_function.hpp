#pragma once

// Table-valued functions, over the same adapter as the others.

#include "ext/functions/function.hpp"

namespace latdb {
class Tables;
}

namespace latdb::ext {

// The result of one call.
class TableRows {
 public:
  virtual ~TableRows() = default;
  virtual std::size_t size() const = 0;
  virtual Result cell(std::size_t row, int column) const = 0;
};

struct TableFunction {
  Signature signature;
  // Its own columns, then a hidden one for each argument, then any further hidden ones. SQLite
  // unites the branches of an OR by the key, so that must tell the rows of different calls apart.
  const char* schema;
  int first_argument;
  int most_arguments;
  // Null for no rows. Unlike the arguments, `tables` outlives the call.
  std::unique_ptr<TableRows> (*call)(const Arguments& arguments, Tables& tables);
};

// Each is defined in the file of its name, and listed in host/register.cpp.
extern const TableFunction findings_table;
extern const TableFunction histogram_bins_table;
extern const TableFunction slices_table;
extern const TableFunction unpack_table;

}  // namespace latdb::ext

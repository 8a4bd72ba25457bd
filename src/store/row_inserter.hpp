#pragma once

#include "ext/columns/samples.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// Adds samples that have their ids to latdb_sample, with their segments. It needs the triggers off.
// Binding many rows to a statement is several times quicker than going through Value.
class RowInserter {
 public:
  explicit RowInserter(Database& database);

  void insert(std::int64_t part, const Samples& samples);

 private:
  void bind(int slot, const Samples& samples, std::size_t row);
  void add_segments(std::int64_t part, std::span<const std::int64_t> ids);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> insert_;
};

}  // namespace latdb

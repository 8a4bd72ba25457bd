#pragma once

#include <memory>

#include "src/store/file/database.hpp"
#include "src/store/ingest/sample_rows.hpp"

namespace latdb {

// Appends the samples of batches to latdb_sample, with automatic ids.
//
// A batch takes one INSERT ... SELECT from a virtual table, which spares SQLite binding, stepping
// and resetting a statement for every row. That statement is most of the time of a large ingest.
class BatchTable {
 public:
  explicit BatchTable(Database& database);
  ~BatchTable();
  BatchTable(const BatchTable&) = delete;
  BatchTable& operator=(const BatchTable&) = delete;

  void append_samples(const SampleRows& rows);

  struct Walk;

 private:
  Database& database_;
  std::unique_ptr<Walk> walk_;
};

}  // namespace latdb

#pragma once

#include <memory>

#include "src/store/file/database.hpp"

namespace latdb {

// Appends rows of one database's latdb_sample to another's, with new ids. It binds SQLite's own
// values, many rows to a statement, which is several times quicker than going through Value.
class SampleMover {
 public:
  SampleMover(Database& from, Database& to) : from_(from), to_(to) {}

  // Returns the number of samples. The last of them may wait for finish().
  std::int64_t append_part(std::int64_t part);
  void finish();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Database& from_;
  Database& to_;
  Statement select_{nullptr, nullptr};
  Statement insert_{nullptr, nullptr};
  int rows_bound_ = 0;
};

}  // namespace latdb

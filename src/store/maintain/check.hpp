#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

struct Finding {
  enum class Remedy : std::uint8_t { none, repair, repaired };

  std::string kind;  // file, schema, structure, samples, cache or profile.
  std::string description;
  Remedy remedy = Remedy::none;
};

struct Checkup {
  std::vector<Finding> findings;
  // Parts whose cache a change by SQL has dropped. That makes reports slower, but no less right.
  std::int64_t uncached_parts = 0;
};

enum class Repair : std::uint8_t { no, yes };

// Verifies the file, latdb's objects, the links between rows, and what is cached. A repair makes
// again what can be worked out from the samples and stacks, and never changes those. The caller
// holds a transaction.
Checkup check_warehouse(Database& database, Repair repair);

}  // namespace latdb

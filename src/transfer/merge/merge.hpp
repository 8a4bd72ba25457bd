#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

struct Merged {
  std::int64_t runs = 0;  // Those that gained a source.
  std::int64_t sources_added = 0;
  std::int64_t sources_skipped = 0;
  std::int64_t samples = 0;
  std::int64_t budgets = 0;
  std::vector<std::string> notes;  // What was left out because `to` says otherwise.
};

// Brings those `runs` and every budget of `from` into `to`. The caller holds a transaction on each.
Merged merge_warehouse(Database& from, const std::vector<std::string>& runs, Database& to);

std::string budget_left_out_note(const Row& budget, const std::string& held);

}  // namespace latdb

#pragma once

#include <string>
#include <vector>

#include "src/page/json_text.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// The page's data on the profiles of one or two runs; null if neither has any.
//
//   summaries      For each run, null or its event, unit, weight and profiles from profile_summary.
//   methods        The first rows of profile_diff as [method, self_pct_base, self_pct_head,
//                  delta_pt, self_weight_base, self_weight_head], or with one profiled run those of
//                  profile_report as [method, self_pct, total_pct, self_weight].
//   methods_total  How many rows there are in all.
//   flame          `frames` is the call tree, depth first, as [depth, index into `names`, weight in
//                  each run...]. `is_pruned` says that the narrowest or deepest were left out.
JsonText page_profile(Database& database, const std::vector<std::string>& runs);

}  // namespace latdb

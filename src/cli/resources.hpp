#pragma once

// CPU time and peak memory, which a comparison takes beside the latency without being asked.

#include "src/cli/workspace.hpp"
#include "src/query/gate_rules.hpp"

namespace latdb {

struct Resource {
  std::string_view name;  // As rows have it: cpu_time_name or peak_memory_name.
  std::string field;      // As --metric would take it.
  bool has_own_budget;    // A budget names it.
};

// Those that both runs record, unless the user chose the metrics. They leave the `selection`, where
// budgets have put them.
std::vector<Resource> take_resources(Workspace& workspace, Selection& selection);

// `gate`, with the resource's rows after those of each series. `request` and `rules` are what
// `gate` was made by. A rise in CPU time passes where wall time provably fell, unless it has a
// budget of its own.
Rows with_resource(Workspace& workspace, const Rows& gate, const Resource& resource,
                   SliceRequest request, GateRules rules);

}  // namespace latdb

#pragma once

#include "src/render/gate_table.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// The functions whose own time rose from the first of the `runs` to the second, by more than it
// varies between their profiles. Nothing unless each has three or more, and those are of time.
std::optional<GateReport::Cause> risen_functions(Database& database,
                                                 const std::vector<std::string>& runs);

}  // namespace latdb

#pragma once

#include <string>
#include <vector>

#include "src/page/json_text.hpp"
#include "src/query/groups.hpp"

namespace latdb {

// All that the page's scripts draw, for the series of one or two runs that meet the SQL
// `condition`. The worst series come first, and are the ones kept when there is no room for all.
JsonText page_data(Database& database, const std::vector<std::string>& runs, const Groups& groups,
                   const std::string& condition, bool keeps_all);

}  // namespace latdb

#pragma once

#include <string>
#include <vector>

#include "src/render/report_table.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// The options of `report` of the same names. Empty means not given.
struct ReportRequest {
  std::vector<std::string> by;
  std::vector<double> fractions;
  std::string metric;
};

struct Report {
  Rows rows;
  ReportLayout layout;
};

// The columns of latency_report for `run`, with the groups, percentiles and value asked for.
Report query_report(Database& database, const std::string& run, const ReportRequest& request);

// Calls `use` for each group of the series that meet the SQL `condition`, in order, with the
// values of its `fields` and then the distribution of each of the one or two `runs`.
void for_each_group(Database& database, const std::vector<std::string>& runs,
                    const std::vector<std::string>& fields, const std::string& condition,
                    std::function<void(std::span<const Value>)> use);

}  // namespace latdb

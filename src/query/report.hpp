#pragma once

#include "src/query/groups.hpp"
#include "src/render/report_table.hpp"

namespace latdb {

struct Report {
  Rows rows;
  ReportLayout layout;
};

// The rows of latency_report for `run`, with a further column for each of the `fractions`.
Report query_report(Database& database, const std::string& run, const Groups& groups,
                    const std::vector<double>& fractions);

// Calls `use` for each series that meets the SQL `condition`, in order, with its name, seq_len and
// labels, and then the distribution of each of the one or two `runs`.
void for_each_distribution(Database& database, const std::vector<std::string>& runs,
                           const Groups& groups, const std::string& condition,
                           const std::function<void(const Row&)>& use);

}  // namespace latdb

#pragma once

#include "src/query/limits.hpp"
#include "src/render/report_table.hpp"

namespace latdb {

struct Report {
  Rows rows;
  ReportLayout layout;
  std::vector<std::size_t> metrics;  // For each row, its place among those of the groups.
};

// The rows of latency_report for `run`, with a further column for each of the `fractions`, for
// the selection's objective, and for the verdict of any `limits`.
Report query_report(Database& database, const std::string& run, const Groups& groups,
                    std::vector<double> fractions, const RunLimits* limits = nullptr);

// Calls `use` for each series that meets the `condition`, in order, with its name, seq_len and
// labels, and then the distribution of each of the one or two `runs`.
void for_each_distribution(Database& database, const std::vector<std::string>& runs,
                           const Groups& groups, const SqlCondition& condition,
                           const std::function<void(const Row&)>& use);

}  // namespace latdb

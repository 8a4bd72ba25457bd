#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ext/stats/gate/verdict.hpp"
#include "src/page/json_text.hpp"
#include "src/query/groups.hpp"

namespace latdb {

// What the views say of one series.
struct PageSeries {
  Row key;                                  // Has name, seq_len and labels.
  std::vector<std::optional<Row>> reports;  // For each run, its row of latency_report.
  std::vector<Row> gate{};                  // With two runs, its rows of latency_gate,
  std::optional<stats::Verdict> verdict{};  // and the worst verdict among them.
};

struct PageTable {
  // Worst first: with two runs in the order of `diff`, with one by failures and then by p99.
  std::vector<PageSeries> series;
  // Of all the `series`. For one run their `n` and `n_failed`; for two the gate's `conclusion`,
  // with its `tone` and any `warning`.
  JsonText totals;
};

// The series of either run that meet the SQL `condition`.
PageTable read_page_table(Database& database, const std::vector<std::string>& runs,
                          const Groups& groups, const std::string& condition);

// Writes each series as [title, verdict, [report cells of each run], [cells of each gate row]].
// Every text but the title is an index into `words`, since they repeat.
class PageRows {
 public:
  JsonText add(const PageSeries& series);
  // The `words`, and the cells' names: `report_columns`; `gate_numbers` and then `gate_words`.
  JsonText legend() const;
  // About how many bytes the rows and the legend take.
  std::size_t bytes() const { return bytes_; }

 private:
  JsonText word(const Value& text);

  std::map<std::string, std::size_t> word_ids_;
  JsonItems words_;
  std::size_t bytes_ = 0;
};

}  // namespace latdb

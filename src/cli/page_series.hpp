#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ext/stats/verdict.hpp"
#include "src/render/json_text.hpp"
#include "src/store/database.hpp"

namespace latdb {

// What the views say of one series.
struct PageSeries {
  Row key;                                  // Has name, seq_len and labels.
  std::vector<std::optional<Row>> reports;  // For each run, its row of latency_report.
  std::vector<Row> gate{};                  // With two runs, its rows of latency_gate,
  std::optional<stats::Verdict> verdict{};  // and the worst verdict among them.
};

// The series of either run that meet the SQL `condition`, worst first: with two runs by verdict and
// then by change, with one by failures and then by p99.
std::vector<PageSeries> read_page_series(Database& database, const std::vector<std::string>& runs,
                                         const std::string& condition);

// Counts over all the series for the page's conclusion: `series`, `n` and `n_failed` in the last
// run, the series with each of the `verdicts` and those judged on `samples_only`.
JsonText page_totals(const std::vector<PageSeries>& series);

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

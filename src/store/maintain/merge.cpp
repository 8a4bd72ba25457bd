#include "src/store/maintain/merge.hpp"

#include <algorithm>

#include "src/store/budgets.hpp"
#include "src/store/maintain/run_copier.hpp"
#include "src/store/mixtures.hpp"
#include "src/store/summaries.hpp"

namespace latdb {
namespace {

void merge_budgets(Database& from, Database& to, Merged& merged) {
  for (const Row& budget : from.query("SELECT * FROM latdb_budget ORDER BY id")) {
    const Parameters row{budget["pattern"], budget["stat"], budget["budget"]};
    const Value held =
        to.value("SELECT budget FROM latdb_budget WHERE pattern = ?1 AND stat = ?2", row);
    if (held.is_null()) {
      ++merged.budgets;
    } else if (held.text() != row[2].text()) {
      merged.notes.push_back(fmt::format("the {} budget of {} stays {}, not {}", row[1].text(),
                                         in_quotes(row[0].text()), held.text(), row[2].text()));
    }
  }
  copy_budgets(from, to);
}

}  // namespace

Merged merge_warehouse(Database& from, Database& to) {
  Merged merged;
  std::vector<std::string> runs = latest_runs(from, -1);
  std::reverse(runs.begin(), runs.end());
  RunCopier copier(from, to, Detail::samples);
  for (const std::string& run : runs) {
    const RunCopier::Result copied = copier.copy(run);
    merged.runs += copied.sources_added > 0 ? 1 : 0;
    merged.sources_added += copied.sources_added;
    merged.sources_skipped += copied.sources_skipped;
    merged.samples += copied.samples;
    for (const auto& [key, value] : copied.tags_left_out) {
      merged.notes.push_back(tag_left_out_note(run, key, value));
    }
    if (copied.sources_added == 0) continue;
    add_summaries(to, find_run(to, run).value_or(0));
    for (std::string& warning : mixture_warnings(to, run))
      merged.notes.push_back(std::move(warning));
  }
  merge_budgets(from, to, merged);
  return merged;
}

}  // namespace latdb

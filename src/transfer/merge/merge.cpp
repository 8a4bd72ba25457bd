#include "src/transfer/merge/merge.hpp"

#include "src/store/budgets.hpp"
#include "src/store/mixtures.hpp"
#include "src/store/routes.hpp"
#include "src/store/summaries.hpp"
#include "src/transfer/merge/run_copier.hpp"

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
      merged.notes.push_back(budget_left_out_note(budget, held.text()));
    }
  }
  copy_budgets(from, to);
}

}  // namespace

std::string budget_left_out_note(const Row& budget, const std::string& held) {
  return fmt::format("the {} budget of {} stays {}, not {}", budget["stat"].text(),
                     in_quotes(budget["pattern"].text()), held, budget["budget"].text());
}

Merged merge_warehouse(Database& from, const std::vector<std::string>& runs, Database& to) {
  Merged merged;
  RunCopier copier(from, to, Detail::samples);
  for (const std::string& run : runs) {
    const RunCopier::Result copied = copier.copy(run);
    merged.runs += copied.sources_added > 0 ? 1 : 0;
    merged.sources_added += copied.sources_added;
    merged.sources_skipped += copied.sources_skipped;
    merged.samples += copied.samples;
    merged.notes.insert(merged.notes.end(), copied.notes.begin(), copied.notes.end());
    if (copied.sources_added == 0) continue;
    add_summaries(to, find_run(to, run).value_or(0));
    for (std::string& warning : mixture_warnings(to, run))
      merged.notes.push_back(std::move(warning));
  }
  merge_budgets(from, to, merged);
  copy_routes(from, to);
  return merged;
}

}  // namespace latdb

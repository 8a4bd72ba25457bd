#include "src/cli/merge_receipt.hpp"

#include <fmt/format.h>

#include "ext/base/text.hpp"
#include "src/render/output.hpp"

namespace latdb {

void tell_merged(const std::string& other, const Merged& merged) {
  std::string line = "nothing added";
  if (merged.sources_added > 0) {
    line = fmt::format("{} with {} -> {}", counted(merged.sources_added, "source"),
                       counted(merged.samples, "sample"), counted(merged.runs, "run"));
  }
  if (merged.budgets > 0) {
    line = (merged.sources_added > 0 ? line + "; " : "") + counted(merged.budgets, "budget");
  }
  if (merged.sources_skipped > 0) {
    line += fmt::format("; {} already here", counted(merged.sources_skipped, "source"));
  }
  tell(other + ": " + line);
  for (const std::string& note : merged.notes) tell("  note: " + note);
}

}  // namespace latdb

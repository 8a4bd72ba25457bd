#include "src/read/reading.hpp"

#include <algorithm>

namespace latdb {

void Reading::skip(std::int64_t line) {
  if (receipt.skipped_lines++ == 0 || line < receipt.first_skipped_line) {
    receipt.first_skipped_line = line;
  }
}

void Reading::skip_cut_short(std::int64_t line) {
  note(fmt::format("line {} is cut short and was skipped", line));
  skip(line);
}

void Reading::reject(std::int64_t line, std::string_view cause) {
  if (!options.skip_bad) {
    input.fail(line, fmt::format("{} (--skip-bad goes on without such records)", cause));
  }
  if (receipt.bad_records++ == 0) note(fmt::format("first bad record: line {}: {}", line, cause));
}

void Reading::note(std::string text) {
  constexpr std::size_t most = 12;
  auto& notes = receipt.notes;
  if (notes.size() < most && std::find(notes.begin(), notes.end(), text) == notes.end()) {
    notes.push_back(std::move(text));
  }
}

void Reading::note_of(std::string_view name, const std::string& remark) {
  constexpr std::size_t most = 10'000;
  std::set<std::string>& names = names_by_remark[remark];
  if (names.size() < most) names.insert(in_quotes(name));
}

void Reading::note_means(std::string_view what) {
  note(fmt::format("each value is a mean over {}, so their p99 is not one operation's p99", what));
}

// These tell of lost or doubtful samples, so no number of other notes crowds them out.
void Reading::finish() {
  for (const auto& [remark, names] : names_by_remark) {
    receipt.notes.push_back(remark + ": " + listed(std::vector(names.begin(), names.end())));
  }
  if (!receipt.unknown_statuses.empty()) {
    receipt.notes.push_back(fmt::format(
        "no rule covers these statuses, so they count as successes: {}. --failed FIELD=REGEX says "
        "what a failure is, in place of all the built-in rules",
        listed_with_counts(receipt.unknown_statuses)));
  }
}

}  // namespace latdb

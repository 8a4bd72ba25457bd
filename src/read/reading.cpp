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

}  // namespace latdb

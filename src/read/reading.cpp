#include "src/read/reading.hpp"

#include <algorithm>

#include "ext/base/limits.hpp"
#include "ext/secrets/masking.hpp"

namespace latdb {

namespace {

void add_note(std::vector<std::string>& notes, std::string text) {
  constexpr std::size_t most = 12;
  if (notes.size() < most && std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

}  // namespace

void Receipt::add(const Receipt& later) {
  if (!later.format.empty()) {
    format = later.format;
    wrapper = later.wrapper;
    value_field = later.value_field;
    unit = later.unit;
  }
  if (skipped_lines == 0) first_skipped_line = later.first_skipped_line;
  skipped_lines += later.skipped_lines;
  for (const std::string& note : later.notes) {
    if (bad_records == 0 || !note.starts_with("first bad record")) add_note(notes, note);
  }
  bad_records += later.bad_records;
}

void Receipt::count_unknown_status(const std::string& status, std::int64_t samples) {
  constexpr std::size_t most = 100;
  const bool has_room = unknown_statuses.size() < most || unknown_statuses.contains(status);
  (has_room ? unknown_statuses[status] : unknown_statuses["others"]) += samples;
}

std::string why_no_records(const std::string& file, const Receipt& receipt) {
  std::string cause = fmt::format("read as {}, it has no records", receipt.format);
  if (receipt.skipped_lines > 0) cause += ", only " + counted(receipt.skipped_lines, "other line");
  if (receipt.bad_records > 0) cause = "every record is bad";
  for (const std::string& note : receipt.notes) cause += "; " + note;
  return fmt::format("{}: no samples: {}", file, cause);
}

bool Reading::is_known(std::int64_t line) const {
  return input.excerpt() != nullptr && input.excerpt()->is_known(input.wrapped_line(line));
}

void Reading::note_header(std::int64_t line) {
  if (input.excerpt() != nullptr) input.excerpt()->note_header(input.wrapped_line(line));
}

void Reading::skip(std::int64_t line) {
  if (is_known(line)) return;
  if (input.excerpt() != nullptr) input.excerpt()->last_passed_line = input.wrapped_line(line);
  line = input.line_in_file(line);
  if (receipt.skipped_lines++ == 0 || line < receipt.first_skipped_line) {
    receipt.first_skipped_line = line;
  }
}

void Reading::skip_cut_short(std::int64_t line) {
  note(fmt::format("line {} is cut short and was skipped", input.line_in_file(line)));
  skip(line);
}

void Reading::reject(std::int64_t line, std::string_view cause) {
  if (is_known(line)) return;
  if (!options.skip_bad) {
    input.fail(line, fmt::format("{} (--skip-bad goes on without such records)", cause));
  }
  if (input.excerpt() != nullptr) input.excerpt()->last_passed_line = input.wrapped_line(line);
  if (receipt.bad_records++ == 0)
    note(fmt::format("first bad record: line {}: {}", input.line_in_file(line), cause));
}

void Reading::note(std::string text) { add_note(receipt.notes, std::move(text)); }

void Reading::note_of(std::string_view name, const std::string& remark) {
  constexpr std::size_t most = 10'000;
  std::set<std::string>& names = names_by_remark[remark];
  if (names.size() < most) names.insert(in_quotes(name));
}

void Reading::note_means(std::string_view what) {
  note(fmt::format("each value is a mean over {}, so their p99 is not one operation's p99", what));
}

void Reading::note_masked(const std::string& field) {
  if (masked_fields.size() < limits::fields_per_record && masked_fields.insert(field).second)
    note_of(field, "credentials, which --keep-secrets would store, were masked in");
}

void Reading::finish() {
  for (auto& [key, value] : receipt.context) {
    if (options.keep_secrets) break;
    std::string masked = without_credentials(value, secrecy_of(key));
    if (masked != value) note_masked(key);
    value = std::move(masked);
  }
  // These tell of lost or doubtful samples, so no number of other notes crowds them out.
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

#include "src/read/sniff/log_lines.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <utility>

#include "src/read/sniff/timed_line.hpp"

namespace latdb {
namespace {

// Skipped lines must be so many times those that are read. A log may well have a line for the start
// of each operation, and one or two for its progress.
constexpr std::ptrdiff_t far_more = 5;

// The line's keys and words, with a # for each value that may vary. The field `key` is left out.
std::string wording_of(std::string_view line, std::string_view key = {}) {
  static const RE2 token(R"((/[^\s"]*|[^\s,;:=(){}\[\]"'|]+))");
  static const RE2 varying(fmt::format(R"([\d/]|^(?:-|true|false|null|{})$)", http_methods));
  std::string wording;
  re2::StringPiece rest(line.data(), line.size());
  bool is_after_key = false;
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, token, &found);) {
    const std::string_view word(found.data(), found.size());
    if (std::exchange(is_after_key, word == key) || word == key || parse_unit(word)) continue;
    (wording += RE2::PartialMatch(found, varying) ? "#" : word) += ' ';
  }
  return wording;
}

// Which of the line's columns are numbers. Empty unless two of those follow `key`, as they do in a
// table, and not after a pair in a message.
std::string columns_of(std::string_view line, std::string_view key = {}) {
  std::vector<std::string_view> words;
  split_words(line, words);
  std::string columns;
  int numbers_after_key = 0;
  bool is_after_key = false;
  for (const std::string_view word : words) {
    const bool is_number = spells_quantity(word);
    columns += is_number ? '0' : 'a';
    numbers_after_key += is_after_key && is_number ? 1 : 0;
    is_after_key |= word.find(key) != std::string_view::npos;
  }
  const auto is_plain = [](std::string_view word) { return std::ranges::all_of(word, is_letter); };
  const bool is_message = std::ranges::count_if(words, is_plain) * 3 > std::ssize(words);
  return numbers_after_key >= 2 && !is_message ? columns : "";
}

// Each excerpt of a log starts with the log's opening, so --append judges the lines that a reading
// of the whole file would. Once the opening has them all, the verdict stands.
bool was_judged_before(const Input& input) {
  return input.excerpt() != nullptr && input.excerpt()->opening_lines >= Excerpt::opening_records;
}

}  // namespace

LogLines::LogLines(Reading& reading)
    : reading_(reading),
      opening_(reading.input.peek(reading.input.offset())),
      is_whole_(reading.input.at_end()),
      is_settled_(!reading.options.value.empty() || was_judged_before(reading.input)) {}

void LogLines::keep(std::string_view text, std::int64_t line, bool is_record) {
  constexpr std::size_t most_bytes = 2000;
  const bool is_first = std::ssize(first_lines_) < Excerpt::opening_records;
  if (is_first || is_record)
    (is_first ? first_lines_ : later_records_)
        .push_back({line, std::string(text.substr(0, most_bytes))});
}

void LogLines::start_again() {
  lines_before_ = std::exchange(first_lines_, {});
  later_records_.clear();
}

void LogLines::settle(const Survey& survey, const Field& value) {
  if (std::exchange(is_settled_, true)) return;
  // A failure without a time is read too.
  std::set<std::int64_t> timed;
  std::set<std::int64_t> failed;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const Field& field = (*record.fields)[i];
      if (field.stem == value.stem) timed.insert(record.origin.position.line);
      if (field.role >= Role::failed && is_failure(outcome_of(field.role, record.cells[i])))
        failed.insert(record.origin.position.line);
    }
  }
  std::vector<std::string_view> read;
  std::vector<std::string_view> skipped;
  // If the log goes on, the field may just have been added to it, and earlier lines prove nothing.
  const bool goes_on = survey.is_full(reading_.options.opening_records);
  for (const Line& line : first_lines_) {
    if (timed.contains(line.number)) {
      read.emplace_back(line.text);
    } else if (!failed.contains(line.number) && !(goes_on && read.empty())) {
      skipped.emplace_back(line.text);
    }
  }
  for (std::size_t i = 0; i < lines_before_.size() && !goes_on; ++i)
    skipped.emplace_back(lines_before_[i].text);
  const std::ptrdiff_t count = std::max<std::ptrdiff_t>(std::ssize(read), 1);
  for (const Line& line : later_records_) {
    if (timed.contains(line.number)) read.emplace_back(line.text);
  }
  if (read.empty()) return;
  refuse_stray_field(value, read, skipped, count);
  refuse_lesser_field(value, read, skipped, count);
}

void LogLines::refuse_stray_field(const Field& value, Texts read, Texts skipped,
                                  std::ptrdiff_t count) const {
  if (std::ssize(skipped) < count) return;
  const std::string key = value.path.substr(value.path.rfind(path_separator) + 1);
  std::set<std::string> wordings;
  std::set<std::string> columns;
  for (const std::string_view line : read) {
    if (std::ssize(skipped) >= far_more * count) wordings.insert(wording_of(line, key));
    columns.insert(columns_of(line, key));
  }
  wordings.erase("");
  columns.erase("");
  const auto check = [&](std::ptrdiff_t fewest, std::string_view remedy, const auto& is_alike) {
    const std::ptrdiff_t alike = std::ranges::count_if(skipped, is_alike);
    if (alike < fewest) return;
    refuse(
        fmt::format("only {} {}, and {} like {} none, such as {}. {}",
                    counted(count, "line has", "lines have"), value.name, with_commas(alike),
                    fmt::format("{} {}", count == 1 ? "it" : "them", alike == 1 ? "has" : "have"),
                    in_quotes(*std::ranges::find_if(skipped, is_alike)), remedy),
        advice());
  };
  check(count, "This looks like a table without a header, whose columns --columns names",
        [&](std::string_view line) {
          return !columns.empty() && columns.contains(columns_of(line));
        });
  check(far_more * count,
        "If it is the latency all the same, pass --value " + as_shell_word(value.name),
        [&](std::string_view line) {
          return !wordings.empty() && wordings.contains(wording_of(line));
        });
}

// "GET /a 200 12ms db=3ms" is no sample of 3 ms.
void LogLines::refuse_lesser_field(const Field& value, Texts read, Texts skipped,
                                   std::ptrdiff_t count) const {
  if (value.role == Role::latency && std::ssize(skipped) < far_more * count) return;
  constexpr std::size_t enough = 20;
  const Texts some = read.first(std::min(read.size(), enough));
  const auto has_duration = [](std::string_view text) {
    const TimedLine line(text);
    return !text.starts_with('{') && !line.times.empty() &&
           line.times.front().kind == TimedLine::Kind::duration;
  };
  if (std::ranges::count_if(some, has_duration) * 2 <= std::ssize(some)) return;
  const RegexAdvice found = advice();
  if (found.patterns.empty()) return;
  const RE2 pattern(found.patterns.front());
  const auto matches = [&](std::string_view line) {
    return RE2::PartialMatch({line.data(), line.size()}, pattern);
  };
  if (std::ranges::none_of(some, matches) ||
      (value.role == Role::latency && std::ranges::count_if(skipped, matches) < far_more * count))
    return;
  refuse(fmt::format(
             "the lines with {} hold another duration too. If {} is the latency, pass --value {}",
             value.name, value.name, as_shell_word(value.name)),
         found);
}

void LogLines::offer_regex(std::string_view cause) const {
  if (!reading_.options.value.empty()) return;
  if (const RegexAdvice found = advice(); !found.patterns.empty()) refuse(cause, found);
}

void LogLines::refuse(std::string_view cause, const RegexAdvice& advice) const {
  const bool has_regex = !advice.patterns.empty();
  throw Error("{}: no samples: {}{}{}", reading_.input.name(), cause,
              has_regex && !cause.empty() ? ". Otherwise, " : "", has_regex ? advice.text : "");
}

}  // namespace latdb

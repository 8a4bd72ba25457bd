#include "src/read/sniff/timed_line.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "ext/values/decimal_mark.hpp"
#include "src/read/map/outcome.hpp"
#include "src/read/syntax/log_time.hpp"

namespace latdb {
namespace {

using LinePart = TimedLine::Part;
using PartKind = TimedLine::Kind;

// Where `pattern` first has its group, in `text` from `from` on.
std::optional<LinePart> find_part(PartKind kind, const RE2& pattern, std::string_view text,
                                  std::size_t from, RE2::Anchor anchor = RE2::UNANCHORED) {
  std::array<re2::StringPiece, 2> groups;
  if (!pattern.Match({text.data(), text.size()}, from, text.size(), anchor, groups.data(), 2))
    return std::nullopt;
  const auto start = static_cast<std::size_t>(groups[1].data() - text.data());
  return LinePart{kind, start, start + groups[1].size()};
}

bool has_match(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

std::optional<LinePart> find_log_date(std::string_view text) {
  static const RE2 unix_time(R"(^\[?(1\d{9}(?:\.\d+|\d{3})?)[\s\]])");
  // Nothing says which number of 17/06/09 is the year.
  static const RE2 year_and_clock(R"(\b20\d\d.*\d:\d\d|\d:\d\d.* 20\d\d)");
  constexpr std::size_t latest_start = 100;
  for (std::size_t at = 0; at < std::min(text.size(), latest_start); ++at) {
    if (text[at] == '[' || (at > 0 && !starts_with_one_of(text.substr(at - 1), " \t[\"=|")))
      continue;
    std::string_view rest = text.substr(at);
    if (const std::string_view date = take_log_time(rest); has_match(date, year_and_clock))
      return LinePart{PartKind::date, at, at + date.size()};
  }
  return find_part(PartKind::date, unix_time, text, 0);
}

void find_request(TimedLine& line) {
  static const RE2 method(
      fmt::format(R"(\b({})\W{{1,4}}(?:\w+=)?(?:/|[\w.-]+:[/\d]))", http_methods));
  static const RE2 target(R"([\s"'=]((?:/|[\w.-]+:[/\d])[^\s"]*))");
  static const RE2 lone_path(R"([\s"'=]((?:/|https?://)[\w~][^\s"]*))");
  const std::optional<LinePart> verb = find_part(PartKind::method, method, line.text, 0);
  std::optional<LinePart> path =
      find_part(PartKind::path, verb ? target : lone_path, line.text, verb ? verb->end : 0);
  if (!path) return;
  path->end = line.text.find_last_not_of(",;:)]'", path->end - 1) + 1;
  if (verb) line.details.push_back(*verb);
  line.details.push_back(*path);
}

bool is_in_details(const TimedLine& line, std::size_t at) {
  return std::ranges::any_of(
      line.details, [&](const LinePart& part) { return at >= part.start && at < part.end; });
}

// After the path if there is one there, since a process's number may stand before it.
std::optional<LinePart> find_status(const TimedLine& line) {
  static const RE2 announced(
      R"((?i:status|code|responded|returned|sent|completed|response|HTTP/[\d.]+|TCP_\w+))"
      R"([^\w.]{1,3}(\d{3})(?:$|[,;)\]"]|\s+(?:$|[^a-z\s]|(?:in|for|after|took)\b|\w+[:=])))");
  static const RE2 bare(
      R"((?:^|[\s\[(|])(\d{3})(?:$|[,;:)\]|]|\s+(?:$|[^a-zµ\s]|\w+(?:[:=]|ed\b)|(?:in|took)\b)))");
  const auto first_code = [&](const RE2& pattern, std::size_t from) {
    std::optional<LinePart> part;
    for (; (part = find_part(PartKind::status, pattern, line.text, from)); from = part->end) {
      if (is_usual_http_code(text_cell(line.at(*part))) && !is_in_details(line, part->start)) break;
    }
    return part;
  };
  std::optional<LinePart> status = first_code(announced, 0);
  const LinePart* const path = line.find(PartKind::path);
  if (status || path == nullptr) return status;
  status = first_code(bare, path->end);
  return status || line.find(PartKind::method) == nullptr ? status : first_code(bare, 0);
}

// The end of the duration that starts at `start`, with all its parts, as in "1 min 30 s".
std::optional<std::size_t> duration_end(std::string_view text, std::size_t start) {
  static const RE2 part(R"(( ?\d[\d.,]*(?:[eE][-+]?\d+)? ?[a-zµμ]+))");
  // Only its word tells Python's 0:01:30.5 from a time of day.
  static const RE2 clock(R"((\d+:\d\d:\d\d(?:\.\d+)?))");
  static const RE2 word_of_duration(R"((?i)\b(?:took|taken|elapsed|duration|elapsed time)\W+$)");
  if (const auto whole = find_part(PartKind::duration, clock, text, start, RE2::ANCHOR_START))
    return has_match(text.substr(0, start), word_of_duration) ? std::optional(whole->end)
                                                              : std::nullopt;
  std::optional<std::size_t> end;
  for (std::size_t at = start;;) {
    const auto next = find_part(PartKind::duration, part, text, at, RE2::ANCHOR_START);
    if (!next || !spells_quantity(text.substr(start, next->end - start))) return end;
    at = next->end;
    // 512m is as likely a size, and 3s/step is a mean.
    const bool goes_on = at < text.size() && (is_digit(text[at]) || is_letter(text[at]) ||
                                              text[at] == '_' || text[at] == '/');
    if (!goes_on && text[at - 1] != 'm' && text[at - 1] != 'h') end = at;
  }
}

// The last few words of the clause that `before` ends in.
std::vector<std::string> last_words(std::string_view before) {
  constexpr std::size_t most = 3;
  const std::size_t last_letter = before.find_last_not_of(" \t([:=");
  std::vector<std::string> words =
      words_of(before.substr(before.substr(0, last_letter).find_last_of(",;]") + 1));
  if (words.size() > most) words.erase(words.begin(), words.end() - most);
  return words;
}

bool announces_time(const std::vector<std::string>& words) {
  return !words.empty() && is_one_of(words.back(), {"took", "taken", "in", "after", "latency",
                                                    "duration", "time", "cost", "rtt"});
}

bool is_no_sample(std::string_view text, const LinePart& time,
                  const std::vector<std::string>& words) {
  static const RE2 total(
      R"((?i)\d (?:tests?|passed|passing|examples?|specs?|requests (?:\w+ )?in)\b|)"
      R"(\b(?:tests run|tps|qps|rps|stddev|(?:ops|req|reqs|requests)/s(?:ec)?)\b)");
  static const RE2 statistic_after(
      R"((?i)^\W{1,3}(?:avg|average|mean|median|on average|per|ago|left|remaining|timeout)\b)"
      R"((?:$|[^=:])|^ ?(?:±|\+/?-))");
  static const RE2 percentile_before(R"(\d(?:%|th)\W*(?:in |percentile\W*)?$)");
  if (has_match(text, total) || has_match(text.substr(time.end), statistic_after)) return true;
  if (words.empty() || words.back() == "took") return false;
  // "Idle for 300 seconds" tells of a period.
  static const RE2 whole_seconds(R"(^\d+ ?(?:s|sec|min|hour))");
  const bool is_in_whole_seconds = has_match(text.substr(time.start), whole_seconds);
  if (is_in_whole_seconds && is_one_of(words.back(), {"for", "over", "of", "last"})) return true;
  return has_match(text.substr(0, time.start), percentile_before) ||
         std::ranges::any_of(words, [](const std::string& word) {
           const Field field(word);
           return field.is_statistic || (field.role == Role::setting && word != "at") ||
                  is_one_of(word, {"retry", "retrying", "reconnecting", "sleep", "sleeping",
                                   "slept", "every", "expires", "renewal", "restart", "will",
                                   "next", "eta", "remaining", "age"});
         });
}

bool starts_number(std::string_view text, std::size_t at) {
  if (!is_digit(text[at])) return false;
  if (at == 0) return true;
  const char before = text[at - 1];
  if (before == ':' || before == ',') return at == 1 || !is_digit(text[at - 2]);
  return !is_digit(before) && !is_letter(before) && !starts_with_one_of({&before, 1}, "._-/<>#%");
}

// A number without a unit, if it could be a time at all.
std::optional<LinePart> bare_time(const TimedLine& line, std::size_t at, std::string_view before) {
  static const RE2 number(R"((\d{1,9}(?:\.\d+)?(?:[eE][-+]\d+)?)(?:\.?$|[\s;)\]>|"]|,(?:$|\D)))");
  static const RE2 name(R"(([A-Za-z][\w.]*(?: ?[(\[]\w+[)\]])?)[ \t:\[(]*$)");
  static const RE2 counted_thing(R"(^ [A-Za-z]+(?:$|[^\w:=]))");
  std::optional<LinePart> part =
      find_part(PartKind::number, number, line.text, at, RE2::ANCHOR_START);
  if (!part) return part;
  const std::optional<LinePart> word = find_part(PartKind::number, name, before, 0);
  const Field field(word ? before.substr(word->start, word->end - word->start) : "");
  const bool is_named = field.role == Role::latency || field.role == Role::timing ||
                        field.stem == "time" ||
                        (field.stem == "in" && contains(line.at(*part), "."));
  if (is_named && !field.stem.empty() && !field.is_rate &&
      (field.unit || !has_match(line.text.substr(part->end), counted_thing)))
    return LinePart{PartKind::named_time, part->start, part->end, field.unit, true};
  const bool is_labelled = word && trim(before).ends_with(':');
  return line.find(PartKind::method) != nullptr && !is_labelled ? part : std::nullopt;
}

void find_times(TimedLine& line) {
  const std::string_view text = line.text;
  std::size_t clause = 0;
  constexpr int most_numbers = 20;
  int numbers = 0;
  for (std::size_t at = 0; at < text.size() && numbers < most_numbers; ++at) {
    if (is_in_details(line, at)) clause = at + 1;
    // What follows is a payload, such as a query with its own timeout.
    if (!line.times.empty() && text.substr(at).starts_with("{\"")) break;
    if (clause > at || !starts_number(text, at)) continue;
    const std::string_view before = text.substr(clause, at - clause);
    const std::optional<std::size_t> end = duration_end(text, at);
    std::optional<LinePart> time =
        end ? LinePart{PartKind::duration, at, *end} : bare_time(line, at, before);
    if (!time) continue;
    ++numbers;
    static const RE2 key(R"((?:=|": ?) ?"?$)");
    const std::vector<std::string> words = last_words(before);
    time->is_announced |= announces_time(words);
    if (is_no_sample(text, *time, words)) time->kind = PartKind::not_a_sample;
    if (time->kind != PartKind::not_a_sample && !has_match(before, key)) {
      line.times.push_back(*time);
    } else if (end) {
      line.other_durations.push_back(*time);
    }
    clause = time->end;
    at = time->end - 1;
  }
  if (line.times.empty()) return;
  const PartKind surest = std::ranges::min(line.times, {}, &LinePart::kind).kind;
  std::erase_if(line.times, [&](const LinePart& time) { return time.kind != surest; });
}

}  // namespace

TimedLine::TimedLine(std::string_view line) : text(line) {
  constexpr std::size_t most_bytes = 2000;
  if (line.size() > most_bytes) text = line.substr(0, line.rfind(' ', most_bytes) + 1);
  find_request(*this);
  if (const auto date = find_log_date(text); date && !is_in_details(*this, date->start))
    details.push_back(*date);
  if (const std::optional<Part> status = find_status(*this)) details.push_back(*status);
  find_times(*this);
}

const TimedLine::Part* TimedLine::find(Kind kind) const {
  const auto found = std::ranges::find(details, kind, &Part::kind);
  return found == details.end() ? nullptr : &*found;
}

}  // namespace latdb

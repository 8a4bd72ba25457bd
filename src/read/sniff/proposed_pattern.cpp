#include "src/read/sniff/proposed_pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ext/secrets/masking.hpp"

namespace latdb {
namespace {

using By = ProposedPattern::By;

bool is_in_word(char c) {
  return is_letter(c) || is_digit(c) || (c & 0x80) != 0 || c == '_' || c == '.' || c == '/';
}

// A pattern for `text`, in which a run of white space may have any length.
std::string literally(std::string_view text) {
  std::string pattern;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_space(c)) {
      if (i == 0 || !is_space(text[i - 1])) pattern += c == ' ' ? " +" : "\\s+";
    } else if (text.substr(i).starts_with("..")) {
      i = std::min(text.find_first_not_of('.', i), text.size()) - 1;
      pattern += "\\.+";
    } else if (c == '\'' || static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      pattern += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      if (starts_with_one_of({&c, 1}, R"(\.+*?()|[]{}^$)")) pattern += '\\';
      pattern += c;
    }
  }
  return pattern;
}

// For the marks just before a number, which may be padded to a width or not.
std::string before_number(std::string_view marks) {
  const std::string_view unpadded = marks.substr(0, marks.find_last_not_of(' ') + 1);
  return unpadded.empty() || is_space(unpadded.back()) ? literally(marks)
                                                       : literally(unpadded) + " *";
}

// A pattern for text with as many words as `gap`, that ends in the same marks.
std::string by_place(std::string_view gap) {
  std::string pattern;
  while (!gap.empty()) {
    const bool is_blank = is_space(gap.front());
    const std::string_view run(
        gap.begin(), std::ranges::find_if(gap, [&](char c) { return is_space(c) != is_blank; }));
    gap.remove_prefix(run.size());
    if (is_blank || (gap.empty() && std::ranges::none_of(run, is_in_word))) {
      pattern += literally(run);
    } else {
      pattern += gap.empty() ? "\\S*?" + literally(run.substr(run.size() - 1)) : "\\S+";
    }
  }
  return pattern;
}

// A word, and the marks and spaces between it and the next.
struct WordAndMarks {
  std::string_view word;
  std::string_view marks;
};

WordAndMarks take_last_word(std::string_view& text) {
  const auto take_while = [&](bool in_word) {
    std::size_t start = text.size();
    // A full stop may be within a word, but does not end one.
    const auto is_word_at = [&](std::size_t at) {
      return is_in_word(text[at]) && (in_word || text[at] != '.');
    };
    while (start > 0 && is_word_at(start - 1) == in_word) --start;
    return std::exchange(text, text.substr(0, start)).substr(start);
  };
  const std::string_view marks = take_while(false);
  return {take_while(true), marks};
}

bool is_log_level(std::string_view word) {
  return is_one_of(lowered(word), {"trace", "debug", "info", "notice", "warn", "warning", "error",
                                   "fatal", "dbg", "inf", "wrn", "err", "log"});
}

class PatternWriter {
 public:
  PatternWriter(const TimedLine& line, const TimedLine::Part& time)
      : line_(line), time_(time), masked_(masked_value(line.text)) {
    std::vector<TimedLine::Part> parts = line.details;
    parts.push_back(time);
    std::ranges::sort(parts, {}, &TimedLine::Part::start);
    std::size_t end = 0;
    for (const TimedLine::Part& part : parts) {
      if (part.start < end) continue;
      const std::string_view gap = line.text.substr(end, part.start - end);
      if (part.start == time.start) {
        gap_ = gap;
      } else {
        (part.start < time.start ? before_ : after_) += lead_to(part, gap, end == 0) + group(part);
      }
      end = part.end;
    }
    // The mark after the last group ends that.
    const std::string_view mark = line.text.substr(end, 1);
    if (parts.back().kind == TimedLine::Kind::status) after_ += "\\b";
    if (parts.back().kind <= TimedLine::Kind::path && !trim(mark).empty())
      after_ += literally(mark);
  }

  std::vector<ProposedPattern> proposals() && {
    const bool has_unit = time_.kind == TimedLine::Kind::duration;
    const bool is_named = line_.is_request() || line_.find(TimedLine::Kind::path) != nullptr;
    propose_by_words(is_named ? 1 : 3);
    if (line_.is_request() && has_unit && line_.times.size() == 1) {
      // Whatever the words, which may be others for a failure.
      const bool is_next = gap_.size() < 2 || trim(gap_).empty();
      add(By::unit, is_next ? literally(gap_) : skip(gap_, before_.empty()) + "\\b");
    }
    const bool has_words = !proposals_.empty() && proposals_.front().by == By::words;
    if (has_words && time_.kind != TimedLine::Kind::number) return std::move(proposals_);
    if (is_named && after_.empty() && time_.end == line_.text.size() && gap_.ends_with(' '))
      add(By::end, ".* ", "$");
    constexpr std::ptrdiff_t most_spaces = 20;
    if (std::ranges::count(gap_, ' ') <= most_spaces && !line_.text.starts_with('{'))
      propose_by_place(is_named);
    return std::move(proposals_);
  }

 private:
  // Whether it is a word of the message, and not one of the values in that.
  bool is_fixed(std::string_view word) const {
    constexpr std::size_t longest = 60;
    return !word.empty() && word.size() <= longest && std::ranges::none_of(word, is_digit) &&
           !contains(word, "/") && !contains(word, "\xc2") && contains(masked_, word);
  }

  // Passes over any text, once the first mark of `gap` has ended the group before.
  static std::string skip(std::string_view gap, bool is_first) {
    if (is_first) return "";
    const bool has_mark = !gap.empty() && (gap.front() & 0x80) == 0 && !is_in_word(gap.front());
    return (!has_mark ? "" : gap.front() == ' ' ? " " : literally(gap.substr(0, 1))) + ".*?";
  }

  static std::string from_word_start(std::string_view word) {
    return ((word.front() & 0x80) == 0 && word.front() != '.' ? "\\b" : "") + literally(word);
  }

  std::string lead_to(const TimedLine::Part& part, std::string_view gap, bool is_first) const {
    using enum TimedLine::Kind;
    std::string_view rest = gap;
    const WordAndMarks last = take_last_word(rest);
    if (part.kind == date && !gap.ends_with('"') && !gap.ends_with('='))
      return (is_first ? "^" : "") + by_place(gap);
    if (part.kind == method) return skip(gap, is_first) + "\\b";
    if (gap.empty()) return "^";
    if (!is_first && last.word.empty() && !contains(gap, "-")) return literally(gap);
    const bool is_labelled = starts_with_one_of(last.marks, ":=");
    const bool needs_word =
        part.kind == date || line_.find(method) == nullptr || (part.kind == status && is_labelled);
    if (needs_word && is_fixed(last.word))
      return skip(gap, is_first) + from_word_start(last.word) + literally(last.marks);
    return skip(gap, is_first) + literally(gap.substr(gap.size() - 1));
  }

  std::string group(const TimedLine::Part& part) const {
    std::string pattern = "\\d{3}";
    if (part.kind == TimedLine::Kind::method) pattern = http_methods;
    if (part.kind == TimedLine::Kind::path)
      pattern = line_.find(TimedLine::Kind::method) != nullptr ? R"([^\s"]+)" : R"([\w:]*/[^\s"]*)";
    if (part.kind == TimedLine::Kind::date) {
      const bool is_enclosed = starts_with_one_of(line_.text.substr(part.end), "]\"|");
      pattern = by_place(std::string(line_.at(part)) + ' ');
      pattern.replace(pattern.size() - 2, 2, is_enclosed ? "?" : "");
    }
    return fmt::format("(?P<{}>{})", group_name(part), pattern);
  }

  // The opening may lack the units that the slowest and the fastest have, so any unit will do,
  // unless there is nothing else to know the time by.
  std::string time_pattern(By by) const {
    if (time_.kind != TimedLine::Kind::duration) return R"([\d.]+(?:[eE][-+]\d+)?)";
    const std::string_view text = line_.at(time_);
    static const RE2 exponent(R"(\d[eE][-+]?\d)");
    if (RE2::PartialMatch({text.data(), text.size()}, exponent))
      return R"([\d.]+(?:[eE][-+]?\d+)? ?[a-zµμ]+)";
    if (contains(text, ":")) return R"(\d+:\d\d:\d\d(?:\.\d+)?)";
    static const RE2 spelled_parts(R"((?: [a-z]+|[a-z]{2}|s) ?\d)");
    if (RE2::PartialMatch({text.data(), text.size()}, spelled_parts))
      return R"((?:[\d.]+ ?[a-z]+ ?)+)";
    const bool is_symbol =
        text.find_first_of("eio") == std::string_view::npos;  // Not "sec", "min" or "nanos".
    return std::string(R"((?:\d+[hm] ?)*\d[\d.,]* ?)") +
           (by == By::unit && is_symbol ? R"((?:[nuµμm]?s|m)\b)" : "[a-zµμ]+");
  }

  void add(By by, const std::string& lead, const std::string& trail = "") {
    std::string regex = fmt::format("{}{}(?P<{}>{}){}{}", before_, lead, group_name(time_),
                                    time_pattern(by), trail, after_);
    // It would pass for an option.
    if (regex.starts_with('-')) regex.insert(0, "\\");
    proposals_.push_back({std::move(regex), by});
  }

  // The words before the time, the nearest first, back to the level or the source that the logger
  // has put before the message. Leaves in `rest` what stands before them.
  std::vector<WordAndMarks> message_words(std::size_t most_fixed, std::string_view& rest) const {
    constexpr std::size_t most_words = 8;
    std::vector<WordAndMarks> words;
    for (std::size_t fixed = 0; fixed < most_fixed && words.size() < most_words;) {
      std::string_view earlier = rest;
      const WordAndMarks next = take_last_word(earlier);
      const std::string_view ends = words.empty() ? "]|" : fixed < 2 ? "]|\"';" : "]|\"';:-";
      if (next.word.empty() || is_log_level(next.word) ||
          next.marks.find_first_of(ends) != std::string_view::npos)
        break;
      words.push_back(next);
      rest = earlier;
      fixed += is_fixed(next.word) ? 1 : 0;
      if (most_fixed == 1) break;
    }
    while (!words.empty() && !is_fixed(words.back().word)) words.pop_back();
    return words;
  }

  // `name` is the place among `words` of the one that names the series, if any does.
  std::string spell(std::span<const WordAndMarks> words, std::optional<std::size_t> name) const {
    std::string pattern = skip(gap_, before_.empty());
    for (std::size_t i = words.size(); i-- > 0;) {
      const std::string_view word = words[i].word;
      pattern += i == name               ? R"((?P<name>[^\s(\[]+))"
                 : !is_fixed(word)       ? "\\S+"
                 : i + 1 == words.size() ? from_word_start(word)
                                         : literally(word);
      pattern += i == 0 ? before_number(words[i].marks) : literally(words[i].marks);
    }
    return pattern;
  }

  void propose_by_words(std::size_t most_fixed) {
    std::string_view rest = gap_;
    const std::vector<WordAndMarks> words = message_words(most_fixed, rest);
    if (words.empty()) return;
    add(By::words, spell(words, std::nullopt));
    if (most_fixed == 1) return;
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!is_fixed(words[i].word) || (i == 0 && time_.is_announced)) continue;
      add(i > 0 || contains(words[i].marks, "(") ? By::name : By::label, spell(words, i));
    }
    if (words.size() == 1 || !time_.is_announced || !is_fixed(words.front().word)) return;
    add(By::last_word, spell(std::span(words).first(1), std::nullopt));
    propose_by_phrase();
  }

  // "INFO load user took 3ms" and "INFO save the order took 9ms" are two series.
  void propose_by_phrase() {
    std::string_view rest = gap_;
    const std::vector<WordAndMarks> words = message_words(6, rest);
    const auto is_in_phrase = [&](const WordAndMarks& each) {
      return is_fixed(each.word) && each.marks == " ";
    };
    if (!std::all_of(words.begin() + 1, words.end(), is_in_phrase)) return;
    const WordAndMarks prefix = take_last_word(rest);
    const std::string_view marks = trim(prefix.marks);
    std::string lead = before_.empty() ? "^ *" : literally(prefix.marks);
    if (!prefix.word.empty()) {
      if (marks.empty() && !is_log_level(prefix.word)) return;
      lead = skip(gap_, before_.empty()) +
             (marks.empty() ? "\\b[A-Z]{3,} +" : literally(marks.substr(marks.size() - 1)) + " +");
    }
    add(By::name, fmt::format(R"({}(?P<name>[^\d:|\]-]+) {}{})", lead,
                              literally(words.front().word), before_number(words.front().marks)));
  }

  // Where no word stands before the time, the one after it tells what was timed.
  void propose_by_place(bool is_named) {
    const std::string_view gap =
        gap_.substr(before_.empty() ? std::min(gap_.find_first_not_of(' '), gap_.size()) : 0);
    // "[  12ms]" has one word more than "[1200ms]".
    const std::string_view unpadded = gap.substr(0, gap.find_last_not_of(' ') + 1);
    const bool is_enclosed = unpadded.ends_with('[') || unpadded.ends_with('(');
    const std::string lead =
        (before_.empty() ? "^ *" : "") + (is_enclosed ? by_place(unpadded) + " *" : by_place(gap));
    if (is_named) return add(By::place, lead);
    const std::string_view rest = line_.text.substr(time_.end);
    const auto start = std::ranges::find_if(rest, is_in_word);
    const std::string_view word(start, std::find_if_not(start, rest.end(), is_in_word));
    if (!is_fixed(word) || !after_.empty()) return add(By::place, lead);
    const std::string marks = literally({rest.begin(), start});
    add(By::place, lead, marks + literally(word));
    add(By::label, lead, marks + "(?P<name>\\S+)");
  }

  const TimedLine& line_;
  const TimedLine::Part& time_;
  std::string masked_;
  std::string before_;    // The pattern up to the last detail before the time.
  std::string_view gap_;  // The line between that and the time.
  std::string after_;     // The pattern for the details after the time.
  std::vector<ProposedPattern> proposals_;
};

}  // namespace

std::vector<ProposedPattern> propose_patterns(const TimedLine& line, const TimedLine::Part& time) {
  return PatternWriter(line, time).proposals();
}

std::string group_name(const TimedLine::Part& part) {
  constexpr std::array<std::string_view, 4> details{"ts", "method", "path", "status"};
  if (part.kind <= TimedLine::Kind::status)
    return std::string(details.at(static_cast<std::size_t>(part.kind)));
  return part.unit ? fmt::format("latency_{}", unit_name(*part.unit)) : "latency";
}

}  // namespace latdb

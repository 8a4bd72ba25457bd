#include "src/read/profiles/perf_line.hpp"

#include <algorithm>
#include <vector>

#include "ext/base/text.hpp"
#include "ext/values/timestamp.hpp"

namespace latdb {
namespace {

// The columns that perf gives a field, with the space before it.
constexpr std::size_t address_columns = 17;
constexpr std::size_t period_columns = 10;
constexpr std::size_t thread_columns = 5;

struct PerfWord {
  std::string_view text;
  std::size_t end;      // In its line.
  std::size_t columns;  // With the white space before it.
};

PerfWord perf_word_after(std::string_view line, std::size_t from) {
  std::size_t start = from;
  while (start < line.size() && is_space(line[start])) ++start;
  std::size_t end = start;
  while (end < line.size() && !is_space(line[end])) ++end;
  return {line.substr(start, end - start), end, end - from};
}

bool is_address(std::string_view word) {
  return !word.empty() && word.size() <= 16 && std::all_of(word.begin(), word.end(), [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
  });
}

// "1172.531967:".
bool is_perf_time(std::string_view word) {
  const std::size_t point = word.find('.');
  return word.ends_with(':') && point != std::string_view::npos &&
         is_digits(word.substr(0, point)) &&
         is_digits(word.substr(point + 1, word.size() - point - 2));
}

// "16019", "16019/16020" or "-1".
bool is_thread(std::string_view word) {
  return !word.empty() && is_digit(word.back()) &&
         word.find_first_not_of("0123456789/-") == std::string_view::npos;
}

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && is_thread(word.substr(1, word.size() - 2));
}

std::string_view without_offset(std::string_view name) {
  const std::size_t plus = name.rfind("+0x");
  return plus != std::string_view::npos && is_address(name.substr(plus + 3)) ? name.substr(0, plus)
                                                                             : name;
}

// Drops what -F adds after a frame: its instruction, registers, branches, a physical address.
std::string_view without_later_fields(std::string_view text) {
  for (const std::string_view mark : {" ilen: ", " insn: ", " ABI:"})
    text = text.substr(0, text.find(mark));
  for (const std::string_view binary : {" (/", " (["}) {
    const std::size_t open = text.find(binary);
    int depth = 0;
    for (std::size_t at = open; at < text.size(); ++at) {
      depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
      if (depth == 0 && text.substr(at).starts_with(") ")) return text.substr(0, at + 1);
    }
  }
  return text;
}

// What follows the address. C++ symbols and deleted binaries have parentheses of their own.
PerfFrame frame_after_address(std::string_view text) {
  text = trim(without_later_fields(text));
  PerfFrame frame;
  std::size_t open = text.size();
  for (int depth = 0; text.ends_with(')') && open > 0;) {
    --open;
    depth += text[open] == ')' ? 1 : text[open] == '(' ? -1 : 0;
    if (depth > 0) continue;
    frame.names_binary = open == 0 || text[open - 1] == ' ';
    break;
  }
  if (frame.names_binary) {
    frame.binary = without_offset(text.substr(open + 1, text.size() - open - 2));
    if (frame.binary == "inlined" || frame.binary == "[unknown]") frame.binary = {};
    text = trim(text.substr(0, open));
  }
  if (text != "[unknown]") frame.symbol = without_offset(text);
  return frame;
}

// Removes the address and what follows it from `words`. With -F addr, a data address comes first.
std::optional<PerfFrame> take_frame(std::string_view line, std::vector<PerfWord>& words) {
  const auto is_padded = [](const PerfWord& word) {
    return word.columns >= address_columns && is_address(word.text);
  };
  const auto last = std::find_if(words.rbegin(), words.rend(), is_padded);
  if (last == words.rend()) return std::nullopt;
  const PerfFrame frame = frame_after_address(line.substr(last->end));
  words.erase(std::find_if(words.begin(), words.end(), is_padded), words.end());
  return frame;
}

// A command may end in a colon too, as "tmux:" does, and a tracepoint's arguments follow its name.
std::size_t find_event_word(const std::vector<PerfWord>& words, std::size_t from) {
  for (std::size_t i = from; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    if (word.size() < 2 || !word.ends_with(':')) continue;
    if (from > 0 || i + 1 == words.size() || word.find(':') + 1 < word.size() ||
        (i > 0 && (is_thread(words[i - 1].text) || is_cpu(words[i - 1].text)))) {
      return i;
    }
  }
  return words.size();
}

}  // namespace

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  const PerfWord first = perf_word_after(line, 0);
  // An editor may have turned the tab into spaces.
  const bool is_indented =
      line.starts_with('\t') || (line.starts_with(' ') && first.columns > address_columns);
  if (!is_indented || !is_address(first.text)) return std::nullopt;
  return frame_after_address(line.substr(first.end));
}

PerfHeading parse_perf_heading(std::string_view line) {
  std::vector<PerfWord> words;
  for (PerfWord word = perf_word_after(line, 0); !word.text.empty();
       word = perf_word_after(line, word.end)) {
    words.push_back(word);
  }
  PerfHeading heading;
  heading.frame = take_frame(line, words);

  const auto time = static_cast<std::size_t>(
      std::find_if(words.begin(), words.end(),
                   [](const PerfWord& word) { return is_perf_time(word.text); }) -
      words.begin());
  heading.has_time = time < words.size();
  std::size_t end = find_event_word(words, heading.has_time ? time + 1 : 0);
  if (end < words.size()) heading.event = words[end].text.substr(0, words[end].text.size() - 1);
  if (heading.has_time) {
    if (time + 1 < end) heading.period = parse_digits(words[time + 1].text);
    end = time;
  } else if (end > 0 && words[end - 1].columns >= period_columns &&
             words[end - 1].columns < address_columns - 1) {
    heading.period = parse_digits(words[end - 1].text);
    if (heading.period) --end;
  }

  // -F tod puts a date and a time of day before that.
  if (end > 1 && words[end - 1].text.find(':') != std::string_view::npos &&
      parse_timestamp(words[end - 2].text))
    end -= 2;

  // -F misc puts the processor's mode after the thread.
  if (end > 1 && words[end - 1].text.find_first_not_of("KUHGg") == std::string_view::npos &&
      (is_thread(words[end - 2].text) || is_cpu(words[end - 2].text))) {
    --end;
  }
  if (end > 0 && is_cpu(words[end - 1].text)) --end;
  if (end > 0 && is_thread(words[end - 1].text) && words[end - 1].columns >= thread_columns) --end;
  if (end > 0) heading.command = trim(line.substr(0, words[end - 1].end));
  return heading;
}

}  // namespace latdb

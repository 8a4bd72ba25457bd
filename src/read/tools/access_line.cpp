#include "src/read/tools/access_line.hpp"

#include <algorithm>

#include "ext/values/decimal.hpp"
#include "src/read/syntax/log_time.hpp"

namespace latdb {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Removes the quoted or bracketed text that `rest` starts with, and returns what is inside.
std::string_view take_enclosed(std::string_view& rest) {
  const char closing = rest.front() == '[' ? ']' : '"';
  std::size_t end = 1;
  // Eight bytes at a time up to the end or the first backslash.
  for (std::uint64_t found = 0; found == 0 && end + 8 <= rest.size();) {
    const std::uint64_t word = word_at(rest.data() + end);
    found = bytes_equal(word, closing) | bytes_equal(word, '\\');
    end += static_cast<std::size_t>(std::countr_zero(found) / 8);
  }
  while (end < rest.size() && rest[end] != closing) end += rest[end] == '\\' ? 2 : 1;
  const std::string_view inside = rest.substr(1, end - 1);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return inside;
}

// Several upstream servers give one field with spaces in it: "0.002, 0.004 : 0.001".
std::string_view take_bare(std::string_view& rest) {
  std::size_t end = 0;
  while (true) {
    while (end < rest.size() && !is_space(rest[end])) ++end;
    const bool continues_list = end > 0 && rest[end - 1] == ',' && end + 1 < rest.size() &&
                                (is_digit(rest[end + 1]) || rest[end + 1] == '-');
    if (!continues_list && !rest.substr(end).starts_with(" : ")) break;
    end += continues_list ? 1 : 3;
  }
  std::string_view word = rest.substr(0, end);
  rest.remove_prefix(end);
  if (word.ends_with(',')) word.remove_suffix(1);
  return word;
}

AccessLine::Item take_item(std::string_view& rest) {
  AccessLine::Item item;
  std::size_t length = 0;
  while (length < rest.size() && (is_letter(rest[length]) || rest[length] == '_')) ++length;
  if (length > 0 && length < rest.size() &&
      (rest[length] == '=' || (rest[length] == ':' && !rest.substr(length).starts_with(":/")))) {
    item.key = rest.substr(0, length);
    rest.remove_prefix(length + (rest.substr(length).starts_with(": ") ? 2 : 1));
  }
  item.is_quoted = rest.starts_with('"') || rest.starts_with('[');
  item.text = item.is_quoted ? take_enclosed(rest) : take_bare(rest);
  return item;
}

// OpenStack has a request's id in the brackets, the date near the start, and the client last.
void take_from_log_prefix(AccessLine& entry, std::string_view prefix) {
  if (parse_timestamp(entry.date)) return;
  for (std::string_view rest = prefix; contains(rest, " ");
       rest.remove_prefix(rest.find(' ') + 1)) {
    std::string_view after = rest;
    if (const std::string_view date = take_log_time(after); !date.empty()) {
      entry.date = date;
      entry.client = prefix.ends_with(']') ? "" : prefix.substr(prefix.rfind(' ') + 1);
      return;
    }
  }
}

}  // namespace

[[gnu::flatten]] bool AccessLine::parse(std::string_view line) {
  // The date is the last bracketed field before the first quote.
  const std::size_t quote = line.find(" \"", line.find("] "));
  const std::size_t date_end = line.substr(0, quote).rfind(']');
  const std::size_t date_start = line.substr(0, date_end).rfind('[');
  if (quote == nowhere || date_end == nowhere || date_start == nowhere || line.starts_with('{')) {
    return false;
  }
  client = date_start == 0 ? std::string_view() : line.substr(0, line.find(' '));
  date = line.substr(date_start + 1, date_end - date_start - 1);
  if (!date.empty() && !is_digit(date.front())) take_from_log_prefix(*this, line.substr(0, quote));

  std::string_view rest = line.substr(quote + 1);
  const std::string_view request = take_enclosed(rest);
  const std::size_t space = request.find(' ');
  method = request.substr(0, space);
  if (space == nowhere ||
      !std::all_of(method.begin(), method.end(), [](char c) { return is_upper(c) || c == '-'; })) {
    method = target = {};
  } else {
    target = request.substr(space + 1);
    target = target.substr(0, target.rfind(" HTTP/"));
  }

  items.clear();
  status = {};
  for (rest = trim(rest); !rest.empty(); rest = trim(rest.substr(rest.starts_with(',') ? 1 : 0))) {
    const Item item = take_item(rest);
    if (!status.empty()) {
      items.push_back(item);
    } else if (status = item.text; status.size() != 3 || !is_digits(status)) {
      return false;
    }
  }
  return !status.empty();
}

}  // namespace latdb

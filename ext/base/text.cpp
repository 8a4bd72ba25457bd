#include "ext/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <charconv>
#include <cmath>
#include <cstring>

#include "ext/secrets/masking.hpp"

namespace latdb {

std::string_view trim_loose_ends(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  while (!text.empty()) {
    if (is_space(text.front()) || text.front() == '\0') {
      text.remove_prefix(1);
    } else if (is_space(text.back()) || text.back() == '\0') {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

std::string lowered(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (is_upper(c)) c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool starts_with_one_of(std::string_view text, std::string_view characters) {
  return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

bool contains(std::string_view text, std::string_view part) {
  return part.empty() ||
         (!text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
}

std::optional<std::string> decode_base64(std::string_view text) {
  namespace base64 = boost::beast::detail::base64;
  std::string bytes(text.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  bytes.resize(written);
  return text.find_first_not_of('=', read) == std::string_view::npos ? std::optional(bytes)
                                                                     : std::nullopt;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && !is_space(text[at])) ++at;
    if (at > start) words.push_back(text.substr(start, at - start));
  }
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char previous = ' ';
  const auto in_word = [](char c) { return is_letter(c) || is_digit(c) || (c & 0x80) != 0; };
  for (const char c : name) {
    if (in_word(c)) {
      if (!in_word(previous) || (is_upper(c) && !is_upper(previous) && (previous & 0x80) == 0)) {
        words.emplace_back();
      }
      words.back() += c;
    }
    previous = c;
  }
  for (std::string& word : words) word = lowered(word);
  return words;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string as_shell_word(const std::string& text) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) ||
           std::string_view("_-.,:/").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

std::string as_sentence(std::string_view text) {
  std::string sentence(text);
  if (sentence.empty()) return sentence;
  if (is_letter(sentence.front())) sentence.front() &= ~0x20;
  return sentence.ends_with('.') ? sentence : sentence + '.';
}

std::string in_quotes(std::string_view text) {
  const std::string masked = masked_value(text);
  text = masked;
  std::size_t shown = 80;
  if (text.size() <= shown) return fmt::format("'{}'", text);
  while (shown > 0 && (static_cast<unsigned char>(text[shown]) & 0xc0) == 0x80) --shown;
  return fmt::format("'{}...'", text.substr(0, shown));
}

std::string listed(std::span<const std::string> names) {
  constexpr std::size_t most = 20;
  if (names.size() <= most) return join(names, ", ");
  return fmt::format("{} and {} more", join(names.first(most), ", "), names.size() - most);
}

std::string listed_with_counts(const std::map<std::string, std::int64_t>& counts) {
  std::vector<std::pair<std::string, std::int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> items;
  items.reserve(sorted.size());
  for (const auto& [name, count] : sorted)
    items.push_back(fmt::format("{} ({})", name, with_commas(count)));
  return listed(items);
}

std::string with_commas(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  if (plural.empty()) return fmt::format("{} {}s", with_commas(count), singular);
  return fmt::format("{} {}", with_commas(count), plural);
}

void append_number(std::string& out, Number value) {
  std::array<char, 40> buffer;
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  if (value.is_integer()) {
    out.append(first, std::to_chars(first, last, value.as_integer()).ptr);
    return;
  }
  const double real = value.as_real();
  const bool plain = real == 0 || (std::abs(real) >= 1e-7 && std::abs(real) < 1e16);
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(first, std::to_chars(first, last, real, form).ptr);
  if (plain && real == std::trunc(real)) out += ".0";
}

std::string number_text(Number value) {
  std::string text;
  append_number(text, value);
  return text;
}

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view escaped = "\"\\\b\t\n\f\r";
  constexpr std::string_view escapes = "\"\\btnfr";
  out += '"';
  const std::string_view plain(text.begin(), std::ranges::find_if(text, is_escaped_in_json));
  out += plain;
  for (const char c : text.substr(plain.size())) {
    if (!is_escaped_in_json(c)) {
      out += c;
    } else if (const std::size_t which = escaped.find(c); which != std::string_view::npos) {
      out += '\\';
      out += escapes[which];
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

std::string json_object(const StringMap& members) {
  std::string json = "{";
  for (const auto& [key, value] : members) {
    if (json.size() > 1) json += ',';
    append_json_string(json, key);
    json += ':';
    append_json_string(json, value);
  }
  return json + '}';
}

}  // namespace latdb

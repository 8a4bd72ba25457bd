#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/numbers/number.hpp"

// Small operations on UTF-8 text that every layer needs.
namespace latdb {

using stats::Number;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Removes white space, no-break spaces and padding NULs from both ends.
std::string_view trim_loose_ends(std::string_view text);
// The same, and quick where there is nothing to remove.
inline std::string_view trim(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  const bool is_tight = text.empty() || (is_visible(text.front()) && is_visible(text.back()));
  return is_tight ? text : trim_loose_ends(text);
}
// Lowers ASCII letters only.
std::string lowered(std::string_view text);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
bool starts_with_one_of(std::string_view text, std::string_view characters);
// Quicker than find() where the first character of `part` is common.
bool contains(std::string_view text, std::string_view part);
// Whether `text` is one or more digits.
bool is_digits(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
// Replaces `words` with the parts of `text` between runs of white space.
void split_words(std::string_view text, std::vector<std::string_view>& words);
// The words of `wallTime_us` or `Wall time (us)`, in lower case.
std::vector<std::string> words_of(std::string_view name);
std::string join(std::span<const std::string> parts, std::string_view separator);

// The bytes that `text` spells in base 64, if it does.
std::optional<std::string> decode_base64(std::string_view text);

// `text` as one word of a command line: in single quotes, unless it is plain.
std::string as_shell_word(const std::string& text);

// `text` with a capital at its start and a full stop at its end. Empty text stays so.
std::string as_sentence(std::string_view text);

// For messages, which end up in CI's logs: 'text' in quotes, without secrets, shortened if long.
std::string in_quotes(std::string_view text);
// For messages: "a, b, c", ending in "and 7 more" if long.
std::string listed(std::span<const std::string> names);
// For messages: "a (1,200), b (3)", the commonest first.
std::string listed_with_counts(const std::map<std::string, std::int64_t>& counts);
// "1,234".
std::string with_commas(std::int64_t count);
// "1 sample", "1,234 samples". The plural adds an s unless given.
std::string counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

// The shortest text that reads back as `value`. A real always has a point or an exponent.
void append_number(std::string& out, Number value);
std::string number_text(Number value);

constexpr bool is_escaped_in_json(char c) {
  return (static_cast<unsigned char>(c) < 0x20) | (c == '"') | (c == '\\');
}
void append_json_string(std::string& out, std::string_view text);
// A JSON object of strings with sorted keys: the form of labels and tags.
using StringMap = std::map<std::string, std::string, std::less<>>;
std::string json_object(const StringMap& members);

}  // namespace latdb

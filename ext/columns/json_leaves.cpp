#include "ext/columns/json_leaves.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <utility>

#include "ext/values/decimal.hpp"

namespace latdb {
namespace {

inline bool is_punctuation(char c) {
  static constexpr auto table = [] {
    std::array<bool, 256> marks{};
    for (const char mark : std::string_view(",:{}[] \t\n\v\f\r"))
      marks[static_cast<unsigned char>(mark)] = true;
    return marks;
  }();
  return table[static_cast<unsigned char>(c)];
}

// The end of the string or word that starts at `at`. Null if it is a string that has none.
inline const char* end_of_token(const char* at, const char* end) {
  if (*at != '"') {
    while (at != end && !is_punctuation(*at)) ++at;
    return at;
  }
  // Eight bytes at a time up to the first quote or backslash, since a loop ends where the processor
  // does not expect it to.
  for (; end - at > 8; at += 8) {
    const std::uint64_t word = word_at(at + 1);
    const std::uint64_t found = bytes_equal(word, '"') | bytes_equal(word, '\\');
    if (found == 0) continue;
    at += std::countr_zero(found) / 8;
    break;
  }
  while (++at != end) {
    if (*at == '"') return at + 1;
    if (*at == '\\' && ++at == end) break;
  }
  return nullptr;
}

// Keys are too short to repay a call of memcmp.
inline bool are_same_bytes(const char* at, std::string_view text) {
  if (text.size() < 8 || text.size() > 16) return std::string_view(at, text.size()) == text;
  const std::size_t last = text.size() - 8;
  return word_at(at) == word_at(text.data()) && word_at(at + last) == word_at(text.data() + last);
}

bool is_before_colon(const char* at, const char* end) {
  while (at != end && is_space(*at)) ++at;
  return at != end && *at == ':';
}

void append_code_point(std::string& out, unsigned code) {
  const unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((following == 0 ? 0 : 0xff80U >> following) | code >> (6 * following));
  for (unsigned left = following; left-- > 0;)
    out += static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
}

unsigned take_code_unit(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, 4);
  unsigned unit = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16);
  rest.remove_prefix(digits.size());
  return unit;
}

}  // namespace

bool cut_out_leaves(std::string_view json, std::vector<std::string_view>& leaves,
                    std::string& layout) {
  leaves.clear();
  layout.clear();
  const char* const end = json.data() + json.size();
  const char* copied = json.data();
  for (const char* at = copied; at != end;) {
    if (is_punctuation(*at)) {
      ++at;
      continue;
    }
    const char* const after = end_of_token(at, end);
    if (after == nullptr || (after != end && !is_punctuation(*after))) return false;
    if (!is_before_colon(after, end)) {
      layout.append(copied, at) += '0';
      leaves.emplace_back(at, copied = after);
    }
    at = after;
  }
  layout.append(copied, end);
  return true;
}

std::vector<std::string> text_between_leaves(std::string_view layout) {
  std::vector<std::string_view> holes;
  std::string same_layout;
  cut_out_leaves(layout, holes, same_layout);
  std::vector<std::string> between;
  between.reserve(holes.size() + 1);
  const char* at = layout.data();
  for (const std::string_view hole : holes)
    between.emplace_back(std::exchange(at, hole.data() + hole.size()), hole.data());
  between.emplace_back(at, layout.data() + layout.size());
  return between;
}

bool match_layout(std::string_view json, std::span<const std::string> between,
                  std::vector<std::string_view>& leaves) {
  leaves.resize(between.size() - 1);
  const char* at = json.data();
  const char* const end = at + json.size();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const std::string& text = between[i];
    if (end - at <= std::ssize(text) || !are_same_bytes(at, text)) return false;
    const char* const start = at + text.size();
    if ((at = end_of_token(start, end)) == nullptr || at == start) return false;
    leaves[i] = {start, at};
  }
  return std::string_view(at, end) == between.back();
}

std::optional<std::vector<std::string>> leaf_names(std::string_view json) {
  struct Level {
    std::size_t path_size;
    bool is_array;
    std::size_t index = 0;
  };
  if (!trim(json).starts_with('{')) return std::nullopt;
  std::vector<Level> levels;
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  std::string path;
  const char* const end = json.data() + json.size();
  for (const char* at = json.data(); at != end;) {
    const char c = *at;
    if (c != '{' && !is_space(c) && levels.empty()) return std::nullopt;
    if (c == '{' || c == '[') levels.push_back({path.size(), c == '['});
    if (c == '}' || c == ']') levels.pop_back();
    if ((c == '[' || c == ',') && levels.back().is_array) {
      path.resize(levels.back().path_size);
      path += fmt::format("[{}]", levels.back().index++);
    }
    const char* const after = is_punctuation(c) ? at + 1 : end_of_token(at, end);
    if (after == nullptr) return std::nullopt;
    if (!is_punctuation(c) && is_before_colon(after, end)) {
      path.resize(levels.back().path_size);
      (path += levels.size() > 1 ? "." : "") += leaf_text({at, after});
    } else if (!is_punctuation(c)) {
      std::string name = path;
      while (uses[name]++ > 0)
        name = fmt::format("{}#{}", path, name == path ? uses[path] : ++uses[path]);
      names.push_back(std::move(name));
    }
    at = after;
  }
  return levels.empty() ? std::optional(std::move(names)) : std::nullopt;
}

std::string leaf_text(std::string_view leaf) {
  if (leaf.size() < 2 || leaf.front() != '"') return std::string(leaf);
  std::string text;
  std::string_view rest = leaf.substr(1, leaf.size() - 2);
  for (std::size_t slash = 0;
       (slash = rest.find('\\')) != std::string_view::npos && slash + 1 < rest.size();) {
    text += rest.substr(0, slash);
    const char letter = rest[slash + 1];
    rest.remove_prefix(slash + 2);
    if (letter != 'u') {
      const std::size_t control = std::string_view("bfnrt").find(letter);
      text += control == std::string_view::npos ? letter : "\b\f\n\r\t"[control];
      continue;
    }
    unsigned code = take_code_unit(rest);
    if (code >> 10 == 0xd800 >> 10 && rest.starts_with("\\u")) {
      rest.remove_prefix(2);
      code = 0x10000 + ((code & 0x3ff) << 10 | (take_code_unit(rest) & 0x3ff));
    }
    append_code_point(text, code);
  }
  return text += rest;
}

StringMap flat_members(std::string_view json) {
  StringMap members;
  std::vector<std::string_view> leaves;
  std::string layout;
  if (json == "{}" || !cut_out_leaves(json, leaves, layout)) return members;
  std::vector<std::string> names = leaf_names(layout).value_or(std::vector<std::string>());
  for (std::size_t i = 0; i < std::min(names.size(), leaves.size()); ++i) {
    members.emplace(std::move(names[i]), leaf_text(leaves[i]));
  }
  return members;
}

}  // namespace latdb

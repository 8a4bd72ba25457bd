#include "ext/secrets/sql_tokens.hpp"

#include <algorithm>
#include <array>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr bool is_in_identifier(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

// Equal for words that differ only in case. 0 for one that has more than 12 letters, or other
// characters.
constexpr std::uint64_t word_code(std::string_view word) {
  std::uint64_t code = 0;
  for (const char c : word) {
    if (!is_letter(c) || word.size() > 12) return 0;
    code = code << 5 | static_cast<unsigned>(c & 31);
  }
  return code;
}

// A hash table of codes, with 0 for an empty slot.
using KeywordTable = std::array<std::uint64_t, 1024>;

// The slot that has `code`, or else the one that would take it.
constexpr std::size_t slot_for(const KeywordTable& table, std::uint64_t code) {
  std::size_t slot = code % 1021;
  while (table[slot] != 0 && table[slot] != code) slot = (slot + 1) % table.size();
  return slot;
}

bool is_sql_keyword(std::uint64_t code) {
  // The usual ones that are seldom also the names of tables, columns or functions.
  static constexpr auto keywords = [] {
    constexpr std::array words{
        "add",        "all",       "alter",       "analyze",   "and",       "array",
        "as",         "asc",       "begin",       "between",   "by",        "call",
        "cascade",    "case",      "collate",     "column",    "commit",    "conflict",
        "constraint", "copy",      "create",      "cross",     "database",  "deallocate",
        "declare",    "default",   "delete",      "desc",      "describe",  "discard",
        "distinct",   "do",        "drop",        "duplicate", "else",      "end",
        "except",     "execute",   "exists",      "explain",   "false",     "fetch",
        "for",        "force",     "foreign",     "from",      "full",      "grant",
        "group",      "having",    "if",          "ignore",    "ilike",     "in",
        "index",      "inner",     "insert",      "intersect", "interval",  "into",
        "is",         "join",      "key",         "lateral",   "left",      "like",
        "limit",      "lock",      "locked",      "merge",     "not",       "nothing",
        "nowait",     "null",      "nulls",       "offset",    "on",        "only",
        "or",         "order",     "outer",       "over",      "partition", "prepare",
        "primary",    "recursive", "references",  "release",   "replace",   "reset",
        "returning",  "revoke",    "right",       "rollback",  "savepoint", "select",
        "set",        "show",      "skip",        "start",     "table",     "tables",
        "then",       "to",        "transaction", "true",      "truncate",  "union",
        "unique",     "update",    "use",         "using",     "vacuum",    "values",
        "view",       "when",      "where",       "with"};
    KeywordTable table{};
    for (const std::string_view word : words)
      table[slot_for(table, word_code(word))] = word_code(word);
    return table;
  }();
  return keywords[slot_for(keywords, code)] != 0;
}

bool is_word_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word_code(word), word_code) > 0;
}

}  // namespace

std::optional<SqlToken> SqlTokens::next() {
  const std::size_t size = rest_.size();
  for (std::size_t gap = 0; !rest_.empty() && (gap = gap_length()) > 0;) rest_.remove_prefix(gap);
  if (rest_.empty()) return std::nullopt;
  const bool is_after_gap = rest_.size() < size;
  last_ = take_token();
  last_.is_after_gap = is_after_gap;
  return last_;
}

SqlToken SqlTokens::take(SqlToken::Kind kind, std::size_t length) {
  const SqlToken token{kind, rest_.substr(0, length)};
  rest_.remove_prefix(token.text.size());
  return token;
}

SqlToken SqlTokens::take_token() {
  const char first = rest_.front();
  if (first == '\'' || (is_mysql_ && first == '"'))
    return take(SqlToken::literal, quoted_length(0, is_mysql_));
  if (first == (is_mysql_ ? '`' : '"')) return take(SqlToken::quoted_name, quoted_length(0, false));
  if (const std::size_t length = first == '$' && !is_mysql_ ? dollar_length() : number_length())
    return take(SqlToken::literal, length);
  if (is_in_identifier(first) || (is_mysql_ && first == '@')) return take_word();
  return take(SqlToken::sign, sign_length());
}

SqlToken SqlTokens::take_word() {
  std::size_t end = rest_.starts_with("@@") ? 2 : 1;
  while (end < rest_.size() && is_in_identifier(rest_[end])) ++end;
  const std::string_view word = rest_.substr(0, end);
  if (rest_.substr(end).starts_with('\'') &&
      (word.front() == '_' || is_word_among(word, {"e", "x", "b", "n"})))
    return take(SqlToken::literal, quoted_length(end, is_mysql_ || is_word_among(word, {"e"})));
  const std::uint64_t code = word_code(word);
  if (last_.is('.') || !is_sql_keyword(code)) return take(SqlToken::name, end);
  constexpr std::array values{word_code("null"), word_code("true"), word_code("false")};
  const bool is_value =
      std::ranges::count(values, code) > 0 && !is_word_among(last_.text, {"is", "not"});
  return take(is_value ? SqlToken::literal : SqlToken::keyword, end);
}

std::size_t SqlTokens::length_through(std::string_view closing, std::size_t from) const {
  const std::size_t at = rest_.find(closing, from);
  return at == std::string_view::npos ? rest_.size() : at + closing.size();
}

std::size_t SqlTokens::gap_length() const {
  if (is_space(rest_.front())) return 1;
  if (rest_.starts_with("/*")) return length_through("*/", 2);
  const bool is_comment =
      is_mysql_ ? rest_.starts_with('#') || rest_.starts_with("-- ") : rest_.starts_with("--");
  return is_comment ? length_through("\n", 0) : 0;
}

std::size_t SqlTokens::quoted_length(std::size_t from, bool has_escapes) const {
  const char quote = rest_[from];
  for (std::size_t at = from + 1; at < rest_.size(); ++at) {
    if (rest_[at] == quote && !rest_.substr(at + 1).starts_with(quote)) return at + 1;
    if (rest_[at] == quote || (has_escapes && rest_[at] == '\\')) ++at;
  }
  return rest_.size();
}

std::size_t SqlTokens::number_length() const {
  // After a name, a value or a closing bracket, a minus subtracts.
  const bool is_signed =
      rest_.front() == '-' &&
      (last_.kind == SqlToken::sign
           ? !last_.is(')') && !last_.is(']') && !last_.is('?')
           : is_word_among(last_.text, {"select", "and", "or", "between", "when", "then", "else"}));
  std::size_t at = is_signed ? 1 : 0;
  if (rest_.substr(at).starts_with('.')) ++at;
  if (at == rest_.size() || !is_digit(rest_[at])) return 0;
  while (at < rest_.size() &&
         (is_in_identifier(rest_[at]) || rest_[at] == '.' ||
          ((rest_[at] == '-' || rest_[at] == '+') && (rest_[at - 1] | ' ') == 'e'))) {
    ++at;
  }
  return at;
}

// $1, $$text$$ or $tag$text$tag$.
std::size_t SqlTokens::dollar_length() const {
  std::size_t end = 1;
  while (end < rest_.size() && rest_[end] != '$' && is_in_identifier(rest_[end])) ++end;
  if (is_digits(rest_.substr(1, end - 1))) return end;
  return rest_.substr(end).starts_with('$') ? length_through(rest_.substr(0, end + 1), end + 1) : 0;
}

// An operator may have several characters, as <=, ->> and :: do. In a=-1 the minus is none of them.
std::size_t SqlTokens::sign_length() const {
  if (rest_.starts_with("::") || rest_.starts_with(":=")) return 2;
  const std::string_view signs = is_mysql_ ? "<>=!|&" : "<>=!|&~*@#";
  const auto goes_on = [&](std::size_t at) {
    return signs.find(rest_[at]) != std::string_view::npos || rest_.substr(at).starts_with("->");
  };
  std::size_t end = 0;
  while (end < rest_.size() && goes_on(end)) ++end;
  return std::max<std::size_t>(end, 1);
}

}  // namespace latdb

#include "ext/secrets/statement.hpp"

#include <algorithm>
#include <utility>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr bool is_in_identifier(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

class StatementScanner {
 public:
  StatementScanner(std::string_view statement, SqlDialect dialect)
      : rest_(statement), is_mysql_(dialect == SqlDialect::mysql) {}

  std::string scan() && {
    while (!rest_.empty()) {
      if (const std::size_t gap = gap_length()) {
        take(gap);
        is_after_gap_ = true;
      } else if (const std::size_t length = literal_length()) {
        take(length);
        add_literal();
      } else {
        add_token(take(token_length()));
      }
    }
    out_.erase(out_.find_last_not_of("; ") + 1);
    return std::move(out_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // These give the length of what the rest starts with, or 0. What is left open runs to the end.
  std::size_t length_through(std::string_view closing, std::size_t from) const {
    const std::size_t at = rest_.find(closing, from);
    return at == std::string_view::npos ? rest_.size() : at + closing.size();
  }

  std::size_t gap_length() const {
    if (is_space(rest_.front())) return 1;
    if (rest_.starts_with("/*")) return length_through("*/", 2);
    const bool is_comment =
        is_mysql_ ? rest_.starts_with('#') || rest_.starts_with("-- ") : rest_.starts_with("--");
    return is_comment ? length_through("\n", 0) : 0;
  }

  std::size_t word_length(std::size_t from = 0) const {
    while (from < rest_.size() && is_in_identifier(rest_[from])) ++from;
    return from;
  }

  std::size_t quoted_length(std::size_t from, bool has_escapes) const {
    const char quote = rest_[from];
    for (std::size_t at = from + 1; at < rest_.size(); ++at) {
      if (rest_[at] == quote && !rest_.substr(at + 1).starts_with(quote)) return at + 1;
      if (rest_[at] == quote || (has_escapes && rest_[at] == '\\')) ++at;
    }
    return rest_.size();
  }

  std::size_t number_length() const {
    // After a name or a closing bracket, a minus subtracts.
    const bool is_signed =
        rest_.front() == '-' && !out_.empty() &&
        (std::string_view("(,=<>+-*/[").find(out_.back()) != std::string_view::npos ||
         is_one_of(last_word_, {"select", "and", "or", "between", "then", "else"}));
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
  std::size_t dollar_length() const {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '$' && is_in_identifier(rest_[end])) ++end;
    if (is_digits(rest_.substr(1, end - 1))) return end;
    return rest_.substr(end).starts_with('$') ? length_through(rest_.substr(0, end + 1), end + 1)
                                              : 0;
  }

  std::size_t literal_length() const {
    const char first = rest_.front();
    if (first == '\'' || (is_mysql_ && first == '"')) return quoted_length(0, is_mysql_);
    if (first == '$' && !is_mysql_) return dollar_length();
    if (!is_letter(first) && first != '_') return number_length();
    const std::size_t end = word_length();
    const std::string word = lowered(rest_.substr(0, end));
    if (rest_.substr(end).starts_with('\'') &&
        (first == '_' || is_one_of(word, {"e", "x", "b", "n"})))
      return quoted_length(end, is_mysql_ || word == "e");
    return is_one_of(word, {"null", "true", "false"}) && !is_one_of(last_word_, {"is", "not"}) ? end
                                                                                               : 0;
  }

  std::size_t token_length() const {
    const bool is_quoted = rest_.front() == (is_mysql_ ? '`' : '"');
    return is_quoted ? quoted_length(0, false) : std::max<std::size_t>(word_length(), 1);
  }

  void add_literal() {
    if (!out_.ends_with("?,")) return add_token("?");
    out_.pop_back();
    is_after_gap_ = false;
  }

  void add_token(std::string_view token) {
    const bool hugs = is_one_of(token, {",", ")", ";"}) || out_.empty() || out_.back() == '(';
    if (std::exchange(is_after_gap_, false) && !hugs) out_ += ' ';
    out_ += token;
    last_word_ = lowered(token);
    // The rows of VALUES.
    for (const std::string_view repeat : {"(?), (?)", "(?),(?)"}) {
      if (out_.ends_with(repeat)) out_.resize(out_.size() - repeat.size() + 3);
    }
  }

  std::string_view rest_;
  bool is_mysql_;
  std::string out_;
  std::string last_word_;
  bool is_after_gap_ = false;
};

bool is_sql_verb(std::string_view word) {
  return word.size() <= 7 &&
         (is_one_of(lowered(word),
                    {"select", "insert", "update", "delete", "with", "create", "alter"}) ||
          is_one_of(word, {"CALL", "COPY", "DECLARE", "DO", "EXEC", "EXECUTE", "EXPLAIN", "GRANT",
                           "MERGE", "PREPARE", "REPLACE", "SET", "VALUES"}));
}

bool has_any_part(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

// Where `text` ends, if it follows an `opening` quote. Single quotes are also those of literals.
std::size_t end_of_argument(std::string_view text, char opening) {
  if (opening == '\'') return std::min(text.find("' --"), text.rfind('\''));
  std::size_t end = opening == '"' ? 0 : text.size();
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  return end;
}

// `text` starts with a verb.
bool goes_on_as_sql(std::string_view text) {
  std::string lower = lowered(text);
  std::ranges::replace_if(lower, is_space, ' ');
  if (lower.find(" /") == lower.find(' ') && !contains(lower, " /*")) return false;  // DELETE /a.
  const auto opens_call = [](char name, char next) { return is_letter(name) && next == '('; };
  return has_any_part(lower, {" '", "('", "='", ",'", " e'", "$$", " where ", " values (",
                              " values(", " identified "}) ||
         (contains(lower, " set ") && contains(lower, "=")) ||
         (is_upper(text[1]) && (has_any_part(lower, {" from ", " = "}) ||
                                std::ranges::adjacent_find(lower, opens_call) != lower.end()));
}

}  // namespace

std::string without_literals(std::string_view statement, SqlDialect dialect) {
  return StatementScanner(statement, dialect).scan();
}

std::string_view find_statement(std::string_view text) {
  if (text.find(' ') == std::string_view::npos) return {};
  char before = '\n';  // The last character that is no space or tab.
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_letter(text[at]) && starts_with_one_of({&before, 1}, "\n\"'=:;(/")) {
      std::string_view rest = text.substr(at);
      const auto* const end = std::ranges::find_if_not(rest, is_letter);
      if (end != rest.end() && is_space(*end) && is_sql_verb({rest.begin(), end})) {
        rest = rest.substr(0, end_of_argument(rest, before));
        return goes_on_as_sql(rest) ? rest : std::string_view();
      }
    }
    if (text[at] != ' ' && text[at] != '\t') before = text[at];
  }
  return {};
}

SqlDialect likely_dialect(std::string_view statement) {
  const bool quotes_names =
      has_any_part(lowered(statement), {"\".\"", "from \"", "into \"", "update \"", "table \""});
  return !quotes_names && has_any_part(statement, {"\"", "\\'"}) ? SqlDialect::mysql
                                                                 : SqlDialect::postgres;
}

}  // namespace latdb

#include "ext/secrets/statement.hpp"

#include <algorithm>
#include <utility>

#include "ext/base/text.hpp"
#include "ext/secrets/sql_tokens.hpp"

namespace latdb {
namespace {

enum class Letters : std::uint8_t { as_written, upper, lower };

// Puts tokens on a line. In a list, it leaves out an element with a literal that reads as the one
// before it, so lists of any length give one text: (?), (?::date) or VALUES (?, now()).
class SqlLine {
 public:
  SqlLine() { text_.reserve(128); }

  bool ends_with(auto end) const { return text_.ends_with(end); }

  void add(const SqlToken& token, bool is_spaced, Letters letters = Letters::as_written) {
    const bool closes = token.is(')') || token.is(']');
    // The first keyword in an element may as well be what follows the list.
    if (closes || token.is(',') || token.is(';') ||
        (token.kind == SqlToken::keyword && !std::exchange(list_.has_keyword, true)))
      drop_repeat();
    if (is_spaced && !text_.empty()) text_ += ' ';
    const std::size_t start = text_.size();
    for (const char c : token.kind == SqlToken::literal ? "?" : token.text) {
      const bool stays = letters == Letters::as_written || !is_letter(c);
      text_ += stays ? c : static_cast<char>(letters == Letters::upper ? c & ~' ' : c | ' ');
    }
    if (token.is(',')) {
      list_ = {list_.comma == 0 ? list_.previous : list_.comma + 1, start};
    } else if (token.is('(') || token.is('[')) {
      if (outer_lists_.size() < most_depth) outer_lists_.push_back(list_);
      list_ = {text_.size()};
    } else if (closes && !outer_lists_.empty()) {
      list_ = outer_lists_.back();
      outer_lists_.pop_back();
    }
  }

  std::string finish() && {
    drop_repeat();
    text_.erase(text_.find_last_not_of("; ") + 1);
    return std::move(text_);
  }

 private:
  static constexpr std::size_t most_depth = 1000;

  // Places in the text.
  struct List {
    std::size_t previous = 0;  // Where the element before the comma starts.
    std::size_t comma = 0;     // The last, or 0 if there is none.
    bool has_keyword = false;  // After that.
  };

  void drop_repeat() {
    if (list_.comma == 0) return;
    const std::string_view text = text_;
    const std::string_view previous = text.substr(list_.previous, list_.comma - list_.previous);
    std::string_view last = text.substr(list_.comma + 1);
    if (last.starts_with(' ')) last.remove_prefix(1);
    if (!previous.ends_with(last) || last.find('?') == std::string_view::npos) return;
    const std::string_view lead = previous.substr(0, previous.size() - last.size());
    if (!lead.empty() && lead.back() != ' ' && !(last.starts_with('(') && is_letter(lead.back())))
      return;
    text_.resize(std::exchange(list_.comma, 0));
  }

  std::string text_;
  List list_;
  std::vector<List> outer_lists_;
};

bool has_space_between(const SqlToken& left, const SqlToken& right, bool names_table) {
  if (right.is('(') && (left.kind == SqlToken::name || left.kind == SqlToken::quoted_name))
    return names_table;
  if (right.is('(') && is_one_of(lowered(left.text), {"database", "left", "replace", "right"}))
    return false;  // These keywords are functions too.
  const char end = left.kind == SqlToken::sign ? left.text.back() : ' ';
  const char start = right.kind == SqlToken::sign ? right.text.back() : ' ';
  return end != '(' && end != '[' && end != '.' && end != ':' && start != ',' && start != ';' &&
         start != ')' && start != '[' && start != ']' && start != '.' && start != ':';
}

// MySQL's `items` is items.
std::string_view without_idle_quotes(std::string_view quoted) {
  const std::string_view name = quoted.substr(1, quoted.size() - 2);
  const std::optional<SqlToken> token = SqlTokens(name, SqlDialect::mysql).next();
  return token && token->kind == SqlToken::name && token->text == name && quoted.ends_with('`')
             ? name
             : quoted;
}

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
  SqlLine line;
  SqlTokens tokens(statement, dialect);
  while (const std::optional<SqlToken> token = tokens.next()) {
    const bool hugs = token->is(',') || token->is(')') || token->is(';') || line.ends_with('(');
    line.add(*token, token->is_after_gap && !hugs);
  }
  return std::move(line).finish();
}

std::string statement_name(std::string_view statement, SqlDialect dialect) {
  SqlLine line;
  SqlTokens tokens(statement, dialect);
  SqlToken previous;
  bool names_table = false;  // As in INTO shop.items (id), where no function is called.
  for (std::optional<SqlToken> token = tokens.next(), next; token; token = next) {
    next = tokens.next();
    const bool is_called = token->kind == SqlToken::name && next && next->is('(') && !names_table;
    Letters letters = Letters::as_written;
    if (token->kind == SqlToken::keyword) {
      letters = Letters::upper;
    } else if (token->kind == SqlToken::name && (dialect == SqlDialect::postgres || is_called)) {
      letters = Letters::lower;
    } else if (token->kind == SqlToken::quoted_name && dialect == SqlDialect::mysql) {
      token->text = without_idle_quotes(token->text);
    } else if (token->text == "!=") {
      token->text = "<>";
    }
    line.add(*token, has_space_between(previous, *token, names_table), letters);
    if (token->kind == SqlToken::keyword) {
      names_table = line.ends_with(" INTO") || line.ends_with(" TABLE");
    } else if (token->kind == SqlToken::sign && !token->is('.')) {
      names_table = false;
    }
    previous = *token;
  }
  return std::move(line).finish();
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

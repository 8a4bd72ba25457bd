#pragma once

#include <optional>

#include "ext/secrets/statement.hpp"

namespace latdb {

struct SqlToken {
  // A literal may also be a parameter, such as $1.
  enum Kind : std::uint8_t { sign, keyword, name, quoted_name, literal };

  bool is(char only) const { return kind == sign && text.size() == 1 && text.front() == only; }

  Kind kind = sign;
  std::string_view text = ";";
  bool is_after_gap = false;  // White space or a comment.
};

// Cuts a statement into tokens. A quote or a comment that is left open runs to the end.
class SqlTokens {
 public:
  SqlTokens(std::string_view statement, SqlDialect dialect)
      : rest_(statement), is_mysql_(dialect == SqlDialect::mysql) {}

  std::optional<SqlToken> next();

 private:
  SqlToken take(SqlToken::Kind kind, std::size_t length);
  SqlToken take_token();
  SqlToken take_word();

  // These give the length of what the rest starts with, or 0.
  std::size_t length_through(std::string_view closing, std::size_t from) const;
  std::size_t gap_length() const;
  std::size_t quoted_length(std::size_t from, bool has_escapes) const;
  std::size_t number_length() const;
  std::size_t dollar_length() const;
  std::size_t sign_length() const;

  std::string_view rest_;
  bool is_mysql_;
  SqlToken last_;
};

}  // namespace latdb

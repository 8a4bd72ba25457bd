#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace latdb {

// They quote in different ways.
enum class SqlDialect : std::uint8_t { postgres, mysql };

// An SQL statement on one line, with a ? for each literal, parameter or list of them, and without
// comments.
//
//   SELECT * FROM t2 WHERE a = 'x' AND b IN (1, 2);   SELECT * FROM t2 WHERE a = ? AND b IN (?)
std::string without_literals(std::string_view statement, SqlDialect dialect);
// The same in one spelling, whatever the statement's spaces and the case of its keywords. Names
// keep their case where the dialect minds it.
//
//   select COUNT( * ) from t where id=1   SELECT count(*) FROM t WHERE id = ?
std::string statement_name(std::string_view statement, SqlDialect dialect);

// The SQL in a text of unknown kind, as in psql -c "SELECT ...", or nothing. A verb is not enough,
// since benchmarks have names such as "insert 1000 rows".
std::string_view find_statement(std::string_view text);
// MySQL if that would take more of `statement` for literals, and they are not plainly names.
SqlDialect likely_dialect(std::string_view statement);

}  // namespace latdb

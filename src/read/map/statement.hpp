#pragma once

#include <string>
#include <string_view>

#include "src/read/options.hpp"

namespace latdb {

// An SQL statement on one line, with a ? for each literal, parameter or list of them, and without
// comments. `dialect` is postgres or mysql, which quote in different ways.
//
//   SELECT * FROM t2 WHERE a = 'x' AND b IN (1, 2);   SELECT * FROM t2 WHERE a = ? AND b IN (?)
std::string without_literals(std::string_view statement, NameStyle dialect);

}  // namespace latdb

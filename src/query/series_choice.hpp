#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"

// Which series a command is about.
namespace latdb {

// --name, any number of times. Each is a series' name, or a pattern in which * stands for any text.
struct SeriesChoice {
  // Throws, with the names that exist, if one matches nothing in the runs.
  void check(Database& database, const std::vector<std::string>& runs) const;
  // On the column `name`.
  SqlCondition condition() const;

  std::vector<std::string> names;
};

}  // namespace latdb

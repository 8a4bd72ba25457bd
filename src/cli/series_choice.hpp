#pragma once

#include <string>
#include <vector>

#include "src/cli/command.hpp"
#include "src/store/file/database.hpp"

// Which runs and series a picture shows.
namespace latdb {

// SQL for whether the column `name` matches `name`, in which * stands for any text.
std::string name_condition(const std::string& name);

// How many runs the arguments of `hist` or `html` stand for. Throws if more than two.
std::size_t one_or_two_runs(const std::vector<std::string>& arguments);

// --name, any number of times. Each is a series' name, or a pattern in which * stands for any text.
class SeriesChoice {
 public:
  void declare(Arguments& arguments);
  // Throws, with the names that exist, if one matches nothing in the runs.
  void check(Database& database, const std::vector<std::string>& runs) const;
  // SQL over the column `name`.
  std::string condition() const;

 private:
  std::vector<std::string> names_;
};

}  // namespace latdb

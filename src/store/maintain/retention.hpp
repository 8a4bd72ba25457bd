#pragma once

#include <string>
#include <vector>

#include "src/store/file/database.hpp"

namespace latdb {

// Which runs to keep as they are: the options of `rm` and `pack`.
struct Retention {
  std::string cutoff;             // As runs store their time. Empty if there is none.
  std::int64_t keep = -1;         // How many of the latest, whatever their age.
  std::vector<std::string> tags;  // KEY=VALUE. Runs that lack one are not looked at.
};

// The runs that `retention` lets go, oldest first.
std::vector<std::string> expired_runs(Database& database, const Retention& retention);

// A file restored from a dump cannot give pages back one by one until it has been rewritten.
void vacuum_if_needed(Database& database);

}  // namespace latdb

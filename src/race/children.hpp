#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/race/keeper.hpp"

namespace latdb {

struct ChildCommand {
  std::string text;                    // For /bin/sh.
  std::vector<std::string> variables;  // NAME=VALUE, beside those that latdb has.
  std::string out;                     // The paths of files that exist.
  std::string errors;
  std::optional<double> timeout_s;
};

struct Ending {
  std::int64_t wall_ns = 0;
  std::string failure;  // Such as "exited with 3". Empty if it exited with 0.
};

// Runs commands one at a time. They stay in latdb's process group, so that the terminal and a CI
// runner reach them. When this ends, or latdb is killed, every process that they started ends too,
// and `folder` is removed.
class Children {
 public:
  explicit Children(const std::filesystem::path& folder);

  // Gives up on the command, and leaves it running, at its timeout or at a deferred stop signal.
  Ending run(const ChildCommand& command) const;

 private:
  Keeper keeper_;
};

}  // namespace latdb

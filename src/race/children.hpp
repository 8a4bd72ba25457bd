#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/descriptor.hpp"

namespace latdb {

struct ChildCommand {
  std::string text;                    // For /bin/sh.
  std::vector<std::string> variables;  // NAME=VALUE, beside those that latdb has.
  const Descriptor& out;
  const Descriptor& errors;
  std::optional<double> timeout_s;
};

struct Ending {
  std::int64_t wall_ns = 0;
  std::string failure;  // Such as "exited with 3". Empty if it exited with 0.
};

// Runs commands one at a time. They stay in latdb's process group, so that the terminal and a CI
// runner reach them. When this ends, so does every process that they started, even one that has
// left the group or lost its parent.
class Children {
 public:
  Children();
  ~Children();
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;

  // Gives up on the command, and leaves it running, at its timeout or at a deferred stop signal.
  Ending run(const ChildCommand& command) const;

 private:
  // All but the `inherited_` and theirs.
  std::vector<pid_t> descendants() const;

  std::set<pid_t> inherited_;  // From the program that became latdb, as a shell's >(tee) is.
};

}  // namespace latdb

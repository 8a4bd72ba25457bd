#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/race/keeper.hpp"

namespace latdb {

struct ChildCommand {
  std::string text;  // For /bin/sh.
  std::string out;   // The paths of files that exist. They may be the same.
  std::string errors;
  std::string folder{};  // Where it runs, if not where latdb does.
  // NAME=VALUE, beside those that latdb has. A NAME alone takes that one away.
  std::vector<std::string> variables{};
};

struct Ending {
  std::string failure;  // Such as "exited with 3". Empty if it exited with 0.
  std::int64_t wall_ns = 0;
  // These two take in the processes that it waited for: their sum, and their maximum.
  std::int64_t cpu_us = 0;
  std::int64_t peak_bytes = 0;
};

// Runs commands. They stay in latdb's process group, so that the terminal and a CI
// runner reach them. When this ends, or latdb is killed, every process that they started ends too,
// and `folder` is removed.
class Children {
 public:
  explicit Children(const std::filesystem::path& folder);

  // Starts them in order, and waits for all. With a `core`, which counts round those that latdb may
  // use, they share that one. Gives up, and leaves them running, at the timeout or at a deferred
  // stop signal; nothing more can be run then.
  std::vector<Ending> run(std::span<const ChildCommand> commands, std::optional<double> timeout_s,
                          std::optional<std::size_t> core = std::nullopt) const;

 private:
  Keeper keeper_;
};

}  // namespace latdb

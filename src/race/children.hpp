#pragma once

#include "src/race/execution.hpp"
#include "src/race/keeper.hpp"

namespace latdb {

constexpr std::string_view past_timeout = "ran past --timeout";  // An Ending's failure.

// Runs commands. They stay in latdb's process group, so that the terminal and a CI
// runner reach them. When this ends, or latdb is killed, every process that they started ends too,
// and `folder` is removed.
class Children {
 public:
  explicit Children(const std::filesystem::path& folder);

  // As execute(), but gives up and leaves them running at the timeout, or at a deferred stop
  // signal. Nothing more can be run then.
  std::vector<Ending> run(std::span<const ChildCommand> commands, std::optional<double> timeout_s,
                          std::optional<std::size_t> core = std::nullopt) const;
  Ending run(const ChildCommand& command, std::optional<double> timeout_s = std::nullopt) const {
    return run({&command, 1}, timeout_s).front();
  }

 private:
  Keeper keeper_;
};

}  // namespace latdb

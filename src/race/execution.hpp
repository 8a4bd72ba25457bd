#pragma once

// Starting commands and measuring them, in a process that does nothing else.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/system/descriptor.hpp"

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

// Starts them in order, and waits for all. With a `core`, which counts round those that this
// process may use, they share that one. `home` is latdb's own folder.
std::vector<Ending> execute(std::span<const ChildCommand> commands, std::optional<std::size_t> core,
                            const Descriptor& home);

}  // namespace latdb

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace latdb::bench {

using Words = std::vector<std::string>;

struct Execution {
  double seconds = 0;
  double peak_megabytes = 0;
  std::string output;
};

// Runs a whole process in the current directory, from its start to its exit. Throws if it fails.
Execution execute(const Words& command);

// The program that the environment `variable` names, or else `name` on PATH.
std::optional<std::string> find_program(const char* variable, const std::string& name);

}  // namespace latdb::bench

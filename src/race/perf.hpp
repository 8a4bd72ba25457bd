#pragma once

// The command lines of Linux's perf.

#include <string>

namespace latdb {

// Throws, with the reason, unless perf can record here.
void require_perf();

// Runs `command` for the shell, which takes about `cpu_s` of CPU time, and records it into `data`.
std::string under_perf(const std::string& command, double cpu_s, const std::string& data);
// Prints the stacks in `data` as latdb reads them. The recorded programs must still exist.
std::string perf_script_of(const std::string& data);

}  // namespace latdb

#pragma once

#include "src/read/input/input.hpp"
#include "src/read/options.hpp"

namespace latdb {

// A log may mix the lines of several programs, and one line of a database would decide the format
// of them all. This tries each program's opening lines alone, and returns the value for --from that
// reads those with samples. That is empty if there is only one program, or nothing to tell by.
// Throws if the samples are in several formats, since a file is read in one. The `ignored` formats
// do not count.
std::string format_among_programs(const Input& input, const ReadOptions& options,
                                  std::span<const std::string> ignored);

}  // namespace latdb

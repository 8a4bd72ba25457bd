#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The two kinds of line in the text of `perf script`. Its -F option leaves out any of the fields,
// but never reorders them, and those that look alike differ in width.
namespace latdb {

//         11a4 tokenize+0x11 (/opt/app/ingest)
struct PerfFrame {
  std::string_view symbol;  // Without its offset. Empty if unknown.
  std::string_view binary;  // Empty if unknown, or if the call was inlined.
  bool names_binary = false;
};

// my app 16019/16020 [001] 1172.531967:    1003009 cpu-clock:
struct PerfHeading {
  std::string_view command;
  bool has_time = false;
  std::optional<std::int64_t> period;
  std::string_view event;
  std::optional<PerfFrame> frame;  // Without a call graph, the one frame is on this line.

  // Whether the line is more than words, which could be anything.
  bool is_evident() const { return has_time || period || !event.empty() || frame; }
};

// Nothing unless `line` is indented as part of a call graph and starts with an address.
std::optional<PerfFrame> parse_perf_frame(std::string_view line);
PerfHeading parse_perf_heading(std::string_view line);

}  // namespace latdb

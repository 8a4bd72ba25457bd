#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "src/render/output.hpp"

namespace latdb {

// A line on stderr that shows how far some work is. It appears only on a terminal, once the work
// has taken a moment, and is wiped at the end.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }

  // `total_bytes` is 0 while it is unknown.
  void update(const std::string& label, std::uint64_t done_bytes, std::uint64_t total_bytes);
  // Any text, at once.
  void show(const std::string& text);
  // As show(). Without a terminal, as in a CI job's log, a line now and then.
  void report(const std::string& text);
  void clear();

 private:
  Screen screen_;
  std::chrono::steady_clock::time_point next_drawing_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  bool is_drawn_ = false;
};

}  // namespace latdb

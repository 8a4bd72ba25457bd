#include "src/render/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace latdb {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};
constexpr const char* wipe_line = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar()
    : screen_(screen_of(STDERR_FILENO)),
      next_drawing_(std::chrono::steady_clock::now() + redraw_interval) {}

void ProgressBar::update(const std::string& label, std::uint64_t done_bytes,
                         std::uint64_t total_bytes) {
  if (!screen_.is_terminal || std::chrono::steady_clock::now() < next_drawing_) return;
  next_drawing_ = std::chrono::steady_clock::now() + redraw_interval;

  std::string status = fmt::format(" {} MB", done_bytes / 1'000'000);
  if (total_bytes > 0) {
    constexpr std::uint64_t bar_width = 20;
    const std::uint64_t done = std::min(done_bytes, total_bytes);
    status =
        fmt::format(" [{:<{}}] {:3}% of {} MB", std::string(done * bar_width / total_bytes, '#'),
                    bar_width, done * 100 / total_bytes, total_bytes / 1'000'000);
  }
  const std::size_t room =
      std::max(screen_.width.value_or(80), status.size() + 9) - status.size() - 1;
  std::fputs((wipe_line + shortened(printable(label), room) + status).c_str(), stderr);
  is_drawn_ = true;
}

void ProgressBar::show(const std::string& text) {
  if (!screen_.is_terminal) return;
  const std::size_t room = std::max<std::size_t>(screen_.width.value_or(80), 10) - 1;
  std::fputs((wipe_line + shortened(printable(text), room)).c_str(), stderr);
  is_drawn_ = true;
}

void ProgressBar::report(const std::string& text) {
  constexpr std::chrono::seconds between_lines{10};
  show(text);
  if (screen_.is_terminal || std::chrono::steady_clock::now() < last_report_ + between_lines)
    return;
  last_report_ = std::chrono::steady_clock::now();
  tell(text);
}

void ProgressBar::clear() {
  if (is_drawn_) std::fputs(wipe_line, stderr);
  is_drawn_ = false;
}

}  // namespace latdb

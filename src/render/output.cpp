#include "src/render/output.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

constexpr std::size_t output_buffer_bytes = std::size_t{1} << 16;

std::string waiting_output_name() { return temporary_file_name("waiting output"); }

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool locale_is_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lowered(environment(name));
    if (!locale.empty()) return locale.find("utf") != std::string::npos;
  }
  return false;
}

bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

// The UTF-8 sequence that `text` starts with.
std::string_view first_character(std::string_view text) {
  std::size_t length = 1;
  while (length < std::min<std::size_t>(text.size(), 4) && is_continuation(text[length])) ++length;
  return text.substr(0, length);
}

std::size_t character_width(std::string_view character) {
  if (character.size() == 1) return 1;
  static const bool has_locale = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  wchar_t wide = 0;
  std::mbstate_t state{};
  if (!has_locale ||
      std::mbrtowc(&wide, character.data(), character.size(), &state) != character.size()) {
    return 1;
  }
  const int width = wcwidth(wide);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

// The code of the character that `text` starts with, if it breaks the line or turns the direction
// of the text after it. Otherwise 0.
unsigned layout_control_at(std::string_view text) {
  if (text.size() < 3 || text[0] != '\xe2' || !is_continuation(text[1]) ||
      !is_continuation(text[2]))
    return 0;
  const auto code = static_cast<unsigned>(0x2000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f));
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

Screen screen_of(int descriptor) {
  Screen screen;
  screen.is_terminal = isatty(descriptor) == 1;
  screen.has_colour =
      screen.is_terminal && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  screen.has_unicode = locale_is_utf8();
  const std::string_view columns = environment("COLUMNS");
  if (is_digits(columns) && columns.size() < 5 && columns.front() != '0') {
    screen.width = std::stoul(std::string(columns));
  } else if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    screen.width = size.ws_col;
  }
  return screen;
}

Output::Output() { redirect(STDOUT_FILENO, "to stdout"); }

void Output::redirect(int descriptor, std::string name) {
  struct stat status {};
  descriptor_ = descriptor;
  name_ = std::move(name);
  screen_ = screen_of(descriptor);
  may_block_ = screen_.is_terminal || (fstat(descriptor, &status) == 0 &&
                                       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

void Output::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= output_buffer_bytes) flush();
}

void Output::flush() {
  stop_if_asked();
  std::string_view text = buffer_;
  if (!set_aside_.is_open()) send(text);
  if (!text.empty()) {
    if (!set_aside_.is_open()) set_aside_ = open_temporary_file(waiting_output_name());
    set_aside_.write_fully(text, waiting_output_name());
  }
  buffer_.clear();
}

void Output::finish() {
  is_urgent_ = nullptr;
  flush();
  if (!set_aside_.is_open()) return;
  const Descriptor rest = std::move(set_aside_);
  lseek(rest.get(), 0, SEEK_SET);
  std::string block(output_buffer_bytes, '\0');
  while (const std::size_t count = rest.read_fully(block, waiting_output_name())) {
    std::string_view text(block.data(), count);
    send(text);
  }
}

void Output::send(std::string_view& text) {
  constexpr int patience_ms = 50;
  pollfd consumer{descriptor_, POLLOUT, 0};
  while (!text.empty()) {
    const bool is_watchful = may_block_ && is_urgent_;
    for (int wait_ms = 0; is_watchful && poll(&consumer, 1, wait_ms) == 0; wait_ms = patience_ms) {
      stop_if_asked();
      if (is_urgent_()) return;
    }
    stop_if_asked();
    // A pipe that is ready takes PIPE_BUF bytes without blocking.
    const std::string_view part = is_watchful ? text.substr(0, PIPE_BUF) : text;
    const ssize_t count = ::write(descriptor_, part.data(), part.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {
      poll(&consumer, 1, patience_ms);
    } else if (errno == EPIPE) {
      // With SIGPIPE ignored, as under some job runners, the signal does not end the program.
      std::_Exit(status_if_unread_);
    } else if (errno != EINTR) {
      throw Error("cannot write {}: {}", name_, std::strerror(errno));
    }
  }
}

void tell(std::string_view line) {
  std::string text;
  for (const std::string_view part : split(line, '\n')) text += printable(part) + '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == '\t' || byte == '\n' || byte == '\r') {
      shown += byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r";
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // U+0080 to U+009F are controls too.
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else if (const unsigned code = layout_control_at(text.substr(i))) {
      shown += fmt::format("\\u{:04x}", code);
      i += 2;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    width += character_width(character);
    text.remove_prefix(character.size());
  }
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  constexpr std::string_view dots = "...";
  std::size_t left = display_width(text);
  if (left <= width || width <= dots.size()) return std::string(text);
  const std::size_t tail = (width - dots.size()) / 2;
  std::size_t head = width - dots.size() - tail;
  std::string result;
  while (left > tail) {
    const std::string_view character = first_character(text);
    const std::size_t columns = character_width(character);
    if (columns <= head && head > 0) result += character;
    head -= std::min(head, columns);
    left -= columns;
    text.remove_prefix(character.size());
  }
  return result.append(dots).append(text);
}

}  // namespace latdb

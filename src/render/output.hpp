#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ext/secrets/masking.hpp"
#include "src/system/descriptor.hpp"

namespace latdb {

// What the place that text goes to can show.
struct Screen {
  bool is_terminal = false;
  bool has_colour = false;           // A terminal, and no NO_COLOR.
  bool has_unicode = false;          // The locale is UTF-8.
  std::optional<std::size_t> width;  // From COLUMNS, or else the terminal.
};
Screen screen_of(int descriptor);

// Standard output, buffered. A failed write throws, but a closed pipe ends the program quietly.
class Output {
 public:
  Output();
  virtual ~Output() = default;

  const Screen& screen() const { return screen_; }
  // For masked text, so that a series has one number wherever it appears.
  Lookalikes& lookalikes() { return lookalikes_; }
  void write(std::string_view text);
  void flush();

  // Once `is_urgent` says yes while a slow consumer keeps this waiting, the rest of the text is set
  // aside in a temporary file, so that the command can end and let go of the database.
  void run_ahead_when(std::function<bool()> is_urgent) { is_urgent_ = std::move(is_urgent); }
  // Writes all that is left, however long that takes.
  void finish();
  // The exit status if the consumer goes away and SIGPIPE is ignored. At first 0.
  void set_status_if_unread(int status) { status_if_unread_ = status; }

 protected:
  // `name` is for errors.
  void redirect(int descriptor, std::string name);

 private:
  // Removes what it has written from `text`, which is everything unless it became urgent to go on.
  void send(std::string_view& text);

  int descriptor_ = -1;
  std::string name_;
  bool may_block_ = false;
  int status_if_unread_ = 0;
  Screen screen_;
  Lookalikes lookalikes_;
  std::string buffer_;
  std::function<bool()> is_urgent_;
  Descriptor set_aside_;
};

// Writes a line to stderr. Control characters other than line breaks are made visible.
void tell(std::string_view line);

// `text` with its control characters written as escapes, so that a terminal shows it as text.
std::string printable(std::string_view text);
// The columns that printable text takes on a terminal.
std::size_t display_width(std::string_view text);
// Printable `text`, with its middle replaced by dots if it is wider than `width`.
std::string shortened(std::string_view text, std::size_t width);

}  // namespace latdb

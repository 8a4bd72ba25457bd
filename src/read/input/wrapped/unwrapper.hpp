#pragma once

#include <optional>

#include "src/read/input/excerpt.hpp"
#include "src/read/input/wrapped/envelopes.hpp"
#include "src/read/input/wrapped/wrapper.hpp"

namespace latdb {

// The wrappers of one file.
struct Wrapping {
  std::vector<const WrapperKind*> kinds;  // The outermost first.
  Message::FieldSet fields;               // Those that its opening has.
};

// Turns wrapped text into the log that the program wrote, with its long lines whole again.
class Unwrapper {
 public:
  // `file` is for messages. Of an `excerpt`, a line that still lacks a part is left for later.
  Unwrapper(const Wrapping& wrapping, std::string file, const Excerpt* excerpt = nullptr);

  // Appends to `out` the whole lines that the next `text` gives, and returns their envelopes.
  std::shared_ptr<const Envelopes> add(std::string_view text, bool is_last, std::string& out);

  // A line of the unwrapped text that is empty in the place of what could not be unwrapped.
  struct Loss {
    std::int64_t line;
    bool is_cut_short;  // Or else damaged.
  };
  // What it has met so far.
  struct Findings {
    std::int64_t messages = 0;
    std::int64_t wrapped = 0;  // Those that were in the innermost wrapper.
    bool is_first_wrapped = false;
    Message::FieldSet fields;
    std::vector<Loss> losses;
    std::optional<std::int64_t> unfinished_line;  // Of the wrapped text of an excerpt.
  };
  const Findings& findings() const { return findings_; }

 private:
  // A message that lacks a part, or follows one that does.
  struct Held {
    std::string text;
    std::array<std::string, Message::field_names.size()> fields;
    std::int64_t line;
    std::size_t next_wrapper;
    bool is_open;
    bool is_damaged;
  };

  // Removes the next unit from `text`. Nothing if it is not whole yet.
  std::optional<std::string_view> take_unit(std::string_view& text, bool is_last);
  void take_message(std::string_view unit, std::int64_t line);
  void hold(const Message& message, std::int64_t line, std::size_t next_wrapper);
  // With `gives_up`, a line that still lacks a part is cut short.
  void release(bool gives_up);
  void finish_message(Message message, std::int64_t line, std::size_t next_wrapper,
                      bool is_cut_short);
  void write(const Message& message, std::int64_t line);

  std::vector<std::unique_ptr<Wrapper>> wrappers_;
  Wrapper::Unit unit_;
  Message::FieldSet fields_;
  std::string file_;
  std::int64_t opening_lines_ = 0;
  bool may_grow_ = false;
  Findings findings_;

  std::string rest_;  // A unit that is not whole yet.
  std::int64_t line_ = 1;
  std::deque<Held> held_;
  std::size_t held_bytes_ = 0;
  std::int64_t next_line_ = 1;
  std::uint64_t next_offset_ = 0;

  // During add().
  std::string* out_ = nullptr;
  std::shared_ptr<Envelopes> envelopes_;
};

}  // namespace latdb

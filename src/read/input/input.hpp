#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"
#include "src/read/input/byte_source.hpp"
#include "src/read/input/excerpt.hpp"
#include "src/read/input/wrapped/unwrapper.hpp"

namespace latdb {

// What Input::fail() throws.
class LineError : public Error {
 public:
  LineError(std::string_view message, std::int64_t line_of_input)
      : Error("{}", message), line(line_of_input) {}

  std::int64_t line;
};

// One file being read: decompressed, fingerprinted, and seen through a sliding window of text.
// See TextDecoder for the form of that text.
class Input {
 public:
  // Zeros after the end of the window that may be read, as vectorised parsers need.
  static constexpr std::size_t padding = 64;

  // How far into a file the marks of a format are looked for.
  static constexpr std::size_t marked_bytes = std::size_t{64} << 10;

  // `name` is the file as messages should call it.
  Input(std::string name, std::unique_ptr<ByteSource> source);
  ~Input();

  const std::string& name() const { return name_; }

  // Before anything is consumed: reads the bytes in `encoding`, unless a mark says otherwise.
  void decode_as(const std::string& encoding);
  // Whether some bytes so far were no text in that, and are written as \xHH.
  bool has_escaped_bytes() const;

  // Says that the text is only that much of a log. `excerpt` must outlive this.
  void set_excerpt(Excerpt& excerpt) { excerpt_ = &excerpt; }
  Excerpt* excerpt() const { return excerpt_; }
  // When the file was last written, as dates without a year need to know.
  double written_at() const { return written_at_; }
  void set_written_at(double time) { written_at_ = time; }

  // Before anything is consumed: from now on the text is what the wrappers hold.
  void unwrap(const Wrapping& wrapping);
  // Decodes and unwraps as for `other`, which is another part of the same file.
  void read_as(const Input& other);
  // What the wrappers say of the lines in the window, of those ahead, and of some before.
  const EnvelopeList& envelopes() const { return envelopes_; }
  std::span<const std::string_view> envelope_names() const { return envelope_names_; }
  // Once the text has been read: what went wrong in unwrapping it. Null if it had no wrappers.
  const Unwrapper::Findings* unwrapping() const;

  // Readers count the lines of the text that they see. An excerpt counts them as they were wrapped,
  // and messages as the file has them.
  std::int64_t wrapped_line(std::int64_t line) const;
  // Whether the text is an excerpt, and `line` follows the log's opening in it.
  bool is_past_opening(std::int64_t line) const {
    return excerpt_ != nullptr && wrapped_line(line) > excerpt_->opening_lines;
  }
  std::int64_t line_in_file(std::int64_t line) const {
    return excerpt_ != nullptr ? excerpt_->line_in_file(wrapped_line(line)) : wrapped_line(line);
  }

  // The text that has been read and not consumed. At first that is the file's opening megabyte,
  // from which formats are detected. Views into it last until the next extend().
  std::string_view window() const { return window_; }
  // For detection: whether `mark` is in the window's first `marked_bytes`.
  bool opens_with_mark(std::string_view mark) const {
    return contains(window().substr(0, marked_bytes), mark);
  }
  void consume(std::size_t count) { window_.remove_prefix(count); }
  // Of the window's start, in all the text.
  std::uint64_t offset() const { return text_bytes_ - window_.size(); }

  // Text that stays as it is, for any thread to read, and is followed by `padding` bytes.
  struct Ahead : std::string_view {
    std::shared_ptr<const std::string> buffer;
  };
  // The text from an `offset` that is not yet consumed, to the end of the window or of a later
  // buffer. Empty past the end of the file, and where it cannot be read: extend() will say why.
  Ahead peek(std::uint64_t offset);

  // Reads on, so that the window grows. Returns false at the end of the file.
  bool extend();
  // As extend(), for a reader that has not found the end of the record at the window's start, on
  // `line`: throws once that record is too long.
  bool extend_record(std::int64_t line);
  // Throws if a record of `size` bytes, on `line`, is too long.
  void check_record_size(std::size_t size, std::int64_t line) const {
    if (size > longest_record_) fail_too_long(line);
  }
  void allow_records_of(std::size_t bytes) { longest_record_ = bytes; }
  // Whether the window reaches the end of the file.
  bool at_end() const { return at_end_; }
  // Extends the window to the end of the file, or throws if that is too large.
  std::string_view whole_text();

  // For binary formats, before any extend(): the file's opening bytes, and all of them.
  std::string_view first_bytes() const { return first_bytes_; }
  std::string whole_bytes();

  // Reads whatever is left, and returns a hash of the file's decompressed content.
  std::string fingerprint();
  // After that, its size.
  std::uint64_t content_bytes() const;
  // Before any extend(): has all of that content passed to `use` too, on any thread.
  void tap(std::function<void(std::string_view)> use);

  // How much text has come into the window so far, and how many of its bytes were NULs.
  std::uint64_t text_bytes() const { return text_bytes_; }
  std::uint64_t nul_bytes() const { return nul_bytes_; }
  std::uint64_t first_nul_offset() const { return first_nul_offset_; }

  // Throws "name:line: cause".
  [[noreturn]] void fail(std::int64_t line, std::string_view cause) const;
  [[noreturn]] void fail_too_many_fields(std::int64_t line) const;

 private:
  struct Supply;
  // Some text, with room before it for the unfinished line of the one before, and padding after it.
  struct Buffer {
    std::string_view text() const;

    std::shared_ptr<std::string> bytes;
    bool is_last = false;
    std::exception_ptr failure{};  // In place of the text.
    std::shared_ptr<const Envelopes> envelopes{};
  };

  [[noreturn]] void fail_too_long(std::int64_t line) const;
  void start_with(std::string text);
  void take_envelopes(std::shared_ptr<const Envelopes> envelopes);
  bool read_ahead();
  void take_buffer();
  void count_text(std::string_view text);
  void check_document_size(std::size_t size) const;

  std::string name_;
  double written_at_;
  std::unique_ptr<Supply> supply_;
  Excerpt* excerpt_ = nullptr;
  std::string encoding_;
  Wrapping wrapping_;
  EnvelopeList envelopes_;
  std::vector<std::string_view> envelope_names_;
  // From each of these lines on, the wrapped line is greater by so much.
  std::vector<std::pair<std::int64_t, std::int64_t>> line_shifts_{{0, 0}};
  std::string first_bytes_;
  std::shared_ptr<std::string> text_;  // Ends in the window and its padding.
  std::string_view window_;
  std::deque<Buffer> ahead_;
  bool at_end_ = false;
  std::size_t longest_record_ = limits::record_bytes;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t nul_bytes_ = 0;
  std::uint64_t first_nul_offset_ = 0;
};

}  // namespace latdb

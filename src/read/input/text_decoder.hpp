#pragma once

#include <iconv.h>

#include <atomic>
#include <string>
#include <string_view>

namespace latdb {

// `bytes`, with each that is no UTF-8 written as \xHH.
std::string as_utf8(std::string_view bytes);
// Gives UTF-8 `text`, from `start` on, the form that TextDecoder does.
void tidy_text(std::string& text, std::size_t start);

// Turns a file's bytes into the one form of text that readers see: valid UTF-8 with LF line ends,
// and without byte-order marks or terminal colour codes. A byte that the encoding has no character
// for is written as \xHH, so that no record is lost and no two names become one.
class TextDecoder {
 public:
  // The encoding is that of a byte-order mark, or else `encoding`, or if that is empty UTF-8.
  explicit TextDecoder(std::string_view first_bytes, const std::string& encoding = {});
  ~TextDecoder();
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;

  // Whether a line of such text ends in other bytes than one of ASCII does.
  static bool is_wide(std::string_view first_bytes, const std::string& encoding = {});

  // Appends the text of the next `bytes` to `out`. What may continue in the following bytes is
  // held back unless these are the `last`.
  void decode(std::string_view bytes, bool last, std::string& out);
  // Whether it has written any \xHH. Any thread may ask.
  bool has_escaped() const { return has_escaped_; }

 private:
  void convert(std::string_view bytes, bool last, std::string& out);

  iconv_t converter_ = nullptr;  // None for UTF-8.
  std::size_t unit_bytes_ = 1;   // So many are passed over together, to stay in step.
  std::string held_bytes_;
  std::string held_text_;
  bool ended_in_cr_ = false;
  std::atomic<bool> has_escaped_ = false;
};

}  // namespace latdb

#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace latdb {

// Turns a file's bytes into the one form of text that readers see: valid UTF-8 with LF line ends,
// and without byte-order marks or terminal colour codes. UTF-16 and UTF-32 are recognised from the
// first bytes. Elsewhere, a byte that is not UTF-8 is read as Windows-1252, which includes Latin-1.
class TextDecoder {
 public:
  explicit TextDecoder(std::string_view first_bytes);
  ~TextDecoder();
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;

  bool is_wide() const { return code_unit_bytes_ > 1; }

  // Appends the text of the next `bytes` to `out`. What may continue in the following bytes is
  // held back unless these are the `last`.
  void decode(std::string_view bytes, bool last, std::string& out);

 private:
  void convert_wide(std::string_view bytes, std::string& out);

  iconv_t wide_converter_ = nullptr;
  std::size_t code_unit_bytes_ = 1;
  std::string held_bytes_;
  std::string held_text_;
  bool ended_in_cr_ = false;
};

}  // namespace latdb

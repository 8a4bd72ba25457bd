#include "src/read/input/text_decoder.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "ext/base/error.hpp"

namespace latdb {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view replacement_character = "\ufffd";
constexpr std::size_t longest_colour_code = 64;

iconv_t open_converter(const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error("this system cannot convert {} text", encoding);
  }
  return converter;
}

// Text in UTF-16 without a mark has a zero in the same half of most of its code units.
bool has_zeros_at(std::string_view bytes, std::size_t parity) {
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 64);
  std::size_t zeros = 0;
  for (std::size_t unit = 0; unit < units; ++unit) {
    zeros += bytes[2 * unit + parity] == '\0' && bytes[2 * unit + 1 - parity] != '\0' ? 1 : 0;
  }
  return units > 1 && zeros * 4 >= units * 3;
}

std::size_t sequence_length(char lead) {
  const auto byte = static_cast<unsigned char>(lead);
  return byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
}

// The length of the colour code that `text` starts with: 0 if none, npos if it may yet become one.
std::size_t colour_code_length(std::string_view text) {
  if (text.size() > 1 && text[1] != '[') return 0;
  for (std::size_t i = 2; i < longest_colour_code; ++i) {
    if (i >= text.size()) return std::string_view::npos;
    if (text[i] >= '@' && text[i] <= '~') return i + 1;
    if (text[i] < ' ' || text[i] > '?') return 0;
  }
  return 0;
}

// How many bytes at the end of `text` could be the start of a character or a colour code.
std::size_t unfinished_length(std::string_view text) {
  for (std::size_t back = 1; back <= std::min(text.size(), longest_colour_code); ++back) {
    const std::string_view tail = text.substr(text.size() - back);
    if (sequence_length(tail.front()) > back) return back;
    if (tail.front() == '\x1b' && colour_code_length(tail) == std::string_view::npos) return back;
  }
  return 0;
}

std::string_view from_windows_1252(char byte) {
  static const std::array<std::string, 128> upper_half = [] {
    std::array<std::string, 128> table;
    iconv_t converter = open_converter("WINDOWS-1252");
    for (std::size_t i = 0; i < table.size(); ++i) {
      auto in = static_cast<char>(0x80 + i);
      std::array<char, 4> out{};
      char* from = &in;
      char* to = out.data();
      std::size_t in_left = 1;
      std::size_t out_left = out.size();
      iconv(converter, &from, &in_left, &to, &out_left);
      table[i] = in_left == 0 ? std::string(out.data(), to) : std::string(replacement_character);
    }
    iconv_close(converter);
    return table;
  }();
  return upper_half[static_cast<unsigned char>(byte) - 0x80U];
}

std::string as_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::string_view sequence = text.substr(0, sequence_length(text.front()));
    const bool intact =
        static_cast<unsigned char>(text.front()) < 0x80 || simdjson::validate_utf8(sequence);
    valid += intact ? sequence : from_windows_1252(text.front());
    text.remove_prefix(intact ? sequence.size() : 1);
  }
  return valid;
}

// Rewrites `text` from `start` on. `edit` sees the text at each `trigger` byte and returns how many
// bytes to drop there, having changed the first if it likes.
template <typename Edit>
void edit_at_each(std::string& text, std::size_t start, char trigger, Edit edit) {
  std::size_t from = text.find(trigger, start);
  if (from == std::string::npos) return;
  std::size_t to = from;
  while (from < text.size()) {
    const std::size_t dropped = edit(text[from], std::string_view(text).substr(from));
    from += dropped;
    const std::size_t next = std::min(text.find(trigger, from + (dropped == 0)), text.size());
    std::char_traits<char>::move(text.data() + to, text.data() + from, next - from);
    to += next - from;
    from = next;
  }
  text.resize(to);
}

void tidy(std::string& text, std::size_t start) {
  if (!simdjson::validate_utf8(std::string_view(text).substr(start))) {
    text.replace(start, std::string::npos, as_valid_utf8(std::string_view(text).substr(start)));
  }
  edit_at_each(text, start, '\x1b', [](char&, std::string_view rest) {
    const std::size_t length = colour_code_length(rest);
    return length == std::string_view::npos ? 0 : length;
  });
  edit_at_each(text, start, byte_order_mark.front(), [](char&, std::string_view rest) {
    return rest.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  });
}

void unify_line_ends(std::string& text, std::size_t start) {
  edit_at_each(text, start, '\r', [](char& first, std::string_view rest) -> std::size_t {
    if (rest.starts_with("\r\n")) return 1;
    first = '\n';
    return 0;
  });
}

}  // namespace

TextDecoder::TextDecoder(std::string_view first_bytes) {
  const auto convert_from = [this](const char* encoding, std::size_t code_unit_bytes) {
    wide_converter_ = open_converter(encoding);
    code_unit_bytes_ = code_unit_bytes;
  };
  if (first_bytes.starts_with("\xff\xfe\0\0"sv)) {
    convert_from("UTF-32LE", 4);
  } else if (first_bytes.starts_with("\0\0\xfe\xff"sv)) {
    convert_from("UTF-32BE", 4);
  } else if (first_bytes.starts_with("\xff\xfe") || has_zeros_at(first_bytes, 1)) {
    convert_from("UTF-16LE", 2);
  } else if (first_bytes.starts_with("\xfe\xff") || has_zeros_at(first_bytes, 0)) {
    convert_from("UTF-16BE", 2);
  }
}

TextDecoder::~TextDecoder() {
  if (wide_converter_ != nullptr) iconv_close(wide_converter_);
}

void TextDecoder::decode(std::string_view bytes, bool last, std::string& out) {
  const std::size_t start = out.size();
  out += held_text_;
  if (wide_converter_ != nullptr) {
    convert_wide(bytes, out);
  } else {
    out += bytes;
  }
  const std::size_t held = last ? 0 : unfinished_length(std::string_view(out).substr(start));
  held_text_.assign(out, out.size() - held);
  out.resize(out.size() - held);
  tidy(out, start);
  if (out.size() == start) return;
  const bool ends_split_crlf = ended_in_cr_ && out[start] == '\n';
  ended_in_cr_ = out.back() == '\r';
  if (ends_split_crlf) out.erase(start, 1);
  unify_line_ends(out, start);
}

void TextDecoder::convert_wide(std::string_view bytes, std::string& out) {
  held_bytes_ += bytes;
  char* from = held_bytes_.data();
  std::size_t in_left = held_bytes_.size();
  std::size_t out_left = 2 * in_left;
  out.resize(out.size() + out_left);
  char* to = out.data() + out.size() - out_left;
  while (iconv(wide_converter_, &from, &in_left, &to, &out_left) == static_cast<std::size_t>(-1) &&
         errno == EILSEQ) {
    to = std::copy(replacement_character.begin(), replacement_character.end(), to);
    out_left -= replacement_character.size();
    from += code_unit_bytes_;
    in_left -= code_unit_bytes_;
  }
  out.resize(out.size() - out_left);
  held_bytes_.erase(0, held_bytes_.size() - in_left);
}

}  // namespace latdb

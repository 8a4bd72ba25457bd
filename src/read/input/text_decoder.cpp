#include "src/read/input/text_decoder.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t longest_colour_code = 64;

// Null if the bytes begin with no mark.
const char* encoding_by_mark(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  return bytes.starts_with(byte_order_mark) ? "UTF-8" : nullptr;
}

void append_escaped(std::string& out, char byte) {
  fmt::format_to(std::back_inserter(out), "\\x{:02X}", static_cast<unsigned char>(byte));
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
    if (text[i] >= '@' && text[i] <= '~' && text[i] != '\\') return i + 1;  // That begins \xHH.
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

void drop_invisible(std::string& text, std::size_t start) {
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

std::string as_utf8(std::string_view bytes) {
  std::string valid;
  while (!bytes.empty()) {
    const std::string_view sequence = bytes.substr(0, sequence_length(bytes.front()));
    const bool is_intact =
        static_cast<unsigned char>(bytes.front()) < 0x80 || simdjson::validate_utf8(sequence);
    is_intact ? void(valid += sequence) : append_escaped(valid, bytes.front());
    bytes.remove_prefix(is_intact ? sequence.size() : 1);
  }
  return valid;
}

void tidy_text(std::string& text, std::size_t start) {
  drop_invisible(text, start);
  unify_line_ends(text, start);
}

TextDecoder::TextDecoder(std::string_view first_bytes, const std::string& encoding) {
  const char* const marked = encoding_by_mark(first_bytes);
  const char* const from = marked != nullptr ? marked : encoding.c_str();
  if (is_one_of(from, {"", "UTF-8"})) return;
  converter_ = iconv_open("UTF-8", from);
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    throw Error(
        "--encoding takes a name that iconv -l lists, such as windows-1252 or latin1, not {}",
        in_quotes(from));
  }
  unit_bytes_ = contains(from, "-32") ? 4 : contains(from, "-16") ? 2 : 1;
}

bool TextDecoder::is_wide(std::string_view first_bytes, const std::string& encoding) {
  std::string line_end;
  TextDecoder(first_bytes, encoding).decode("\n", /*last=*/true, line_end);
  return line_end != "\n";
}

TextDecoder::~TextDecoder() {
  if (converter_ != nullptr) iconv_close(converter_);
}

void TextDecoder::decode(std::string_view bytes, bool last, std::string& out) {
  const std::size_t start = out.size();
  out += held_text_;
  if (converter_ != nullptr) {
    convert(bytes, last, out);
  } else {
    out += bytes;
  }
  const std::size_t held = last ? 0 : unfinished_length(std::string_view(out).substr(start));
  held_text_.assign(out, out.size() - held);
  out.resize(out.size() - held);
  if (const std::string_view text = std::string_view(out).substr(start);
      !simdjson::validate_utf8(text)) {
    out.replace(start, std::string::npos, as_utf8(text));
    has_escaped_ = true;
  }
  drop_invisible(out, start);
  if (out.size() == start) return;
  const bool ends_split_crlf = ended_in_cr_ && out[start] == '\n';
  ended_in_cr_ = out.back() == '\r';
  if (ends_split_crlf) out.erase(start, 1);
  unify_line_ends(out, start);
}

void TextDecoder::convert(std::string_view bytes, bool last, std::string& out) {
  char* from = (held_bytes_ += bytes).data();
  std::size_t left = held_bytes_.size();
  while (left > 0) {
    std::array<char, 4096> text;
    char* to = text.data();
    std::size_t room = text.size();
    const bool has_stopped = iconv(converter_, &from, &left, &to, &room) == SIZE_MAX;
    const int cause = errno;
    out.append(text.data(), to);
    if (!has_stopped || cause == E2BIG) continue;
    if (cause == EINVAL && !last) break;  // The character goes on in the next bytes.
    for (std::size_t count = std::min(unit_bytes_, left); count > 0; --count, --left)
      append_escaped(out, *from++);
    has_escaped_ = true;
  }
  held_bytes_.erase(0, held_bytes_.size() - left);
}

}  // namespace latdb

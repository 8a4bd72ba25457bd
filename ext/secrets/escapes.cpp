#include "ext/secrets/escapes.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "ext/base/text.hpp"

namespace latdb {

std::string without_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (unsigned char byte = 0;
        rest.starts_with("\\u00") && rest.size() >= 6 && rest[4] < '8' &&
        std::from_chars(&rest[4], &rest[5] + 1, byte, 16).ec == std::errc()) {
      plain += static_cast<char>(byte);
      at += 5;
    } else if (rest.front() == '\\' && rest.size() > 1 && rest[1] != 'u') {
      const std::size_t control = std::string_view("btnfr").find(text[++at]);
      plain += control == std::string_view::npos ? text[at] : "\b\t\n\f\r"[control];
    } else {
      plain += rest.front();
    }
  }
  return plain;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size() &&
        std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16).ec == std::errc())
      at += 2;
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

bool has_escaped_quote(std::string_view text) {
  constexpr std::array quotes{"\\x22", "\\\"", "%22", "&quot;"};
  return std::ranges::any_of(quotes, [&](const char* quote) { return contains(text, quote); });
}

std::string with_plain_signs(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t digits = text.starts_with("\\x") ? 2 : text.starts_with('%') ? 1 : 0;
    const std::string_view hex = text.substr(digits, digits > 0 ? 2 : 0);
    unsigned char byte = 0;
    std::from_chars(hex.begin(), hex.end(), byte, 16);
    if (byte >= ' ' && byte <= '~') {
      plain += static_cast<char>(byte);
      text.remove_prefix(digits + 2);
    } else if (text.starts_with("&quot;")) {
      plain += '"';
      text.remove_prefix(6);
    } else {
      const std::size_t at = text.starts_with("\\\"") || text.starts_with("\\\\") ? 1 : 0;
      plain += text[at];
      text.remove_prefix(at + 1);
    }
  }
  return plain;
}

}  // namespace latdb

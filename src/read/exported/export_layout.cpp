#include "src/read/exported/export_layout.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <simdjson.h>
#include <xxhash.h>

#include <charconv>
#include <utility>

#include "ext/base/text.hpp"

namespace latdb::exported {
namespace {

// Whether `text` starts with a control character or a byte-order mark; if so, its length.
std::size_t fragile_length(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte < 0x20 || byte == 0x7f) return 1;
  if (byte == 0xc2 && text.size() > 1 && static_cast<unsigned char>(text[1]) < 0xa0) return 2;
  return byte == 0xef && text.starts_with("\ufeff") ? 3 : 0;
}

}  // namespace

void Checksum::set(std::size_t column, std::string_view text) {
  if (column < name || column > extra) return;
  if (column != name && text.ends_with(".0")) text.remove_suffix(2);
  cells_[column - name] = text.empty() ? 0 : XXH3_64bits(text.data(), text.size());
}

void Checksum::add_row() { sum_ += XXH3_64bits(cells_.data(), sizeof cells_); }

// The letter keeps other tools from reading it as a number.
std::string Checksum::take() { return fmt::format("x{:016x}", std::exchange(sum_, 0)); }

bool needs_guard(std::string_view text) {
  if (text.empty() || std::string_view("=+-@'\"#").find(text.front()) != std::string_view::npos ||
      trim(text).size() != text.size()) {
    return true;
  }
  bool is_ascii = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] >= ' ' && text[at] <= '~') continue;
    if (fragile_length(text.substr(at)) > 0) return true;
    is_ascii = false;
  }
  return !is_ascii && !simdjson::validate_utf8(text);
}

std::string guarded(std::string_view text) {
  const bool is_utf8 = simdjson::validate_utf8(text);
  const std::string_view core = trim(text);
  const std::size_t trailing_space =
      core.empty() ? 0 : static_cast<std::size_t>(core.data() - text.data()) + core.size();
  std::string cell = "'";
  for (std::size_t at = 0, fragile_end = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    fragile_end = std::max(fragile_end, at + fragile_length(text.substr(at)));
    if (at < fragile_end || at >= trailing_space || byte == '\\' || (byte >= 0x80 && !is_utf8)) {
      cell += fmt::format("\\x{:02x}", byte);
    } else {
      cell += text[at];
    }
  }
  return cell;
}

std::string unguarded(std::string_view cell) {
  std::string text;
  for (cell.remove_prefix(1); !cell.empty();) {
    const char* const start = cell.data();
    unsigned byte = 0;
    const bool is_escape = cell.size() >= 4 && cell.starts_with("\\x") &&
                           std::from_chars(start + 2, start + 4, byte, 16).ptr == start + 4;
    text += is_escape ? static_cast<char>(byte) : cell.front();
    cell.remove_prefix(is_escape ? 4 : 1);
  }
  return text;
}

}  // namespace latdb::exported

#include "src/read/map/names.hpp"

#include <algorithm>

#include "ext/base/text.hpp"
#include "ext/secrets/statement.hpp"

namespace latdb {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

// "user 17 loaded in 3ms" gives "user ? loaded in ?".
void assign_message(std::string& name, std::string_view message, const GivenRoutes& given) {
  constexpr std::size_t most_bytes = 100;
  name.clear();
  std::string route;
  for (const std::string_view word : split(message.substr(0, message.find('\n')), ' ')) {
    if (name.size() >= most_bytes) break;
    const std::size_t start = std::min(word.find_first_not_of("([{<\"'#"), word.size());
    const std::size_t value = word.starts_with('/') ? start : std::max(start, word.find('=') + 1);
    const std::size_t end = std::max(value, word.find_last_not_of(")]}>\"',;:.!") + 1);
    const std::string_view core = word.substr(value, end - value);
    assign_route(route, core, given);
    const bool varies = path_start(core) == std::string_view::npos && !core.empty() &&
                        (is_digit(core.front()) || looks_like_id(core) || looks_like_email(core) ||
                         core.size() > most_bytes);
    if (word.data() != message.data()) name += ' ';
    name.append(word.substr(0, value)).append(varies ? "?" : route).append(word.substr(end));
  }
}

}  // namespace

void assign_name(std::string& name, std::string_view written, NameStyle style,
                 const GivenRoutes& given) {
  if (style == NameStyle::plain) {
    name = written;
  } else if (style == NameStyle::message) {
    assign_message(name, written, given);
  } else if (is_statement(style)) {
    name = statement_name(written,
                          style == NameStyle::mysql ? SqlDialect::mysql : SqlDialect::postgres);
  } else {
    written = written.substr(0, written.rfind(" HTTP/"));
    assign_route(name, style == NameStyle::path ? path_of(written) : written, given);
  }
}

std::string without_addresses(std::string_view text) {
  constexpr std::string_view mark = " at 0x";
  std::string kept;
  for (std::size_t at = 0; (at = text.find(mark)) != std::string_view::npos;) {
    kept += text.substr(0, at);
    text.remove_prefix(std::min(text.find_first_not_of(hex_digits, at + mark.size()), text.size()));
  }
  return kept += text;
}

}  // namespace latdb

#include "src/read/map/names.hpp"

#include <algorithm>

#include "ext/base/text.hpp"
#include "ext/secrets/statement.hpp"

namespace latdb {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

bool is_uuid(std::string_view text) {
  if (text.size() != 36 && text.size() != 32) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool wants_dash = text.size() == 36 && (i == 8 || i == 13 || i == 18 || i == 23);
    if (wants_dash ? text[i] != '-' : hex_digits.find(text[i]) == std::string_view::npos) {
      return false;
    }
  }
  return true;
}

// Where the host starts, if `text` starts with a scheme.
std::size_t host_start(std::string_view text) {
  const std::size_t colon = text.find_first_of(":/ ");
  const bool has_scheme = colon != std::string_view::npos && text.substr(colon).starts_with("://");
  return has_scheme ? colon + 3 : 0;
}

}  // namespace

void assign_name(std::string& name, std::string_view written, NameStyle style) {
  if (style == NameStyle::plain) {
    name = written;
  } else if (style == NameStyle::postgres || style == NameStyle::mysql) {
    name = statement_name(written,
                          style == NameStyle::mysql ? SqlDialect::mysql : SqlDialect::postgres);
  } else {
    written = written.substr(0, written.rfind(" HTTP/"));
    assign_route(name, style == NameStyle::path ? path_of(written) : written);
  }
}

void assign_route(std::string& route, std::string_view name) {
  route.clear();
  const auto is_location = [](std::string_view text) {
    return text.starts_with('/') || host_start(text) > 0;
  };
  if (!is_location(name)) {
    const std::size_t after_word = name.find(' ') + 1;  // npos + 1 is 0.
    if (!is_location(name.substr(after_word))) {
      route = name;
      return;
    }
    route = name.substr(0, after_word);
    name.remove_prefix(after_word);
  }
  name = name.substr(0, std::min(name.find('?'), name.find('#')));
  if (const std::size_t start = host_start(name); start > 0) {
    const std::string_view host = name.substr(start, name.find('/', start) - start);
    route.append(name, 0, start).append(host.substr(host.rfind('@') + 1));
    name.remove_prefix(start + host.size());
  }
  while (!name.empty()) {
    const std::string_view segment = name.substr(1, name.find('/', 1) - 1);
    route += '/';
    route += is_digits(segment) || is_uuid(segment) ? ":id" : segment;
    name.remove_prefix(segment.size() + 1);
  }
}

std::string_view path_of(std::string_view url) {
  const std::size_t start = host_start(url);
  if (start == 0) return url;
  const std::size_t slash = url.find('/', start);
  return slash == std::string_view::npos ? "/" : url.substr(slash);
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

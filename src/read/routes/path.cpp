#include "src/read/routes/path.hpp"

#include <algorithm>
#include <optional>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr bool is_hex(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

// Removes the text up to the first of `separators`, and that too.
std::string_view take_up_to(std::string_view& text, std::string_view separators) {
  const std::string_view part = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// Removes "/segment" from the start of `path`, and returns what follows the slash.
std::string_view take_segment(std::string_view& path) {
  const auto* const end = std::find(path.begin() + 1, path.end(), '/');
  const std::string_view segment(path.begin() + 1, end);
  path.remove_prefix(segment.size() + 1);
  return segment;
}

// A token changes between digits, capitals and small letters more often than a name in code does.
bool is_random_word(std::string_view word) {
  if (word.size() < 10) return false;
  std::size_t digits = 0;
  std::size_t capitals = 0;
  std::size_t changes = 0;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (!is_digit(word[i]) && !is_letter(word[i])) return false;
    digits += is_digit(word[i]) ? 1 : 0;
    capitals += is_upper(word[i]) ? 1 : 0;
    const char before = word[i == 0 ? 0 : i - 1];
    changes += is_digit(word[i]) != is_digit(before) || (is_upper(word[i]) && !is_upper(before));
  }
  return (changes * 3 >= word.size() && (digits > 0 || word.size() >= 14)) ||
         (digits >= 4 && changes >= 3) || digits >= 6 ||
         (digits > 0 && word.size() >= 20 && digits + capitals == word.size());
}

// Where the hash starts in a name such as index-BxK3f9aZ.js, which is too short to be known alone.
std::optional<std::size_t> bundle_hash_start(std::string_view segment) {
  constexpr std::size_t hash_size = 8;
  const std::size_t dot = segment.find('.');
  if (dot == std::string_view::npos || dot <= hash_size + 1 ||
      segment[dot - hash_size - 1] != '-' ||
      !is_one_of(segment.substr(dot + 1), {"js", "mjs", "css", "js.map", "css.map", "wasm"}))
    return std::nullopt;
  const std::string_view hash = segment.substr(dot - hash_size, hash_size);
  const bool is_a_word =
      std::ranges::none_of(hash, is_digit) && std::ranges::none_of(hash.substr(1), is_upper);
  return is_a_word ? std::nullopt : std::optional(dot - hash_size);
}

// Dots part an id from its extensions, but also the numbers of a version such as v1.2.
void append_without_ids(std::string& route, std::string_view segment) {
  if (is_digits(segment)) return void(route += any_id);
  const auto may_be_in_id = [](char c) { return is_digit(c) || is_upper(c) || c == '@'; };
  if (std::ranges::none_of(segment, may_be_in_id)) return void(route += segment);
  if (looks_like_email(segment)) return void(route += any_id);
  if (const std::optional<std::size_t> hash = bundle_hash_start(segment))
    return void(route.append(segment, 0, *hash).append(any_id).append(segment, segment.find('.')));
  const std::vector<std::string_view> pieces = split(segment, '.');
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const bool is_of_version = is_digits(pieces[i]) && pieces[i].size() < 4 &&
                               (i > 0 || (!pieces[1].empty() && is_digit(pieces[1].front())));
    if (i > 0) route += '.';
    route += !is_of_version && looks_like_id(pieces[i]) ? any_id : pieces[i];
  }
}

// Where the host starts, if `text` starts with a scheme.
std::size_t host_start(std::string_view text) {
  if (text.starts_with('/')) return 0;
  const std::size_t colon = text.find_first_of(":/ ");
  const bool has_scheme = colon != std::string_view::npos && text.substr(colon).starts_with("://");
  return has_scheme ? colon + 3 : 0;
}

// A URL or path may follow a word, as in "GET /items/7". Without one this is npos.
std::size_t location_start(std::string_view name) {
  const auto is_location = [](std::string_view text) {
    return text.starts_with('/') || host_start(text) > 0;
  };
  if (is_location(name)) return 0;
  const std::size_t after_word = name.find(' ') + 1;  // npos + 1 is 0.
  return is_location(name.substr(after_word)) ? after_word : std::string_view::npos;
}

bool is_parameter(std::string_view segment) { return starts_with_one_of(segment, ":{"); }

// For each segment: 0 if it is plain, 1 for a parameter and 2 for a star.
std::string vagueness_of(std::string_view pattern) {
  std::string vagueness;
  while (!pattern.empty()) {
    const std::string_view segment = take_segment(pattern);
    vagueness += segment == "*" ? '2' : is_parameter(segment) ? '1' : '0';
  }
  return vagueness;
}

bool matches_route(std::string_view pattern, std::string_view path) {
  while (!pattern.empty() && !path.empty()) {
    const std::string_view wanted = take_segment(pattern);
    std::string_view segment = take_segment(path);
    if (wanted == "*") return true;
    segment = segment.substr(0, segment.find(';'));
    const std::string_view extension = wanted.substr(std::min(wanted.find('.'), wanted.size()));
    if (is_parameter(wanted) ? segment.empty() || !segment.ends_with(extension) : segment != wanted)
      return false;
  }
  return pattern.empty() && path.empty();
}

}  // namespace

bool looks_like_id(std::string_view text) {
  const bool has_digit = std::ranges::any_of(text, is_digit);
  if (has_digit && text.find_first_not_of("0123456789-_,") == std::string_view::npos) return true;
  for (bool is_first = true; !text.empty(); is_first = false) {
    const std::string_view word = take_up_to(text, "-_,");
    // A number may begin a slug, as in 12-first-post. After a prefix, fewer hex digits tell.
    const std::size_t shortest = !is_first ? 4 : is_digits(word) ? 2 : 6;
    if (word.size() >= shortest && std::ranges::all_of(word, is_hex) &&
        std::ranges::any_of(word, is_digit))
      return true;
    if (is_random_word(word)) return true;
  }
  return false;
}

bool looks_like_email(std::string_view text) {
  const std::size_t at_sign = std::min(text.find('@'), text.find("%40"));
  return at_sign > 0 && text.find('.', at_sign) != std::string_view::npos;
}

std::size_t path_start(std::string_view name) {
  const std::size_t start = location_start(name);
  if (start == std::string_view::npos) return start;
  return std::min(name.find('/', start + host_start(name.substr(start))), name.size());
}

std::string_view path_of(std::string_view url) {
  const std::size_t start = host_start(url);
  if (start == 0) return url;
  const std::size_t slash = url.find('/', start);
  return slash == std::string_view::npos ? "/" : url.substr(slash);
}

void GivenRoutes::add(const std::string& pattern) {
  const std::size_t star = pattern.find('*');
  if (!pattern.starts_with('/') || pattern.find_first_of("?#") != std::string::npos ||
      (star != std::string::npos && (star + 1 < pattern.size() || pattern[star - 1] != '/'))) {
    throw Error("{} is not a route; write a path such as /users/:user or /static/*",
                in_quotes(pattern));
  }
  if (std::ranges::count(patterns_, pattern) > 0) return;
  patterns_.insert(std::ranges::upper_bound(patterns_, vagueness_of(pattern), {}, vagueness_of),
                   pattern);
}

std::string_view GivenRoutes::match(std::string_view path) const {
  for (const std::string& pattern : patterns_) {
    if (matches_route(pattern, path)) return pattern;
  }
  return {};
}

void assign_route(std::string& route, std::string_view name, const GivenRoutes& given) {
  const std::size_t location = location_start(name);
  route = name.substr(0, location);
  if (location == std::string_view::npos) return;
  name = {name.begin() + location, std::find_if(name.begin() + location, name.end(),
                                                [](char c) { return c == '?' || c == '#'; })};
  if (const std::size_t start = host_start(name); start > 0) {
    const std::string_view host = name.substr(start, name.find('/', start) - start);
    route.append(name, 0, start).append(host.substr(host.rfind('@') + 1));
    name.remove_prefix(start + host.size());
  }
  if (const std::string_view pattern = given.match(name); !pattern.empty())
    return void(route += pattern);
  while (!name.empty()) {
    const std::string_view segment = take_segment(name);
    append_without_ids(route += '/', {segment.begin(), std::ranges::find(segment, ';')});
  }
}

}  // namespace latdb

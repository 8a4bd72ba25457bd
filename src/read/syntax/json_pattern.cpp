#include "src/read/syntax/json_pattern.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

namespace latdb {
namespace {

// Each of these reads the value at `at`, and returns its end, or null if it is not of the simple
// kind that it knows.

const char* take_plain_string(const char* at, const char* end, Cell& cell) {
  const char* const close = std::find_if(at + 1, end, [](char c) {
    return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
  });
  if (close == end || *close != '"') return nullptr;
  cell = {Cell::Kind::string, {at + 1, close}, {}};
  return close + 1;
}

// Any number without a sign.
const char* take_plain_number(const char* at, const char* end, Cell& cell) {
  const char* const start = at;
  std::uint64_t whole = 0;
  for (; at != end && is_digit(*at); ++at) whole = whole * 10 + static_cast<unsigned>(*at - '0');
  if (at - start > most_whole_digits || (*start == '0' && at - start > 1)) return nullptr;
  cell.kind = Cell::Kind::number;
  cell.text = {};
  cell.number = Number::integer(static_cast<std::int64_t>(whole));
  if (at == end || (*at != '.' && *at != 'e' && *at != 'E')) return at;

  double real = 0;
  const auto [last, error] = fast_float::from_chars(start, end, real);
  const bool lacks_fraction = *at == '.' && (at + 1 == end || !is_digit(at[1]));
  if (error != std::errc() || lacks_fraction || !std::isfinite(real)) return nullptr;
  cell.number = Number::real(real);
  return last;
}

const char* take_simple_value(const char* at, const char* end, Cell& cell) {
  if (at == end) return nullptr;
  if (is_digit(*at)) return take_plain_number(at, end, cell);
  if (*at == '"') return take_plain_string(at, end, cell);
  for (const std::string_view word : {"true", "false", "null"}) {
    if (!std::string_view(at, end).starts_with(word)) continue;
    cell = {Cell::Kind::json, word, {}};
    return at + word.size();
  }
  return nullptr;
}

// The text around the values of `line`, or nothing if a key or a value is not simple.
std::vector<std::string> gaps_of(std::string_view line) {
  std::vector<std::string> gaps;
  const char* const end = line.data() + line.size();
  const char* gap = line.data();
  bool after_colon = false;
  Cell cell;
  for (const char* at = gap; at != end;) {
    if (after_colon && *at != '{' && *at != ' ') {
      gaps.emplace_back(gap, at);
      gap = at = take_simple_value(at, end, cell);
      // Or the rest of the value would count as text between values.
      if (at != nullptr && at != end && *at != ',' && *at != '}' && !is_space(*at)) return {};
      after_colon = false;
    } else if (*at == '"') {
      at = take_plain_string(at, end, cell);
    } else {
      if (*at != ' ') after_colon = *at == ':';
      ++at;
    }
    if (at == nullptr) return {};
  }
  gaps.emplace_back(gap, end);
  return gaps;
}

}  // namespace

void JsonPattern::learn(std::string_view line, std::span<const std::string_view> paths,
                        std::span<const Cell> cells) {
  gaps_ = gaps_of(line);
  paths_.assign(paths.begin(), paths.end());
  path_views_.assign(paths_.begin(), paths_.end());
  cells_.resize(paths.size());
  // The pattern holds only if it reads this line as the parser did. It may not where the parser
  // kept an inner object whole, or took a value that strict JSON lacks.
  const auto same_cell = [](const Cell& a, const Cell& b) {
    return a.kind == b.kind && a.text == b.text &&
           (a.kind != Cell::Kind::number || a.number == b.number);
  };
  if (gaps_.size() != cells.size() + 1 || !match(line) ||
      !std::ranges::equal(cells_, cells, same_cell)) {
    gaps_.clear();
  }
}

bool JsonPattern::match(std::string_view line) {
  if (gaps_.empty()) return false;
  const char* at = line.data();
  const char* const end = at + line.size();
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (!std::string_view(at, end).starts_with(gaps_[i])) return false;
    at = take_simple_value(at + gaps_[i].size(), end, cells_[i]);
    if (at == nullptr) return false;
  }
  return std::string_view(at, end) == gaps_.back();
}

std::vector<std::string_view> JsonPattern::locate_cells(std::string_view line) const {
  std::vector<std::string_view> places;
  const char* at = line.data();
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    Cell cell;
    const char* const start = at + gaps_[i].size();
    at = take_simple_value(start, line.data() + line.size(), cell);
    if (cell.kind == Cell::Kind::json) return {};
    places.push_back(cell.kind == Cell::Kind::string ? cell.text : std::string_view(start, at));
  }
  return places;
}

}  // namespace latdb

#include "src/read/input/row_reader.hpp"

#include <algorithm>
#include <bit>

#include "ext/values/decimal.hpp"

namespace latdb {

std::size_t RowSplitter::split(std::string_view text) {
  cells_.clear();
  inner_line_breaks_ = 0;
  quote_is_open_ = has_stray_quote_ = false;
  if (delimiter_ == white_space) return split_carefully(text);

  // Most rows hold no quote or control character, and need only their delimiters found.
  const char* start = text.data();
  const char* const end = start + std::min(text.size(), limits::fields_per_record);
  for (const char* at = start; end - at >= 8;) {
    const std::uint64_t word = word_at(at);
    const std::uint64_t found =
        bytes_equal(word, delimiter_) | bytes_equal(word, '"') | bytes_below(word, ' ');
    at += std::countr_zero(found) / 8;
    if (found == 0) continue;
    if (*at != delimiter_ && *at != '\n') break;
    cells_.push_back(trim({start, at}));
    start = at + 1;
    if (*at++ == '\n') return static_cast<std::size_t>(start - text.data());
  }
  return split_carefully(text);
}

bool RowSplitter::ends_cell(char c) const {
  return c == '\n' || (delimiter_ == white_space ? is_space(c) : c == delimiter_);
}

std::size_t RowSplitter::split_carefully(std::string_view text) {
  unquoted_.clear();
  unquoted_ends_.clear();
  std::size_t at = 0;
  for (bool more = true; more;) {
    while (at < text.size() && text[at] != '\n' && is_space(text[at]) &&
           (delimiter_ == white_space || text[at] != delimiter_)) {
      ++at;
    }
    const std::size_t start = at;
    const std::int64_t line_breaks_before = inner_line_breaks_;
    if (at < text.size() && text[at] == '"') at = read_quoted(text, at + 1);
    const std::size_t bare = at;
    while (at < text.size() && !ends_cell(text[at])) ++at;
    if (inner_line_breaks_ > line_breaks_before && !trim(text.substr(bare, at - bare)).empty()) {
      has_stray_quote_ = true;
    }
    unquoted_.append(text, bare, at - bare);
    // The surplus runs together in one last cell.
    if (unquoted_ends_.size() > limits::fields_per_record)
      unquoted_ends_.back() = unquoted_.size();
    else if (delimiter_ != white_space || at > start)
      unquoted_ends_.push_back(unquoted_.size());
    more = at < text.size() && text[at] != '\n';
    ++at;
  }

  cells_.clear();
  std::size_t start = 0;
  for (const std::size_t end : unquoted_ends_) {
    const std::string_view cell = std::string_view(unquoted_).substr(start, end - start);
    cells_.push_back(trims_quoted_ ? trim(cell) : cell);
    start = end;
  }
  return at > text.size() ? std::string_view::npos : at;
}

std::size_t RowSplitter::read_quoted(std::string_view text, std::size_t at) {
  for (; at < text.size(); ++at) {
    if (text[at] == '"') {
      if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
      ++at;
    } else if (text[at] == '\n') {
      // Between white space there is no quoting convention to rely on, so a line is always a row.
      if (delimiter_ == white_space) return at;
      ++inner_line_breaks_;
    }
    unquoted_ += text[at];
  }
  quote_is_open_ = true;
  return at;
}

// Whether the open quote would take in the rest of its row, and then only lines that are as wide.
static bool are_rows_but_for_quote(std::string_view text, char delimiter) {
  const std::vector<std::string_view> lines = split(text.substr(0, text.rfind('\n')), '\n');
  const auto width = std::ranges::count(lines.front(), delimiter);
  return lines.front().find(delimiter, lines.front().rfind('"')) != std::string_view::npos &&
         std::ranges::all_of(lines, [&](std::string_view line) {
           return std::ranges::count(line, delimiter) == width;
         });
}

bool RowReader::next() {
  position_.line += 1 + splitter_.inner_line_breaks();
  std::size_t length = splitter_.split(input_.window());
  while (length == std::string_view::npos && input_.extend_record(position_.line)) {
    length = splitter_.split(input_.window());
  }
  if (length == std::string_view::npos) {
    if (splitter_.quote_is_open() && splitter_.inner_line_breaks() > 0) {
      Excerpt* const excerpt = input_.excerpt();
      if (excerpt == nullptr || excerpt->is_last)
        input_.fail(position_.line, "a quote opens here and is never closed");
      // In a log the rest may be yet to come, but a stray quote must not hold up all later lines.
      constexpr std::int64_t most_lines_waiting = 1000;
      const std::int64_t lines = splitter_.inner_line_breaks();
      const bool next_sees_more = excerpt->is_cut && excerpt->first_record &&
                                  !excerpt->is_known(input_.wrapped_line(position_.line) - 1);
      if (lines > most_lines_waiting && !next_sees_more)
        input_.fail(position_.line,
                    "a quote opens here and is still open after " + counted(lines, "line"));
      if (!excerpt->is_cut && lines > 1 &&
          are_rows_but_for_quote(input_.window(), splitter_.delimiter()))
        input_.fail(position_.line, "a quote opens here and is never closed");
      excerpt->unfinished_record = input_.wrapped_line(position_.line);
      return false;
    }
    position_.unterminated = true;
    length = input_.window().size();
  } else {
    input_.check_record_size(length - 1, position_.line);
  }
  if (cells().size() > limits::fields_per_record && !cells().back().empty())
    input_.fail_too_many_fields(position_.line);
  if (splitter_.has_stray_quote()) {
    input_.fail(position_.line,
                "a quote opens here, and the next one, on a later line, does not end a cell");
  }
  text_ = input_.window().substr(0, position_.unterminated ? length : length - 1);
  input_.consume(length);
  return length > 0;
}

std::vector<std::string_view> RowSplitter::locate_cells(std::string_view rest) const {
  std::vector<std::string_view> places;
  for (const std::string_view cell : cells()) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const bool is_quoted = rest.starts_with('"');
    if (is_quoted) rest.remove_prefix(1);
    if (!rest.starts_with(cell)) return {};
    places.push_back(rest.substr(0, cell.size()));
    rest.remove_prefix(cell.size());
    if (is_quoted && !rest.starts_with('"')) return {};
    rest.remove_prefix(std::min(rest.find(delimiter_), rest.size()));
    if (!rest.empty()) rest.remove_prefix(1);
  }
  return places;
}

}  // namespace latdb

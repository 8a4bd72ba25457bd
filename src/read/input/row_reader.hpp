#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/read/input/line_reader.hpp"

namespace latdb {

// As a delimiter, a space stands for any run of white space.
constexpr char white_space = ' ';

// Splits one row of delimited text, with RFC 4180 quoting. White space around a cell is dropped.
class RowSplitter {
 public:
  explicit RowSplitter(char delimiter, bool trims_quoted = true)
      : delimiter_(delimiter), trims_quoted_(trims_quoted) {}

  // Splits the row that `text` starts with, and returns its length with the line break: npos if
  // `text` ends first. There is at most one cell past the limit on fields. Cells last as long as
  // `text`, and until the next call.
  std::size_t split(std::string_view text);
  std::span<const std::string_view> cells() const { return cells_; }
  // Where they stand in that `row`. Empty if one stands there differently, as with doubled quotes.
  std::vector<std::string_view> locate_cells(std::string_view row) const;
  // The line breaks inside the row's quoted cells.
  std::int64_t inner_line_breaks() const { return inner_line_breaks_; }
  // Whether the text ended inside quotes.
  bool quote_is_open() const { return quote_is_open_; }
  // Whether a quoted cell runs over lines and has text after its end, as when one lone quote pairs
  // up with another and swallows the rows between.
  bool has_stray_quote() const { return has_stray_quote_; }
  char delimiter() const { return delimiter_; }

 private:
  std::size_t split_carefully(std::string_view text);
  std::size_t read_quoted(std::string_view text, std::size_t at);
  bool ends_cell(char c) const;

  char delimiter_;
  bool trims_quoted_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::vector<std::size_t> unquoted_ends_;
  std::int64_t inner_line_breaks_ = 0;
  bool quote_is_open_ = false;
  bool has_stray_quote_ = false;
};

// The rows of a delimited file.
class RowReader {
 public:
  RowReader(Input& input, char delimiter) : input_(input), splitter_(delimiter) {}

  // Moves to the next row. Returns false at the end of the file.
  bool next();
  std::span<const std::string_view> cells() const { return splitter_.cells(); }
  Position position() const { return position_; }
  // The row as the file has it, without its line break.
  std::string_view text() const { return text_; }
  // For lines that someone else has consumed from the input.
  void count_lines(std::int64_t count) { position_.line += count; }
  // Whether the file ends inside quotes on its last line.
  bool is_cut_short() const { return splitter_.quote_is_open(); }

 private:
  Input& input_;
  RowSplitter splitter_;
  std::string_view text_;
  Position position_;
};

}  // namespace latdb

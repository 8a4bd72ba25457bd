#include "src/read/tools/tool_table.hpp"

#include <algorithm>

#include "src/read/sniff/table_header.hpp"

namespace latdb {
namespace {

using Texts = std::span<const std::string_view>;

constexpr std::string_view tool_delimiters = ",;\t|";
constexpr std::size_t most_title_lines = 40;

std::string letters_of(std::string_view name) {
  std::string letters = lowered(name);
  std::erase_if(letters, [](char c) { return !is_letter(c) && !is_digit(c); });
  return letters;
}

bool are_empty(Texts cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view c) { return c.empty(); });
}

// No tool writes '#' before a number, so such a row was commented out.
bool is_tool_comment(Texts cells, std::size_t width) {
  return cells[0].starts_with('#') &&
         (spells_quantity(cells[0].substr(1)) || is_comment_row(cells, width));
}

// The delimiter at which one of the first lines `fits`.
template <typename Test>
std::optional<char> first_fitting_delimiter(const Input& input, Test fits) {
  constexpr std::size_t longest_line = 1 << 16;
  for (const std::string_view line : opening_lines(input, most_title_lines)) {
    for (const char delimiter : tool_delimiters) {
      if (line.find(delimiter) == std::string_view::npos) continue;
      RowSplitter splitter(delimiter);
      splitter.split(line.substr(0, longest_line));
      if (fits(splitter.cells())) return delimiter;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ToolColumns> find_columns(const Input& input,
                                        std::initializer_list<std::string_view> required,
                                        std::initializer_list<std::string_view> optional) {
  ToolColumns columns;
  const std::optional<char> delimiter = first_fitting_delimiter(input, [&](Texts cells) {
    while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
    columns.header.assign(cells.begin(), cells.end());
    columns.names = columns.header;
    const auto respell = [&](std::string_view name) {
      const auto found = std::find_if(columns.names.begin(), columns.names.end(),
                                      [wanted = letters_of(name)](const std::string& cell) {
                                        return letters_of(cell) == wanted;
                                      });
      if (found != columns.names.end()) *found = name;
      return found != columns.names.end();
    };
    if (!std::all_of(required.begin(), required.end(), respell)) return false;
    for (const std::string_view name : optional) respell(name);
    return true;
  });
  if (!delimiter) return std::nullopt;
  columns.delimiter = *delimiter;
  return columns;
}

std::optional<char> find_delimiter(const Input& input, bool (*is_record)(Texts)) {
  return first_fitting_delimiter(input, is_record);
}

ToolTable::ToolTable(Reading& reading, ToolColumns columns)
    : reading_(reading),
      columns_(std::move(columns)),
      numbers_(NumberStyle::of_table(reading, columns_.delimiter)),
      dates_(reading),
      rows_(reading.input, columns_.delimiter),
      is_past_header_(columns_.header.empty()) {
  RowSplitter splitter(columns_.delimiter);
  const std::size_t date_column = std::min(column("timestamp"), column("timeStamp"));
  for (const std::string_view line : opening_lines(reading.input, 1000)) {
    splitter.split(line);
    if (date_column < splitter.cells().size())
      dates_.observe({Cell::Kind::text, splitter.cells()[date_column], {}});
  }
}

bool ToolTable::next() {
  const std::size_t width = columns_.names.size();
  while (rows_.next()) {
    const Texts cells = rows_.cells();
    if (are_empty(cells)) continue;
    const bool fits =
        cells.size() == width || (cells.size() > width && are_empty(cells.subspan(width)));
    if (fits && std::ranges::equal(columns_.header, cells.first(width))) {
      if (std::exchange(is_past_header_, true)) reading_.skip(line());
    } else if (rows_.is_cut_short() || (rows_.position().unterminated && cells.size() < width)) {
      reading_.skip_cut_short(line());
    } else if (!is_past_header_ || is_tool_comment(cells, width) ||
               (!is_digits(cells[0]) && !parse_number(cells[0]) && are_empty(cells.subspan(1)))) {
      reading_.skip(line());
    } else if (fits) {
      return true;
    } else if (std::any_of(cells.begin(), cells.end(), parse_number)) {
      reading_.reject(line(), fmt::format("{} where there should be {}",
                                          counted(std::ssize(cells), "field"), width));
    } else {
      reading_.skip(line());
    }
  }
  return false;
}

std::size_t ToolTable::column(std::string_view name) const {
  const std::vector<std::string>& all = columns_.names;
  return static_cast<std::size_t>(std::find(all.begin(), all.end(), name) - all.begin());
}

Cell ToolTable::number(std::size_t column) {
  const std::string_view raw = text(column);
  const bool is_plain =
      numbers_.points_are_decimal() &&
      std::all_of(raw.begin(), raw.end(), [](char c) { return is_digit(c) || c == '.'; });
  return {Cell::Kind::text, is_plain ? raw : numbers_.measured(raw, line()).value_or(raw), {}};
}

std::optional<double> ToolTable::timestamp(std::size_t column) {
  return dates_.read(date_field_, cell(column), nullptr, line());
}

}  // namespace latdb

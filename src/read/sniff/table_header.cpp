#include "src/read/sniff/table_header.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>

#include "ext/values/timestamp.hpp"
#include "src/read/input/row_reader.hpp"
#include "src/read/sniff/latency_choice.hpp"

namespace latdb {
namespace {

// A log's "2026-03-01 09:30:00,123 INFO took 5 ms" splits at the comma too.
bool is_column_name(std::string_view cell) {
  std::string_view rest = cell.substr(cell.starts_with('[') ? 1 : 0);
  const bool is_moment = contains(cell, ":") && is_digit(cell.back()) &&
                         (take_timestamp(rest, DateOrder::day_first) || parse_duration(rest));
  return !is_moment && !spells_quantity(cell) && cell.find_first_of("={") == std::string_view::npos;
}

// A file's first rows, without those that say nothing about its shape.
class OpeningRows {
 public:
  struct Row {
    std::vector<std::string_view> cells;
    bool has_number;
  };

  OpeningRows(const Input& input, char delimiter) {
    RowSplitter splitter(delimiter);
    for (std::string_view rest = input.window(); !rest.empty() && rows_.size() < 200;) {
      rest.remove_prefix(std::min(splitter.split(rest), rest.size()));
      const std::span<const std::string_view> cells = splitter.cells();
      if (is_blank_row(cells) || is_rule_row(cells)) continue;
      Row& row = rows_.emplace_back();
      for (const std::string_view cell : cells) row.cells.emplace_back(texts_.emplace_back(cell));
      row.has_number = std::any_of(cells.begin(), cells.end(), spells_quantity);
    }
  }

  std::span<const Row> rows() const { return rows_; }

 private:
  std::deque<std::string> texts_;
  std::vector<Row> rows_;
};

using OpeningRow = OpeningRows::Row;

bool is_all_words(const OpeningRow& row) {
  return std::none_of(row.cells.begin(), row.cells.end(), [](std::string_view cell) {
    return cell.empty() || std::any_of(cell.begin(), cell.end(), is_digit);
  });
}

// Whether the rows `below` start with another header, which makes `row` a title.
bool is_title(const OpeningRow& row, std::span<const OpeningRow> below,
              const ReadOptions& options) {
  const bool could_head = is_header_row(row.cells, options);
  for (const OpeningRow& next : below) {
    if (next.cells == row.cells || next.cells.front().starts_with('#')) continue;
    if (next.has_number || is_units_row(next.cells)) return false;
    if (next.cells.size() != row.cells.size()) continue;
    // A title is padded with empty cells, and a header may start with one.
    const bool is_padded_title = row.cells.back().empty() && next.cells.front().empty();
    if (!is_padded_title && lacks_latency(next.cells, row.cells, options)) return false;
    if (is_header_row(next.cells, options)) return true;
    if (!could_head && is_all_words(next) && below.size() > 1) return true;
  }
  return false;
}

// Whether `header` is all names, and most rows `below` have as many cells. A later header starts a
// table of its own.
bool heads_rows(const OpeningRow& header, std::span<const OpeningRow> below,
                const ReadOptions& options) {
  const std::size_t width = header.cells.size();
  if (width < 2 || !std::all_of(header.cells.begin(), header.cells.end(), is_column_name)) {
    return false;
  }
  std::size_t rows = 0;
  std::size_t fitting = 0;
  for (const OpeningRow& row : below) {
    if (row.cells.front().starts_with('#')) continue;
    if (fitting > 0 && !row.has_number && row.cells.size() > 1 && row.cells != header.cells &&
        is_header_row(row.cells, options)) {
      break;
    }
    ++rows;
    const std::span<const std::string_view> cells = row.cells;
    fitting += cells.size() >= width && is_blank_row(cells.subspan(width)) ? 1 : 0;
  }
  return fitting * 2 >= rows && !is_title(header, below, options);
}

// Whether a table's first row is its header though it has numbers, as "run,64,128" for two sizes.
// Then its first cell is plainly a name, or --value asks for one of the others.
bool has_numeric_header(std::span<const OpeningRow> rows, const ReadOptions& options) {
  if (rows.size() < 2 || rows[0].cells.size() < 2 || !rows[0].has_number) return false;
  const std::vector<std::string_view>& names = rows[0].cells;
  const std::span<const OpeningRow> below = rows.subspan(1);
  const auto fits = [&](const OpeningRow& row) {
    return row.has_number && row.cells.size() == names.size();
  };
  if (std::ranges::count_if(below, fits) * 2 < std::ssize(below)) return false;
  if (!options.value.empty() && std::ranges::count(names, options.value) == 1) return true;
  const auto count_first = [&](const auto& test) {
    return std::ranges::count_if(below, [&](const OpeningRow& row) {
      return row.cells != names && test(row.cells.front());
    });
  };
  const std::string_view first = names.front();
  if (!is_column_name(first) || first.starts_with('#') ||
      !std::all_of(names.begin() + 1, names.end(), spells_quantity) ||
      count_first([&](std::string_view cell) { return cell == first; }) > 0)
    return false;
  const bool heads_names = is_one_of(lowered(first), {"name", "op", "operation", "benchmark"});
  return heads_names || count_first(std::not_fn(spells_quantity)) == 0;
}

// A letter for each cell: whether it is empty, a number or text.
std::string kinds_of(std::span<const std::string_view> cells) {
  std::string kinds;
  for (const std::string_view cell : cells)
    kinds += cell.empty() ? ' ' : spells_quantity(cell) && !contains(cell, ":") ? '0' : 'a';
  return kinds;
}

// A decimal comma splits a key=value line into what looks like a row with a number.
bool has_pair(const OpeningRow& row) {
  return row.cells.front().find('=') != std::string_view::npos;
}

// The commonest number of cells, among rows that have a number and at least `fewest` cells, and
// how many rows have it.
std::pair<std::size_t, std::size_t> usual_width(const OpeningRows& opening, std::size_t fewest) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = fewest;
  for (const OpeningRow& row : opening.rows()) {
    const std::size_t width = row.cells.size();
    if (width >= fewest && row.has_number && ++counts[width] > counts[usual]) usual = width;
  }
  return {usual, counts[usual]};
}

// "get 12,5" has two columns whether it is split at the space or at the comma.
void require_clear_commas(const Input& input, std::size_t columns, std::size_t rows_at_commas) {
  const OpeningRows at_spaces(input, white_space);
  if (usual_width(at_spaces, columns).second < rows_at_commas) return;
  for (const OpeningRow& row : at_spaces.rows()) {
    for (const std::string_view cell : row.cells) {
      if (cell.find(',') < cell.size() - 1 && cell.find(':') == cell.npos &&
          spells_quantity(cell)) {
        throw Error(
            "{}: the comma in {} could be a decimal mark or could part two columns: pass "
            "--decimal-mark comma or point",
            input.name(), in_quotes(cell));
      }
    }
  }
}

}  // namespace

bool is_blank_row(std::span<const std::string_view> cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view c) { return c.empty(); });
}

bool is_header_row(std::span<const std::string_view> cells, const ReadOptions& options) {
  return std::all_of(cells.begin(), cells.end(), is_column_name) &&
         std::any_of(cells.begin(), cells.end(), [&](std::string_view name) {
           return name.size() <= 200 && names_latency(Field(name), options);
         });
}

bool lacks_latency(std::span<const std::string_view> row, std::span<const std::string_view> header,
                   const ReadOptions& options) {
  for (std::size_t i = 0; i < std::min(row.size(), header.size()); ++i) {
    if (text_cell(row[i]).is_missing() && names_latency(Field(header[i]), options)) {
      return true;
    }
  }
  return false;
}

bool is_comment_row(std::span<const std::string_view> cells, std::size_t width) {
  const std::string_view first = cells.front();
  if (!first.starts_with('#')) return false;
  if (cells.size() < width || !is_blank_row(cells.subspan(width))) return true;
  if (is_spreadsheet_error(first)) return false;
  if (first.size() == 1 || is_space(first[1]) || first[1] == '#') return true;
  const std::span<const std::string_view> rest = cells.subspan(1, width - 1);
  return is_blank_row(rest) || std::none_of(rest.begin(), rest.end(), [](std::string_view cell) {
           return cell.empty() || spells_quantity(cell);
         });
}

bool is_units_row(std::span<const std::string_view> cells) {
  bool has_unit = false;
  bool is_placeholders = true;
  for (const std::string_view cell : cells) {
    if (cell.size() > 20 || std::any_of(cell.begin(), cell.end(), is_digit)) return false;
    const Field field(cell);
    if (field.role == Role::latency) return false;
    has_unit = has_unit || (field.unit && is_one_of(field.stem, {"", "in"}));
    is_placeholders = is_placeholders && is_one_of(cell, {"", "-"});
  }
  return has_unit || is_placeholders;
}

bool is_rule_row(std::span<const std::string_view> cells) {
  const auto is_drawn = [](std::string_view cell) {
    return cell.empty() || (cell.size() > 1 && cell.find_first_not_of("-=:+| ") == cell.npos);
  };
  return !is_blank_row(cells) && std::all_of(cells.begin(), cells.end(), is_drawn);
}

std::optional<TableHeader> find_table_header(const Input& input, const ReadOptions& options,
                                             std::string_view delimiters) {
  std::optional<TableHeader> fallback;
  for (const char delimiter : delimiters) {
    const OpeningRows opening(input, delimiter);
    const std::span<const OpeningRow> rows = opening.rows();
    if (!fallback && (delimiter != white_space || spells_quantity(options.value)) &&
        has_numeric_header(rows, options)) {
      const std::vector<std::string> names(rows[0].cells.begin(), rows[0].cells.end());
      fallback = TableHeader{delimiter, names, names};
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(rows.size(), 100); ++i) {
      const std::vector<std::string_view>& names = rows[i].cells;
      // Prose splits at white space too, so there the header must name a latency.
      const bool has_latency = names.size() > 1 && is_header_row(names, options);
      // `"latency_ms": 12,` is a line of something else.
      if ((delimiter == white_space || !has_latency) &&
          (names.front().ends_with(':') || names.back().ends_with(':')))
        continue;
      if (!has_latency && (fallback || delimiter == white_space)) continue;
      const std::span<const OpeningRow> below = rows.subspan(i + 1);
      const bool has_numbers = std::any_of(below.begin(), below.end(), [&](const OpeningRow& row) {
        return row.cells.size() >= names.size() && row.has_number &&
               (has_latency || !has_pair(row));
      });
      const bool opens_file = i == 0 && has_latency && delimiter != white_space;
      if (!(has_numbers || opens_file) || !heads_rows(rows[i], below, options)) continue;
      fallback = TableHeader{delimiter, {names.begin(), names.end()}, {names.begin(), names.end()}};
      if (has_latency) return fallback;
    }
  }
  return fallback;
}

std::optional<TableHeader> find_ragged_header(const Input& input) {
  for (const char delimiter : {'\t', ';', ','}) {
    const OpeningRows opening(input, delimiter);
    const std::span<const OpeningRow> rows = opening.rows();
    if (rows.size() < 2 || !rows[1].has_number || rows[0].cells.front().ends_with(':') ||
        !heads_rows(rows[0], rows.subspan(1, 1), {}))
      continue;
    const std::vector<std::string> names(rows[0].cells.begin(), rows[0].cells.end());
    return TableHeader{delimiter, names, names};
  }
  return std::nullopt;
}

bool looks_like_table(const Input& input) {
  return std::ranges::any_of(table_delimiters, [&](char delimiter) {
    const OpeningRows opening(input, delimiter);
    const std::span<const OpeningRow> rows = opening.rows();
    if (rows.empty()) return false;
    const std::string kinds = kinds_of(rows[rows.size() / 2].cells);
    const auto is_alike = [&](const OpeningRow& row) { return kinds_of(row.cells) == kinds; };
    constexpr std::ptrdiff_t most_words = 3;
    return kinds.size() > 1 && contains(kinds, "0") &&
           std::ranges::count_if(rows, is_alike) * 3 >= std::ssize(rows) * 2 &&
           (delimiter != white_space || std::ranges::count(kinds, 'a') <= most_words);
  });
}

void require_like_rows_read(const Input& input, const TableHeader& header) {
  const OpeningRows opening(input, header.delimiter);
  const std::span<const OpeningRow> rows = opening.rows();
  const auto head = std::ranges::find_if(
      rows, [&](const OpeningRow& row) { return std::ranges::equal(row.cells, header.written); });
  const std::span<const OpeningRow> above(rows.begin(), head);
  const std::span<const OpeningRow> below(head, rows.end());
  const auto record = std::ranges::find_if(below, [&](const OpeningRow& row) {
    return &row != below.data() && row.has_number && row.cells.size() == header.written.size();
  });
  if (record == below.end()) return;
  const std::string kinds = kinds_of(record->cells);
  const auto is_alike = [&](const OpeningRow& row) { return kinds_of(row.cells) == kinds; };
  const auto records = std::ranges::count_if(below, is_alike);
  // Settings such as "threads,4" may stand above a table of two columns.
  if (above.size() > 1 && std::ranges::all_of(above, is_alike) &&
      (kinds.size() > 2 || std::ssize(above) > std::max<std::ptrdiff_t>(records, 4))) {
    throw Error(
        "{}: {} like the records stand above the header, as after a sort; move it to the top",
        input.name(), counted(std::ssize(above), "row"));
  }
  if (header.delimiter != white_space || !kinds.starts_with('a')) return;
  const auto has_longer_name = [&](const OpeningRow& row) {
    const std::string own = kinds_of(row.cells);
    return own.size() > kinds.size() && own.ends_with(kinds) && !row.cells[0].starts_with('#') &&
           own.find('0') > own.size() - kinds.size();
  };
  const auto longer = std::ranges::count_if(below, has_longer_name);
  if (longer < 3 || longer * 3 < records) return;
  const std::vector<std::string_view>& cells = std::ranges::find_if(below, has_longer_name)->cells;
  throw Error(
      "{}: {} like the records have more words than the header, such as {}. Part the columns with "
      "tabs or commas",
      input.name(), counted(longer, "row"),
      in_quotes(join(std::vector<std::string>(cells.begin(), cells.end()), " ")));
}

TableHeader header_from_options(const Input& input, const ReadOptions& options) {
  TableHeader header{white_space, options.columns};
  std::size_t most_rows = 0;
  const bool comma_is_decimal = options.decimal_mark == DecimalMark::comma;
  for (const char delimiter : comma_is_decimal ? "\t;| ," : table_delimiters) {
    const auto [width, count] = usual_width(OpeningRows(input, delimiter),
                                            std::max<std::size_t>(options.columns.size(), 2));
    if (count <= most_rows) continue;
    most_rows = count;
    header = {delimiter, options.columns};
    header.names.resize(width);
  }
  if (header.delimiter == ',' && options.decimal_mark == DecimalMark::unknown) {
    require_clear_commas(input, std::max<std::size_t>(options.columns.size(), 2), most_rows);
  }
  // A lone column may have decimal commas and no delimiter at all.
  if (comma_is_decimal && options.columns.size() == 1 && header.delimiter == ',') {
    header = {white_space, options.columns};
  }

  const OpeningRows opening(input, header.delimiter);
  const std::span<const OpeningRow> rows = opening.rows();
  const auto first_record =
      std::find_if(rows.begin(), rows.end(), [](const OpeningRow& row) { return row.has_number; });
  if (has_numeric_header(rows, {})) {
    header.written.assign(rows[0].cells.begin(), rows[0].cells.end());
  } else if (first_record != rows.begin() && first_record != rows.end()) {
    const std::vector<std::string_view>& above = std::prev(first_record)->cells;
    // A record that lacks its time has no number either.
    const bool is_record =
        std::any_of(above.begin() + 1, above.end(),
                    [](std::string_view cell) { return text_cell(cell).is_missing(); }) ||
        above.front() == first_record->cells.front();
    if (!is_record) header.written.assign(above.begin(), above.end());
  }
  return header;
}

}  // namespace latdb

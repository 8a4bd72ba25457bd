// Delimited text with a header line, or with columns that the user names:
//
//   sample_id,wall_time_us,kernel_time_us,seq_len
//   0,1204,950,128

#include <algorithm>
#include <map>

#include "src/formats/format.hpp"
#include "src/formats/record_mapper.hpp"
#include "src/input/row_reader.hpp"

namespace latdb {
namespace {

using Row = std::vector<std::string>;
using Cells = std::span<const std::string_view>;

constexpr std::string_view all_delimiters = ",\t;| ";

struct Header {
  char delimiter;
  Row names;
};

bool is_blank(Cells cells) {
  return std::all_of(cells.begin(), cells.end(), [](std::string_view c) { return c.empty(); });
}

bool is_comment(Cells cells) { return cells.front().starts_with('#'); }

bool is_numeric(std::string_view cell) { return spells_quantity(cell); }

std::vector<Row> opening_rows(const Input& input, char delimiter) {
  std::vector<Row> rows;
  RowSplitter splitter(delimiter);
  for (std::string_view rest = input.window(); !rest.empty() && rows.size() < 200;) {
    const std::size_t length = splitter.split(rest);
    if (!is_blank(splitter.cells())) {
      rows.emplace_back(splitter.cells().begin(), splitter.cells().end());
    }
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return rows;
}

// Whether `header` is all names, and most rows `below` have as many cells, some of them numbers.
bool heads_rows(const Row& header, std::span<const Row> below) {
  const auto is_name = [](const std::string& cell) {
    return !is_numeric(cell) && cell.find_first_of("={") == std::string::npos;
  };
  if (header.size() < 2 || !std::all_of(header.begin(), header.end(), is_name)) return false;
  std::size_t rows = 0;
  std::size_t fitting = 0;
  for (const Row& row : below) {
    if (row.front().starts_with('#')) continue;
    if (rows++ == 0 && row.size() == header.size() && row != header &&
        std::none_of(row.begin(), row.end(),
                     [](const std::string& cell) {
                       return cell.empty() || std::any_of(cell.begin(), cell.end(), is_digit);
                     }) &&
        below.size() > 1) {
      return false;  // The row below is the header, and this a title.
    }
    fitting += row.size() == header.size() ? 1 : 0;
  }
  return fitting * 2 >= rows;
}

bool names_latency(const Row& header, const ReadOptions& options) {
  return std::any_of(header.begin(), header.end(), [&](const std::string& name) {
    return latdb::names_latency(Field(name), options);
  });
}

// The first row that names a latency and heads the rows below; failing that, a first row that
// just heads them. Prose splits at white space too, so there the header must name a latency.
std::optional<Header> find_header(const Input& input, const ReadOptions& options,
                                  std::string_view delimiters) {
  std::optional<Header> fallback;
  for (const char delimiter : delimiters) {
    const std::vector<Row> rows = opening_rows(input, delimiter);
    for (std::size_t i = 0; i < std::min<std::size_t>(rows.size(), 100); ++i) {
      const std::span<const Row> below = std::span(rows).subspan(i + 1);
      if (!heads_rows(rows[i], below)) continue;
      const bool has_numbers = std::any_of(below.begin(), below.end(), [&](const Row& row) {
        return row.size() == rows[i].size() && std::any_of(row.begin(), row.end(), is_numeric);
      });
      if (names_latency(rows[i], options) &&
          (has_numbers || (i == 0 && delimiter != white_space))) {
        return Header{delimiter, rows[i]};
      }
      if (!fallback && has_numbers && delimiter != white_space) {
        fallback = Header{delimiter, rows[i]};
      }
    }
  }
  return fallback;
}

// Passes the remaining rows, which should have a cell for each of `names`, to the mapper.
void read_rows(Reading& reading, RowReader& rows, const Row& names, char delimiter) {
  RecordMapper mapper(reading, {}, delimiter);
  mapper.set_fields(std::vector<std::string_view>(names.begin(), names.end()));
  const std::size_t width = names.size();
  while (rows.next()) {
    const Cells cells = rows.cells();
    const Position position = rows.position();
    const bool starts_with_digit = !cells.empty() && !cells[0].empty() && is_digit(cells[0][0]);
    if (!starts_with_digit && is_blank(cells)) continue;
    const bool fits =
        cells.size() == width || (cells.size() > width && is_blank(cells.subspan(width)));
    if (rows.is_cut_short() || (position.unterminated && cells.size() < width)) {
      reading.skip_cut_short(position.line);
    } else if (!starts_with_digit &&
               (is_comment(cells) ||
                (fits && std::equal(names.begin(), names.end(), cells.begin())))) {
      reading.skip(position.line);
    } else if (fits) {
      mapper.add(cells.first(width), position);
    } else {
      // Prose has numbers in it too, so between white space a record needs several.
      const auto numbers = std::count_if(cells.begin(), cells.end(), is_numeric);
      const bool is_record = delimiter == white_space
                                 ? static_cast<std::size_t>(numbers) * 2 > cells.size()
                                 : numbers > 0;
      if (is_record) {
        reading.reject(position.line, fmt::format("{} where there should be {}",
                                                  counted(std::ssize(cells), "field"), width));
      } else {
        reading.skip(position.line);
      }
    }
  }
  mapper.finish();
}

void read_table(Reading& reading, std::string_view delimiters) {
  const std::optional<Header> header = find_header(reading.input, reading.options, delimiters);
  if (!header) {
    throw Error("{}: no header line was found; name the columns with --columns",
                reading.input.name());
  }
  RowReader rows(reading.input, header->delimiter);
  while (rows.next() && !std::ranges::equal(rows.cells(), header->names)) {
    if (!is_blank(rows.cells())) reading.skip(rows.position().line);
  }
  Row names = header->names;
  if (names.front().starts_with('#')) names.front() = std::string(trim(names.front().substr(1)));
  read_rows(reading, rows, names, header->delimiter);
}

bool is_table(const Input& input, const ReadOptions& options, std::string_view delimiters) {
  const std::optional<Header> header = find_header(input, options, all_delimiters);
  return header && delimiters.find(header->delimiter) != std::string_view::npos;
}

// The commonest number of cells, among rows that have a number and at least `fewest` cells.
std::size_t usual_width(const std::vector<Row>& rows, std::size_t fewest, std::size_t& count) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t usual = fewest;
  for (const Row& row : rows) {
    if (row.size() >= fewest && std::any_of(row.begin(), row.end(), is_numeric) &&
        ++counts[row.size()] > counts[usual]) {
      usual = row.size();
    }
  }
  count = counts[usual];
  return usual;
}

void read_named_columns(Reading& reading) {
  Row names = reading.options.columns;
  if (names.empty()) throw Error("--from columns needs --columns A,B,...");
  char delimiter = white_space;
  std::size_t width = names.size();
  std::size_t most_rows = 0;
  for (const char candidate : all_delimiters) {
    std::size_t count = 0;
    const std::size_t usual = usual_width(opening_rows(reading.input, candidate),
                                          std::max<std::size_t>(names.size(), 2), count);
    if (count > most_rows)
      std::tie(delimiter, width, most_rows) = std::tie(candidate, usual, count);
  }
  names.resize(width);
  for (std::size_t i = 0; i < width; ++i) {
    if (is_one_of(names[i], {"", "-", "_"})) names[i] = fmt::format("column{}", i + 1);
  }

  // The names may replace a header that the file has.
  const std::vector<Row> opening = opening_rows(reading.input, delimiter);
  RowReader rows(reading.input, delimiter);
  if (opening.size() > 1 && heads_rows(opening.front(), std::span(opening).subspan(1))) {
    while (rows.next() && is_blank(rows.cells())) {
    }
    reading.skip(rows.position().line);
  }
  read_rows(reading, rows, names, delimiter);
}

}  // namespace

extern const Format csv_format{
    "csv", [](const Input& in, const ReadOptions& options) { return is_table(in, options, ",;"); },
    [](Reading& reading) { read_table(reading, ",;"); }};

extern const Format tsv_format{
    "tsv", [](const Input& in, const ReadOptions& options) { return is_table(in, options, "\t"); },
    [](Reading& reading) { read_table(reading, "\t"); }};

extern const Format table_format{
    "table",
    [](const Input& in, const ReadOptions& options) { return is_table(in, options, "| "); },
    [](Reading& reading) { read_table(reading, "| "); }};

extern const Format columns_format{
    "columns", [](const Input&, const ReadOptions& options) { return !options.columns.empty(); },
    read_named_columns};

}  // namespace latdb

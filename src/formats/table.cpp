// Delimited text with a header line, or with columns that the user names:
//
//   sample_id,wall_time_us,kernel_time_us,seq_len
//   0,1204,950,128

#include <algorithm>
#include <set>
#include <utility>

#include "src/formats/format.hpp"
#include "src/formats/record_mapper.hpp"
#include "src/formats/table_header.hpp"
#include "src/formats/total_rows.hpp"
#include "src/input/row_reader.hpp"

namespace latdb {

extern const Format values_format;

namespace {

class TableReader {
 public:
  using Cells = std::span<const std::string_view>;

  TableReader(Reading& reading, char delimiter)
      : reading_(reading),
        delimiter_(delimiter),
        rows_(reading.input, delimiter),
        mapper_(reading, {}, delimiter),
        records_(reading, mapper_) {}

  // Skips the titles above `header`, and moves past it.
  void skip_to(std::vector<std::string> header) {
    header_ = std::move(header);
    while (rows_.next() && !std::ranges::equal(rows_.cells(), header_)) {
      if (!is_blank_row(rows_.cells())) reading_.skip(rows_.position().line);
    }
  }
  std::int64_t line() const { return rows_.position().line; }

  // Reads the remaining rows, which should have a cell for each of `names`.
  void read(std::vector<std::string> names) {
    start_table(std::move(names));
    while (rows_.next()) {
      const Cells cells = rows_.cells();
      if (cells.size() == names_.size() && !is_below_header_ && looks_like_record(cells) &&
          !rows_.is_cut_short()) {
        if (!records_.add(cells, rows_.position())) continue;
        rows_.count_lines(
            mapper_.add_plain_lines(rows_.text(), [this] { return rows_.locate_cells(); }));
      } else if (!is_blank_row(cells)) {
        read_unusual_row(cells, rows_.position());
      }
    }
    records_.end_table();
    mapper_.finish();
  }

 private:
  // A quick test that no header, comment or rule passes.
  static bool looks_like_record(Cells cells) {
    for (const std::string_view cell : cells) {
      if (!cell.empty() && is_digit(cell.front())) return !cells.front().starts_with('#');
    }
    return false;
  }

  void start_table(std::vector<std::string> names) {
    if (names.front().starts_with('#')) names.front() = std::string(trim(names.front()).substr(1));
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = std::string(trim(names[i]));
      if (is_one_of(names[i], {"", "-", "_"})) names[i] = fmt::format("column{}", i + 1);
    }
    stems_.clear();
    for (const std::string& name : names) stems_.insert(Field(name).stem);
    records_.start_table(names);
    names_ = std::move(names);
    mapper_.set_fields(std::vector<std::string_view>(names_.begin(), names_.end()));
    is_below_header_ = true;
  }

  void take_units(Cells cells) {
    std::vector<std::string> names = names_;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::optional<Unit> unit = Field(cells[i]).unit;
      if (unit && !Field(names[i]).unit) names[i] += fmt::format(" ({})", unit_name(*unit));
    }
    mapper_.set_fields(std::vector<std::string_view>(names.begin(), names.end()));
    is_below_header_ = false;
  }

  // Files joined end to end need not have the same columns, but their headers have a name in
  // common.
  bool is_another_header(Cells cells) const {
    if (!reading_.options.columns.empty() || cells.size() < 2 ||
        !is_header_row(cells, reading_.options)) {
      return false;
    }
    const auto shared = std::count_if(cells.begin(), cells.end(), [this](std::string_view cell) {
      return stems_.contains(Field(cell).stem);
    });
    // Between white space, prose would have one in common too.
    return shared >= (delimiter_ == white_space ? std::max(2L, std::ssize(cells) / 2) : 1);
  }

  void read_unusual_row(Cells cells, Position position) {
    const std::size_t width = names_.size();
    const bool fits = cells.size() >= width && is_blank_row(cells.subspan(width));
    if (rows_.is_cut_short() || (position.unterminated && cells.size() < width)) {
      reading_.skip_cut_short(position.line);
    } else if (std::ranges::equal(cells, header_)) {
      records_.end_table();
      is_below_header_ = true;
      reading_.skip(position.line);
    } else if (cells.front().starts_with('#') || is_rule_row(cells)) {
      reading_.skip(position.line);
    } else if (fits && is_below_header_ && is_units_row(cells)) {
      take_units(cells);
    } else if (is_another_header(cells)) {
      header_.assign(cells.begin(), cells.end());
      start_table(header_);
      reading_.skip(position.line);
    } else if (fits) {
      is_below_header_ = false;
      records_.add(cells.first(width), position);
    } else {
      read_misfit(cells, position);
    }
  }

  void read_misfit(Cells cells, Position position) {
    // Prose has numbers in it too, so between white space a record needs several.
    const auto numbers = std::count_if(cells.begin(), cells.end(), spells_quantity);
    const bool is_record =
        delimiter_ == white_space ? numbers * 2 > std::ssize(cells) : numbers > 0;
    if (!is_record || (cells.size() < names_.size() && TotalRowFilter::has_caption(cells))) {
      return reading_.skip(position.line);
    }
    reading_.reject(position.line, fmt::format("{} where there should be {}",
                                               counted(std::ssize(cells), "field"), names_.size()));
  }

  Reading& reading_;
  char delimiter_;
  RowReader rows_;
  RecordMapper mapper_;
  TotalRowFilter records_;
  std::vector<std::string> header_;  // As the file has it.
  std::vector<std::string> names_;
  std::set<std::string> stems_;
  bool is_below_header_ = false;
};

void read_table(Reading& reading, std::string_view delimiters) {
  const std::optional<TableHeader> header =
      find_table_header(reading.input, reading.options, delimiters);
  if (!header) {
    // A table of one column has no delimiter.
    if (values_format.detect(reading.input, reading.options)) return values_format.read(reading);
    throw Error("{}: no header line was found; name the columns with --columns",
                reading.input.name());
  }
  TableReader reader(reading, header->delimiter);
  reader.skip_to(header->names);
  reader.read(header->names);
}

bool is_table(const Input& input, const ReadOptions& options, std::string_view delimiters) {
  const std::optional<TableHeader> header = find_table_header(input, options, table_delimiters);
  return header && delimiters.find(header->delimiter) != std::string_view::npos;
}

void read_named_columns(Reading& reading) {
  if (reading.options.columns.empty()) throw Error("--from columns needs --columns A,B,...");
  std::optional<std::vector<std::string>> replaced;
  const TableHeader header = header_from_options(reading.input, reading.options, replaced);
  TableReader reader(reading, header.delimiter);
  if (replaced) {
    reader.skip_to(*replaced);
    reading.skip(reader.line());
  }
  reader.read(header.names);
}

}  // namespace

extern const Format csv_format{
    "csv", [](const Input& in, const ReadOptions& options) { return is_table(in, options, ";,"); },
    [](Reading& reading) { read_table(reading, ";,"); }};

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

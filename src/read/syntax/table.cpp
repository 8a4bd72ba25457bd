// Delimited text with a header line, or with columns that the user names:
//
//   sample_id,wall_time_us,kernel_time_us,seq_len
//   0,1204,950,128

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/syntax/table_rows.hpp"

namespace latdb {

extern const Format values_format;

namespace {

class TableScanner final : public RecordScanner {
 public:
  TableScanner(std::vector<std::string> names, char delimiter)
      : names_(std::move(names)), delimiter_(delimiter), splitter_(delimiter) {}

  bool scan(std::string_view& text, ScannedRecord& record) override {
    // A quote that the line leaves open may be the end of a cell that began before the chunk.
    const std::string_view line = take_line(text);
    if (splitter_.split({line.data(), line.size() + 1}) == std::string_view::npos ||
        splitter_.cells().size() != names_.size() || !is_plainly_record(splitter_.cells()))
      return false;
    record.paths.assign(names_.begin(), names_.end());
    record.set_texts(splitter_.cells());
    return true;
  }
  std::vector<std::string_view> locate_cells(std::string_view line) override {
    return splitter_.locate_cells(line);
  }
  LineSyntax syntax() const override { return {LineSyntax::Kind::table, delimiter_}; }

 private:
  std::vector<std::string> names_;
  char delimiter_;
  RowSplitter splitter_;
};

class UsersTable final : public RowUser {
 public:
  UsersTable(Reading& reading, char delimiter)
      : delimiter_(delimiter), mapper_(reading, {.delimiter = delimiter}) {}

  void start_table(const std::vector<std::string>& names) override { set_fields(names_ = names); }

  void take_units(Cells units) override {
    std::vector<std::string> names = names_;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::optional<Unit> unit = Field(units[i]).unit;
      if (unit && !Field(names[i]).unit) names[i] += fmt::format(" ({})", unit_name(*unit));
    }
    set_fields(names);
  }

  void add(Cells cells, Position position) override { mapper_.add(cells, position); }

  std::int64_t add_parsed_lines() override { return mapper_.add_parsed_lines(); }

  void finish() { mapper_.finish(); }

 private:
  void set_fields(const std::vector<std::string>& names) {
    mapper_.set_fields(std::vector<std::string_view>(names.begin(), names.end()));
    // Another thread would take such a header for a record, if it came again.
    if (std::ranges::any_of(names, spells_quantity)) return;
    mapper_.read_ahead([names, delimiter = delimiter_] {
      return std::make_unique<TableScanner>(names, delimiter);
    });
  }

  char delimiter_;
  Mapper mapper_;
  std::vector<std::string> names_;
};

void read_under(Reading& reading, const TableHeader& header) {
  UsersTable table(reading, header.delimiter);
  read_rows(reading, header, reading.options, table);
  table.finish();
}

void read_table(Reading& reading, std::string_view delimiters) {
  const std::optional<TableHeader> header =
      find_table_header(reading.input, reading.options, delimiters);
  if (!header) {
    // A table of one column has no delimiter.
    if (values_format.detect(reading.input, reading.options)) return values_format.read(reading);
    throw Error("{}: no header line was found; name the columns with --columns",
                reading.input.name());
  }
  require_like_rows_read(reading.input, *header);
  read_under(reading, *header);
}

bool is_table(const Input& input, const ReadOptions& options, std::string_view delimiters) {
  const std::optional<TableHeader> header = find_table_header(input, options, table_delimiters);
  return header && delimiters.find(header->delimiter) != std::string_view::npos;
}

void read_named_columns(Reading& reading) {
  if (reading.options.columns.empty()) throw Error("--from columns needs --columns A,B,...");
  read_under(reading, header_from_options(reading.input, reading.options));
}

}  // namespace

extern const Format csv_format{
    "csv", "A table with commas or semicolons",
    [](const Input& in, const ReadOptions& options) { return is_table(in, options, ";,"); },
    [](Reading& reading) { read_table(reading, ";,"); }};

extern const Format tsv_format{
    "tsv", "A table with tabs",
    [](const Input& in, const ReadOptions& options) { return is_table(in, options, "\t"); },
    [](Reading& reading) { read_table(reading, "\t"); }};

extern const Format table_format{
    "table", "A table with spaces or bars",
    [](const Input& in, const ReadOptions& options) { return is_table(in, options, "| "); },
    [](Reading& reading) { read_table(reading, "| "); }};

// Read as what it starts as, it is refused at the first row that does not fit.
extern const Format ragged_table_format{
    "", "",
    [](const Input& input, const ReadOptions&) { return find_ragged_header(input).has_value(); },
    [](Reading& reading) {
      reading.receipt.format = csv_format.name;
      read_under(reading, find_ragged_header(reading.input).value());
    }};

extern const Format columns_format{
    "columns", "A table without a header, through --columns",
    [](const Input&, const ReadOptions& options) { return !options.columns.empty(); },
    read_named_columns};

}  // namespace latdb

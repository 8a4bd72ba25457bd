#include "src/read/exported/export_rows.hpp"

#include <algorithm>

#include "src/read/input/json_cursor.hpp"
#include "src/read/input/json_parser.hpp"
#include "src/read/input/row_reader.hpp"
#include "src/read/sniff/table_header.hpp"

namespace latdb {
namespace {

bool is_export_header(std::span<const std::string_view> row) {
  const std::span names(exported::column_names);
  return row.size() >= exported::fewest_columns &&
         std::ranges::equal(row, names.first(std::min(row.size(), names.size())));
}

std::optional<char> export_delimiter(const Input& input) {
  const std::string_view opening = input.window().substr(0, 256);
  for (const char delimiter : {',', '\t', ';'}) {
    RowSplitter header(delimiter);
    header.split(opening);
    if (is_export_header(header.cells())) return delimiter;
  }
  return std::nullopt;
}

// Calls `use(key, value)` with the text of each member of the JSON object that `text` starts with.
// Stops where `text` is not that.
template <typename Use>
void for_each_raw_member(std::string_view text, Use use) {
  const auto take_after = [&text](std::string_view punctuation) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    if (text.empty() || punctuation.find(text.front()) == std::string_view::npos) text = {};
    if (!text.empty()) text.remove_prefix(1);
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    const std::string_view value = text.substr(0, json_value_length(text));
    text.remove_prefix(value.size());
    return value;
  };
  for (std::string_view key = take_after("{"); key.size() >= 2; key = take_after(",")) {
    use(key.substr(1, key.size() - 2), take_after(":"));
  }
}

std::size_t export_column(std::string_view name, std::size_t expected) {
  const auto& names = exported::column_names;
  if (expected < names.size() && names[expected] == name) return expected;
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

bool opens_with_export_object(const Input& input) {
  std::string_view text = trim(input.window());
  if (text.starts_with('[')) text.remove_prefix(1);
  std::size_t ours = 0;
  std::size_t all = 0;
  for_each_raw_member(text, [&](std::string_view key, std::string_view) {
    if (export_column(key, all++) < exported::column_names.size()) ++ours;
  });
  return ours == all && ours >= exported::fewest_columns;
}

class DelimitedExportRows final : public ExportRows {
 public:
  DelimitedExportRows(Reading& reading, char delimiter)
      : reading_(reading), rows_(reading.input, delimiter) {}

  bool next() override {
    while (rows_.next()) {
      const std::span<const std::string_view> row = rows_.cells();
      line = rows_.position().line;
      // Exports may have been joined, headers and all.
      if (is_export_header(row)) {
        width_ = row.size();
        cells.fill({});
        continue;
      }
      if (is_blank_row(row)) continue;
      if (rows_.is_cut_short() || (row.size() < width_ && rows_.position().unterminated)) {
        reading_.skip_cut_short(line);
      } else if (row.size() != width_) {
        reading_.reject(line, fmt::format("{} where an export has {}",
                                          counted(std::ssize(row), "field"), width_));
      } else {
        for (std::size_t i = 0; i < width_; ++i) {
          cells[i] = row[i].starts_with('\'') ? decoded_[i] = exported::unguarded(row[i]) : row[i];
        }
        return true;
      }
    }
    return false;
  }

 private:
  Reading& reading_;
  RowReader rows_;
  std::size_t width_ = 0;
};

class JsonExportRows final : public ExportRows {
 public:
  explicit JsonExportRows(Reading& reading)
      : reading_(reading),
        is_array_(trim(reading.input.window()).starts_with('[')),
        lines_(reading.input),
        cursor_(reading.input),
        parser_(reading.input) {
    if (is_array_) cursor_.enter('[');
  }

  bool next() override {
    while (const std::optional<std::string_view> text = next_text()) {
      if (trim(*text).empty()) continue;
      const std::optional<Json> row = parser_.try_parse(*text);
      if (row && row->is_object()) {
        if (take_cells(*text)) return true;
      } else if (lines_.position().unterminated) {
        reading_.skip_cut_short(line);
      } else {
        reading_.reject(line, row ? "a row of an export is a JSON object" : parser_.cause());
      }
    }
    return false;
  }

 private:
  std::optional<std::string_view> next_text() {
    if (!is_array_) {
      const std::optional<std::string_view> text = lines_.next();
      line = lines_.position().line;
      return text;
    }
    while (!cursor_.next_element()) {
      if (cursor_.peek() == '\0') return std::nullopt;
      cursor_.enter('[');
    }
    line = cursor_.line();
    return cursor_.take_value();
  }

  // From the text rather than the parsed values, which would not keep a number's spelling.
  bool take_cells(std::string_view text) {
    cells.fill({});
    std::size_t count = 0;
    std::optional<std::string_view> stranger;
    for_each_raw_member(text, [&](std::string_view key, std::string_view value) {
      const std::size_t column = export_column(key, count++);
      if (column == cells.size()) {
        stranger = key;
      } else if (value != "null") {
        cells[column] = value.starts_with('"') ? unquoted(value, decoded_[column]) : value;
      }
    });
    if (stranger) reading_.reject(line, "an export has no field " + in_quotes(*stranger));
    return !stranger;
  }

  std::string_view unquoted(std::string_view string, std::string& store) {
    if (string.find('\\') == std::string_view::npos) return string.substr(1, string.size() - 2);
    return store = parser_.parse(string, line).get_string().value();
  }

  Reading& reading_;
  bool is_array_;
  LineReader lines_;
  JsonCursor cursor_;
  JsonParser parser_;
};

}  // namespace

bool ExportRows::recognises(const Input& input) {
  return export_delimiter(input) || opens_with_export_object(input);
}

std::unique_ptr<ExportRows> ExportRows::open(Reading& reading) {
  if (const std::optional<char> delimiter = export_delimiter(reading.input)) {
    return std::make_unique<DelimitedExportRows>(reading, *delimiter);
  }
  if (!opens_with_export_object(reading.input)) return nullptr;
  return std::make_unique<JsonExportRows>(reading);
}

}  // namespace latdb

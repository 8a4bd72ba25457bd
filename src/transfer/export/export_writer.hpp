#pragma once

#include <array>
#include <functional>
#include <string>

#include "ext/base/rows.hpp"
#include "src/read/exported/export_layout.hpp"

namespace latdb {

enum class ExportSyntax : std::uint8_t { csv, tsv, jsonl, json };

// Writes the rows of an export. A cell keeps its value from one row to the next until it is set.
class ExportWriter {
 public:
  ExportWriter(ExportSyntax syntax, std::function<void(std::string_view)> write);

  // Gives the column's whole numbers a decimal point. A program that takes a column's type from its
  // first rows would otherwise round the fractions that come later.
  void show_as_real(exported::Column column) { shown_as_real_[column] = true; }
  void set(exported::Column column, const Value& value);
  // The last row of a source gets the checksum.
  void write_row(bool ends_source);
  void finish();

 private:
  bool is_json() const { return syntax_ == ExportSyntax::jsonl || syntax_ == ExportSyntax::json; }

  ExportSyntax syntax_;
  std::function<void(std::string_view)> write_;
  // Each cell's text, with what comes before it in a row.
  std::array<std::string, exported::column_names.size()> cells_;
  std::array<std::size_t, exported::column_names.size()> lead_lengths_{};
  std::array<bool, exported::column_names.size()> shown_as_real_{};
  exported::Checksum checksum_;
  std::string row_;
};

}  // namespace latdb

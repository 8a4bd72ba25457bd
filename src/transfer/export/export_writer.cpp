#include "src/transfer/export/export_writer.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

void append_export_cell(std::string& out, std::string_view text, bool is_csv) {
  const std::string guarded = exported::needs_guard(text) ? exported::guarded(text) : "";
  if (!guarded.empty()) text = guarded;
  if (!is_csv || text.find_first_of("\",") == std::string_view::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"') out += c;
    out += c;
  }
  out += '"';
}

void append_export_json(std::string& out, const std::string& text, bool may_be_object) {
  static simdjson::dom::parser parser;
  const std::size_t start = out.size();
  simdjson::dom::object object;
  if (!may_be_object || parser.parse(text).get(object) != simdjson::SUCCESS) {
    append_json_string(out, text);
  } else if (text.find_first_of("\r\n") == std::string::npos) {
    out += text;
  } else {
    out += simdjson::minify(object);
  }
  // Readers drop a byte-order mark wherever it stands.
  constexpr std::string_view mark = "\ufeff";
  for (std::size_t at = start; (at = out.find(mark, at)) != std::string::npos;) {
    out.replace(at, mark.size(), "\\ufeff");
  }
}

}  // namespace

ExportWriter::ExportWriter(ExportSyntax syntax, std::function<void(std::string_view)> write)
    : syntax_(syntax), write_(std::move(write)) {
  std::string header;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const std::string_view name = exported::column_names[i];
    if (is_json()) {
      cells_[i] = fmt::format("{}\"{}\":", i == 0 ? '{' : ',', name);
    } else if (i > 0) {
      cells_[i] = syntax == ExportSyntax::csv ? "," : "\t";
    }
    (header += cells_[i]) += name;
    lead_lengths_[i] = cells_[i].size();
    set(static_cast<exported::Column>(i), {});
  }
  if (!is_json()) write_(header + '\n');
}

void ExportWriter::set(exported::Column column, const Value& value) {
  std::string& cell = cells_[column];
  cell.resize(lead_lengths_[column]);
  if (value.is_null()) {
    if (is_json()) cell += "null";
    return checksum_.set(column, {});
  }
  if (value.type() == Value::Type::integer) {
    append_number(cell, Number::integer(value.integer()));
    if (shown_as_real_[column]) cell += ".0";
  } else if (value.is_number()) {
    append_number(cell, Number::real(value.real()));
  } else if (is_json()) {
    append_export_json(cell, value.to_string(), exported::holds_object(column));
  } else {
    append_export_cell(cell, value.to_string(), syntax_ == ExportSyntax::csv);
  }
  const std::string_view written = std::string_view(cell).substr(lead_lengths_[column]);
  const bool is_read_as_written = value.is_number() || (is_json() && written.starts_with('{'));
  checksum_.set(column, is_read_as_written ? written : std::string_view(value.text()));
}

void ExportWriter::write_row(bool ends_source) {
  checksum_.add_row();
  set(exported::checksum, ends_source ? Value(checksum_.take()) : Value());
  const bool is_array = syntax_ == ExportSyntax::json;
  row_ = !is_array ? "" : row_.empty() ? "[" : ",\n";
  for (const std::string& cell : cells_) row_ += cell;
  if (is_json()) row_ += '}';
  if (!is_array) row_ += '\n';
  write_(row_);
}

void ExportWriter::finish() {
  if (syntax_ == ExportSyntax::json) write_(row_.empty() ? "[]\n" : "]\n");
}

}  // namespace latdb

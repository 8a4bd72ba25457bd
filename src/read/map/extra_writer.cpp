#include "src/read/map/extra_writer.hpp"

namespace latdb {
namespace {

// Only text that stays as it is in JSON, and is meant as a number: "3.10" and "9e-05", but not
// "007", a 20-digit id, or "12e345", which is as likely a hash.
bool is_plain_number(std::string_view text) {
  if (!is_digit(text.back())) return false;
  const std::optional<Decimal> decimal = parse_decimal(text);
  if (!decimal || !decimal->is_json) return false;
  if (!decimal->has_exponent) return decimal->has_point || decimal->is_short_integer();
  const bool has_signed_exponent = text.find_first_of("+-", 1) != std::string_view::npos;
  return (decimal->has_point || has_signed_exponent) && parse_number(text);
}

}  // namespace

void ExtraWriter::add(const Column& column, const Cell& cell) {
  if (column.quoted_key.empty() || !open_path_.empty()) return add(column.key, cell);
  if (cell.kind == Cell::Kind::text && cell.text.empty()) return;
  json_ += json_.empty() ? '{' : ',';
  json_ += column.quoted_key;
  add_value(cell);
}

void ExtraWriter::add(std::string_view path, const Cell& cell) {
  if (cell.kind == Cell::Kind::text && cell.text.empty()) return;
  while (!path.starts_with(open_path_)) close_one();
  json_ += json_.empty() ? '{' : ',';
  path.remove_prefix(open_path_.size());
  for (std::size_t end = 0; (end = path.find(path_separator)) != std::string_view::npos;) {
    append_json_string(json_, path.substr(0, end));
    json_ += ":{";
    open_path_ += path.substr(0, end + 1);
    path.remove_prefix(end + 1);
  }
  append_json_string(json_, path);
  add_value(cell);
}

void ExtraWriter::add_value(const Cell& cell) {
  json_ += ':';
  if (cell.kind == Cell::Kind::number) {
    append_number(json_, cell.number);
  } else if (cell.kind == Cell::Kind::json ||
             (cell.kind == Cell::Kind::text && is_plain_number(cell.text))) {
    json_ += cell.text;
  } else {
    append_json_string(json_, cell.text);
  }
}

void ExtraWriter::close_one() {
  json_ += '}';
  open_path_.pop_back();
  open_path_.resize(open_path_.rfind(path_separator) + 1);  // npos + 1 is 0.
}

std::string_view ExtraWriter::close() {
  while (!open_path_.empty()) close_one();
  return json_ += '}';
}

}  // namespace latdb

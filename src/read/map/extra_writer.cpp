#include "src/read/map/extra_writer.hpp"

#include <cstring>

namespace latdb {
namespace {

// Only text that stays as it is in JSON, and is meant as a number: "3.10" and "9e-05", but not
// "007", a 20-digit id, or "12e345", which is as likely a hash.
bool is_plain_number(std::string_view text) {
  if (!is_digit(text.back()) || is_letter(text.front())) return false;
  const std::optional<Decimal> decimal = parse_decimal(text);
  if (!decimal || !decimal->is_json) return false;
  if (!decimal->has_exponent) return decimal->has_point || decimal->is_short_integer();
  const bool has_signed_exponent = text.find_first_of("+-", 1) != std::string_view::npos;
  return (decimal->has_point || has_signed_exponent) && parse_number(text);
}

}  // namespace

inline void ExtraWriter::append(std::string_view text) {
  const std::size_t size = json_.size();
  json_.resize(size + text.size());
  char* const out = json_.data() + size;
  if (text.size() < 8 || text.size() > 16) return void(std::copy(text.begin(), text.end(), out));
  // Most keys are this long, and two words cover them.
  std::memcpy(out, text.data(), 8);
  std::memcpy(out + text.size() - 8, text.data() + text.size() - 8, 8);
}

inline void ExtraWriter::append_string(std::string_view text) {
  const std::size_t size = json_.size();
  json_.resize(size + text.size() + 2);
  char* out = json_.data() + size;
  bool needs_escape = false;
  *out++ = '"';
  for (const char c : text) needs_escape |= is_escaped_in_json(*out++ = c);
  *out = '"';
  if (!needs_escape) return;
  json_.resize(size);
  scratch_.clear();
  append_json_string(scratch_, text);
  append(scratch_);
}

void ExtraWriter::add(const Column& column, const Cell& cell) {
  if (column.quoted_key.empty() || !open_path_.empty()) return add(column.key, cell);
  if (cell.kind == Cell::Kind::text && cell.text.empty()) return;
  json_.push_back(empty() ? '{' : ',');
  append(column.quoted_key);
  json_.push_back(':');
  add_value(cell);
}

void ExtraWriter::add(std::string_view path, const Cell& cell) {
  if (cell.kind == Cell::Kind::text && cell.text.empty()) return;
  while (!path.starts_with(open_path_)) close_one();
  json_.push_back(empty() ? '{' : ',');
  path.remove_prefix(open_path_.size());
  for (std::size_t end = 0; (end = path.find(path_separator)) != std::string_view::npos;) {
    append_string(path.substr(0, end));
    append(":{");
    open_path_ += path.substr(0, end + 1);
    path.remove_prefix(end + 1);
  }
  append_string(path);
  json_.push_back(':');
  add_value(cell);
}

void ExtraWriter::add_value(const Cell& cell) {
  if (cell.kind == Cell::Kind::number && cell.text.empty()) {
    scratch_.clear();
    append_number(scratch_, cell.number);
    append(scratch_);
  } else if (cell.kind == Cell::Kind::json || cell.kind == Cell::Kind::number ||
             (cell.kind == Cell::Kind::text && is_plain_number(cell.text))) {
    append(cell.text);
  } else {
    append_string(cell.text);
  }
}

std::string_view ExtraWriter::value_of(const Cell& cell) {
  if (cell.kind != Cell::Kind::text || !cell.text.empty()) add_value(cell);
  return {json_.data(), json_.size()};
}

void ExtraWriter::close_one() {
  json_.push_back('}');
  open_path_.pop_back();
  open_path_.resize(open_path_.rfind(path_separator) + 1);  // npos + 1 is 0.
}

std::string_view ExtraWriter::close() {
  while (!open_path_.empty()) close_one();
  json_.push_back('}');
  return {json_.data(), json_.size()};
}

}  // namespace latdb

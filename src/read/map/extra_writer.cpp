#include "src/read/map/extra_writer.hpp"

namespace latdb {
namespace {

// Only text that a JSON number would give back unchanged: not "007", "1e3" or a 20-digit id.
bool is_plain_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t point = text.find('.');
  const std::string_view whole = text.substr(0, point);
  if (!is_digits(whole) || (whole.size() > 1 && whole.front() == '0')) return false;
  return point == std::string_view::npos ? whole.size() <= 18 : is_digits(text.substr(point + 1));
}

}  // namespace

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

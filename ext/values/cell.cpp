#include "ext/values/cell.hpp"

#include <algorithm>

#include "ext/values/timestamp.hpp"

namespace latdb {

bool Cell::is_missing() const {
  if (kind == Kind::number || text.size() > 4) return false;
  return text.empty() || (!is_digit(text.front()) &&
                          is_one_of(lowered(text), {"null", "none", "nil", "n/a", "na", "-"}));
}

std::optional<Number> Cell::as_number() const {
  return kind == Kind::number ? number : parse_number(trim(text));
}

std::optional<Number> Cell::as_duration(std::optional<Unit> unit) const {
  if (kind != Kind::number) return parse_duration(trim(text), unit);
  return unit ? to_microseconds(number, *unit) : std::nullopt;
}

std::optional<double> Cell::as_timestamp(std::optional<Unit> unit) const {
  if (const std::optional<Number> amount = as_number()) return timestamp_from_number(*amount, unit);
  return parse_timestamp(trim(text));
}

std::string Cell::as_text() const {
  return kind == Kind::number && text.empty() ? number_text(number) : std::string(text);
}

bool is_spreadsheet_error(std::string_view text) {
  if (text.size() < 3 || text.front() != '#') return false;
  const auto is_in_code = [](char c) { return is_upper(c) || c == '/' || c == '0'; };
  return is_one_of(text, {"#N/A", "#NV"}) ||
         ((text.back() == '!' || text.back() == '?') &&
          std::all_of(text.begin() + 1, text.end() - 1, is_in_code));
}

}  // namespace latdb

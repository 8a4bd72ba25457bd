#include "ext/values/number_style.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace latdb {
namespace {

using Measured = NumberStyle::Measured;

// What `parse` makes of the cell's text, once that is plainly spelled.
template <typename Parse>
Measured respelled(const NumberStyle& style, const Cell& cell, std::string_view otherwise,
                   Parse parse) {
  if (cell.is_missing()) return {};
  const std::string_view text = trim(cell.text);
  DecimalMark mark = style.mark;
  if (mark == DecimalMark::unknown) {
    const bool is_either = is_two_numbers(text);
    mark = is_either ? style.mark_for(text) : decimal_mark_shown_by(text);
    if (is_either && mark == DecimalMark::unknown) return {{}, NumberStyle::ambiguous};
  }
  const std::optional<std::string> plain = plainly_spelled(text, mark);
  if (!plain)
    return {{}, spells_quantity(text) ? "does not have the file's decimal mark" : otherwise};
  if (const std::optional<Number> amount = parse(*plain)) return {amount};
  return {{}, parse_number(*plain) ? NumberStyle::no_unit : otherwise};
}

// "0.002, 0.004 : 0.001", where "-" stands for an attempt without a time.
Measured total_of_attempts(std::string_view text, std::optional<Unit> unit) {
  std::optional<Number> total;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(",:"), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); part != "-") {
      const std::optional<Number> time = parse_duration(part, unit);
      if (!time && parse_number(part) && !unit) return {{}, NumberStyle::no_unit};
      const double sum = time ? total.value_or(Number()).as_real() + time->as_real() : 0;
      if (!time || time->as_real() < 0 || sum > 1e300) return {{}, "is not a list of times"};
      total = Number::narrowest(sum);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return {total};
}

}  // namespace

Measured NumberStyle::time(const Field& field, const Cell& cell, std::optional<Unit> unit) const {
  constexpr std::string_view unusable = "is not a number or a duration";
  if (cell.kind == Cell::Kind::number || points_are_decimal()) {
    if (const std::optional<Number> time = cell.as_duration(unit)) return {time};
    if (cell.kind == Cell::Kind::number) return {{}, unit ? unusable : no_unit};
  }
  // Some programs write that where they measured nothing.
  if (is_one_of(cell.text, {"false", "False", "FALSE"})) return {};
  const auto has = [&](std::string_view gap) {
    return cell.text.find(gap) != std::string_view::npos;
  };
  if ((has(", ") || has(" : ")) && (field.is_declared() || lists_attempts(field.name))) {
    return total_of_attempts(cell.text, unit);
  }
  return respelled(*this, cell, unusable,
                   [&](std::string_view plain) { return parse_duration(plain, unit); });
}

Measured NumberStyle::number(const Cell& cell) const {
  if (cell.kind == Cell::Kind::number) return {cell.number};
  if (const std::optional<std::int64_t> whole = parse_digits(cell.text))
    return {Number::integer(*whole)};
  return respelled(*this, cell, "is not a number", parse_number);
}

Cell NumberStyle::kept(const Cell& cell, std::string& buffer) const {
  const std::string_view text = cell.text;
  if (is_fixed || cell.kind != Cell::Kind::text || text.empty() || is_letter(text.front()) ||
      !is_digit(text.back())) {
    return cell;
  }
  const auto may_need_respelling = [this](char c) {
    return c == ',' || (c == '.' && !points_are_decimal()) || (c & 0x80) != 0;
  };
  if (std::none_of(text.begin() + 1, text.end(), may_need_respelling) ||
      may_be_address_or_list(text) || text.find_first_of("'_:") != std::string_view::npos) {
    return cell;
  }
  DecimalMark chosen = mark_for(text);
  if (chosen == DecimalMark::unknown) {
    if (is_two_numbers(text)) return string_cell(text);
    // Semicolons part the cells where the comma is taken.
    chosen = delimiter == ';' ? decimal_mark_shown_by(text) : DecimalMark::point;
  }
  std::optional<std::string> plain = plainly_spelled(text, chosen);
  return plain ? text_cell(buffer = std::move(*plain)) : cell;
}

bool is_two_numbers(std::string_view text) {
  const std::optional<std::string> with_point = plainly_spelled(text, DecimalMark::point);
  const std::optional<std::string> with_comma = plainly_spelled(text, DecimalMark::comma);
  return with_point && with_comma && with_point != with_comma;
}

bool may_be_address_or_list(std::string_view text) {
  return std::count(text.begin(), text.end(), '.') == 3 || text.find(' ') != std::string_view::npos;
}

std::string explain_problem(const Field& field, const Cell& cell, std::string_view problem) {
  if (problem != NumberStyle::ambiguous) {
    return fmt::format("{} {} {}", field.name, in_quotes(cell.as_text()), problem);
  }
  const std::string_view text = trim(cell.text);
  return fmt::format(
      "{} is ambiguous: pass --decimal-mark point to read it as {}, or --decimal-mark comma to "
      "read it as {}",
      in_quotes(text), plainly_spelled(text, DecimalMark::point).value_or(""),
      plainly_spelled(text, DecimalMark::comma).value_or(""));
}

}  // namespace latdb

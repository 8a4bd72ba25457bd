#include "src/read/sniff/spelling.hpp"

#include <algorithm>
#include <map>

namespace latdb {
namespace {

using CellTexts = std::vector<std::string_view>;

// "0,1" and "2,3" may be a set of cores or of devices. "3,2" and "0,05" are not written so.
// Between semicolons a comma is more likely decimal, so there only the likeliest sets count.
bool may_be_set(std::string_view text, char delimiter) {
  if (delimiter == ';' && text.size() > 3) return false;
  std::int64_t previous = -1;
  return std::ranges::all_of(split(text, ','), [&](std::string_view part) {
    const std::int64_t member = parse_digits(part).value_or(-1);
    return (part.size() == 1 || !part.starts_with('0')) && std::exchange(previous, member) < member;
  });
}

// The marks that the columns other than the latency's show. They may hold versions or lists, so
// they only decide what the latencies leave open.
struct OtherColumns {
  void observe(const CellTexts& column, bool is_time, char delimiter) {
    bool shows_point = false;
    bool shows_comma = false;
    bool varies = false;
    for (const std::string_view text : column) {
      varies = varies || text != column.front();
      if (is_digits(text) || text_cell(text).is_missing()) continue;
      if (!spells_quantity(text) || may_be_address_or_list(text)) return;
      const DecimalMark shown = decimal_mark_shown_by(text);
      shows_point = shows_point || shown == DecimalMark::point;
      shows_comma =
          shows_comma || (shown == DecimalMark::comma && (is_time || !may_be_set(text, delimiter)));
    }
    // A constant "1.2" is as likely a version.
    show_point = show_point || (shows_point && varies);
    show_comma = show_comma || (shows_comma && (varies || delimiter == ';'));
  }

  // The mark in a whole number groups its digits.
  void observe_whole(std::string_view text) {
    if (is_digits(text) || text.ends_with("000") || !is_two_numbers(text)) return;
    (text.find(',') != std::string_view::npos ? show_point : show_comma) = true;
  }

  DecimalMark mark() const {
    if (show_point == show_comma) return DecimalMark::unknown;
    return show_point ? DecimalMark::point : DecimalMark::comma;
  }

  bool show_point = false;
  bool show_comma = false;
};

Column::Type type_of(const Column& column, const Cell& cell, const NumberStyle& numbers) {
  using enum Column::Type;
  if (cell.is_missing()) return unknown;
  const bool is_number =
      cell.as_number() || (spells_quantity(cell.text) && numbers.number(cell).amount);
  if (column.uses.has(Use::timestamp)) return is_number ? number : text;
  if (is_number) return column.unit || column.uses.has(Use::wall) ? time : number;
  return numbers.time(column.field, cell, column.unit).amount ? time : text;
}

}  // namespace

void decide_spelling(Plan& plan, const Survey& survey, const Field& value,
                     const std::string& time_field) {
  NumberStyle& numbers = plan.numbers;
  CellTexts latencies;
  OtherColumns others;
  std::map<std::string_view, std::pair<const Field*, CellTexts>> columns;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size() && !numbers.is_fixed; ++i) {
      const Field& field = (*record.fields)[i];
      const Cell& cell = record.cells[i];
      const std::string_view text = cell.kind == Cell::Kind::number ? "" : trim(cell.text);
      if (field.stem == value.stem) {
        latencies.push_back(text);
      } else if (field.role == Role::seq_len) {
        others.observe_whole(text);
      } else if (field.role == Role::timestamp || field.role == Role::time ||
                 (!time_field.empty() && field.is_called(time_field))) {
        const bool may_end_in_year =
            text.substr(0, 3).find_first_of("/-") != std::string_view::npos;
        if (plan.dates.order == DateOrder::unknown && may_end_in_year)
          plan.dates.order = date_order_shown_by(text);
      } else if (cell.kind == Cell::Kind::text) {
        columns.try_emplace(field.name, &field, CellTexts()).first->second.second.push_back(text);
      }
    }
  }
  if (numbers.mark != DecimalMark::unknown) return;
  for (const auto& [name, column] : columns) {
    others.observe(column.second, column.first->unit || column.first->declared.unit,
                   numbers.delimiter);
  }
  numbers.likely_mark = others.mark();
  for (const std::string_view text : latencies) {
    if (numbers.mark == DecimalMark::unknown && !is_digits(text))
      numbers.mark = decimal_mark_shown_by(text);
  }
  // Once "1.234" has been read with a decimal point, a later "1,5" is a contradiction.
  const auto has_point = [](std::string_view text) { return text.find('.') != text.npos; };
  if (numbers.points_are_decimal() && std::ranges::any_of(latencies, has_point))
    numbers.mark = DecimalMark::point;
}

void observe_types(Plan& plan, std::span<const Cell> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Column& column = plan.columns[i];
    if (column.type == Column::Type::text) continue;
    column.type = std::max(column.type, type_of(column, cells[i], plan.numbers));
  }
}

}  // namespace latdb

#include "src/read/sniff/number_style.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "src/input/row_reader.hpp"

namespace latdb {
namespace {

// Whether the marks make two different numbers of `text`, as of "1,234".
bool is_two_numbers(std::string_view text) {
  const std::optional<std::string> with_point = plainly_spelled(text, DecimalMark::point);
  const std::optional<std::string> with_comma = plainly_spelled(text, DecimalMark::comma);
  return with_point && with_comma && with_point != with_comma;
}

// "192.168.100.200" and "200 404" would pass for grouped digits.
bool may_be_address_or_list(std::string_view text) {
  return std::count(text.begin(), text.end(), '.') == 3 || text.find(' ') != std::string_view::npos;
}

}  // namespace

NumberStyle::NumberStyle(const Reading& reading, char delimiter)
    : input_(reading.input), delimiter_(delimiter) {
  settle(reading.options.decimal_mark);
}

NumberStyle NumberStyle::of_table(const Reading& reading, char delimiter) {
  std::deque<std::string> texts;
  std::vector<std::vector<std::string_view>> columns;
  RowSplitter splitter(delimiter);
  std::string_view rest = reading.input.window();
  for (int row = 0; row < 1000 && !rest.empty(); ++row) {
    const std::size_t length = splitter.split(rest);
    if (length == std::string_view::npos && !reading.input.at_end()) break;
    rest.remove_prefix(std::min(length, rest.size()));
    const std::span<const std::string_view> cells = splitter.cells();
    if (std::none_of(cells.begin(), cells.end(), spells_quantity)) continue;
    columns.resize(std::max(columns.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns[i].emplace_back(texts.emplace_back(cells[i]));
    }
  }
  NumberStyle style(reading, delimiter);
  for (const std::vector<std::string_view>& column : columns) style.observe_other(column);
  return style;
}

void NumberStyle::settle(DecimalMark mark) {
  if (mark_ == DecimalMark::unknown) mark_ = mark;
  points_are_decimal_ = mark_for_ambiguous("1.234") == DecimalMark::point;
}

void NumberStyle::observe_other(std::span<const std::string_view> column) {
  bool shows_point = false;
  bool shows_comma = false;
  bool varies = false;
  for (const std::string_view text : column) {
    varies = varies || text != column.front();
    if (is_digits(text) || Cell{Cell::Kind::text, text, {}}.is_missing()) continue;
    if (!spells_quantity(text) || may_be_address_or_list(text)) return;
    const DecimalMark shown = decimal_mark_shown_by(text);
    shows_point = shows_point || shown == DecimalMark::point;
    shows_comma = shows_comma || shown == DecimalMark::comma;
  }
  // A constant "1.2" or "0,1" is as likely a version or a list.
  others_show_point_ = others_show_point_ || (shows_point && varies);
  others_show_comma_ = others_show_comma_ || (shows_comma && (varies || delimiter_ == ';'));
  settle(DecimalMark::unknown);
}

void NumberStyle::observe_whole_numbers(std::span<const std::string_view> column) {
  for (const std::string_view text : column) {
    if (is_digits(text) || text.ends_with("000") || !is_two_numbers(text)) continue;
    (text.find(',') != std::string_view::npos ? others_show_point_ : others_show_comma_) = true;
  }
  settle(DecimalMark::unknown);
}

void NumberStyle::observe_measurements(std::span<const std::string_view> column) {
  for (const std::string_view text : column) {
    if (mark_ == DecimalMark::unknown) settle(decimal_mark_shown_by(text));
  }
  // Once "1.234" has been read with a decimal point, a later "1,5" is a contradiction.
  const auto has_point = [](std::string_view text) { return text.find('.') != text.npos; };
  if (points_are_decimal_ && std::any_of(column.begin(), column.end(), has_point)) {
    settle(DecimalMark::point);
  }
}

DecimalMark NumberStyle::mark_for_ambiguous(std::string_view text) const {
  if (mark_ != DecimalMark::unknown) return mark_;
  const DecimalMark shown = others_show_point_ == others_show_comma_ ? DecimalMark::unknown
                            : others_show_point_                     ? DecimalMark::point
                                                                     : DecimalMark::comma;
  if (delimiter_ == ';' || text.find(',') != std::string_view::npos) return shown;
  // Elsewhere a point is decimal, unless a table's other columns cast doubt on that.
  const bool in_doubt = shown == DecimalMark::comma && delimiter_ != no_delimiter;
  return in_doubt ? DecimalMark::unknown : DecimalMark::point;
}

std::optional<std::string_view> NumberStyle::measured(std::string_view text, std::int64_t line) {
  text = trim(text);
  if (is_digits(text)) return text;
  if (mark_ == DecimalMark::unknown) settle(decimal_mark_shown_by(text));
  DecimalMark mark = mark_;
  if (mark == DecimalMark::unknown && is_two_numbers(text)) {
    mark = mark_for_ambiguous(text);
    if (mark == DecimalMark::unknown) {
      input_.fail(
          line, fmt::format("{} is ambiguous: pass --decimal-mark point to read it as {}, "
                            "or --decimal-mark comma to read it as {}",
                            in_quotes(text), plainly_spelled(text, DecimalMark::point).value_or(""),
                            plainly_spelled(text, DecimalMark::comma).value_or("")));
    }
  }
  std::optional<std::string> plain = plainly_spelled(text, mark);
  if (!plain) return std::nullopt;
  return plain_ = std::move(*plain);
}

Cell NumberStyle::incidental(const Cell& cell) {
  const std::string_view text = cell.text;
  const auto may_need_respelling = [this](char c) {
    return c == ',' || (c == '.' && !points_are_decimal_) || (c & 0x80) != 0;
  };
  if (cell.kind != Cell::Kind::text || text.empty() || is_letter(text.front()) ||
      !is_digit(text.back()) || std::none_of(text.begin() + 1, text.end(), may_need_respelling) ||
      may_be_address_or_list(text) || text.find_first_of("'_:") != std::string_view::npos) {
    return cell;
  }
  DecimalMark mark = mark_for_ambiguous(text);
  if (mark == DecimalMark::unknown) {
    if (is_two_numbers(text)) return {Cell::Kind::string, text, {}};
    mark = DecimalMark::point;
  }
  std::optional<std::string> plain = plainly_spelled(text, mark);
  if (!plain) return cell;
  plain_ = std::move(*plain);
  return {Cell::Kind::text, plain_, {}};
}

}  // namespace latdb

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ext/values/decimal_mark.hpp"
#include "ext/values/field.hpp"

namespace latdb {

// Of a file that is no table.
constexpr char no_delimiter = '\0';

// How one file spells its numbers. --value, --metric, --label and `extra` all read a cell by this.
struct NumberStyle {
  // A cell as a number or as microseconds. It has neither an amount nor a problem if it is missing.
  struct Measured {
    std::optional<Number> amount;
    std::string_view problem{};  // To follow the cell in a message.
  };
  // Two problems that an option solves for the whole file.
  static constexpr std::string_view no_unit = "has no unit";
  static constexpr std::string_view ambiguous = "is ambiguous";

  // Whether whatever parses as it stands needs no respelling.
  bool points_are_decimal() const { return mark_for("1.234") == DecimalMark::point; }

  // Whether the mark is still open, and the latency `cell` shows another than is being assumed.
  bool is_decided_by(const Cell& cell) const {
    return mark == DecimalMark::unknown && !is_digits(cell.text) &&
           !(points_are_decimal() && cell.as_duration(Unit::us)) &&
           decimal_mark_shown_by(trim(cell.text)) != DecimalMark::unknown;
  }

  // `unit` is that of a bare number. The times of several attempts in one cell add up.
  Measured time(const Field& field, const Cell& cell, std::optional<Unit> unit) const;
  Measured number(const Cell& cell) const;
  // A cell that is only kept, with its number plainly spelled in `buffer`. If it could be either of
  // two numbers, it becomes a string.
  Cell kept(const Cell& cell, std::string& buffer) const;

  // The mark under which to read `text`, if it is a number under both.
  DecimalMark mark_for(std::string_view text) const {
    if (mark != DecimalMark::unknown) return mark;
    if (delimiter == ';' || text.find(',') != std::string_view::npos) return likely_mark;
    // Elsewhere a point is decimal, unless a table's other columns cast doubt on that.
    const bool in_doubt = likely_mark == DecimalMark::comma && delimiter != no_delimiter;
    return in_doubt ? DecimalMark::unknown : DecimalMark::point;
  }

  char delimiter = no_delimiter;
  DecimalMark mark = DecimalMark::unknown;         // By --decimal-mark, or as the latencies show.
  DecimalMark likely_mark = DecimalMark::unknown;  // As the other columns suggest.
  bool is_fixed =
      false;  // A tool wrote the text and no spreadsheet saves it, so none is respelled.
};

// Whether the marks make two different numbers of `text`, as of "1,234".
bool is_two_numbers(std::string_view text);
// "192.168.100.200" and "200 404" would pass for grouped digits.
bool may_be_address_or_list(std::string_view text);

// The message for `cell` of `field`, which has that `problem`, with the option that solves it.
std::string explain_problem(const Field& field, const Cell& cell, std::string_view problem);

}  // namespace latdb

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "src/read/field.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// How one file spells its numbers: by --decimal-mark, or else as its opening records show. It
// respells them for parse_number() and parse_duration(). A result lasts until the next call.
//
//   NumberStyle style = NumberStyle::of_table(reading, ';');
//   const std::optional<std::string_view> plain = style.measured(cell, line);
class NumberStyle {
 public:
  // For a file that is no table.
  static constexpr char no_delimiter = '\0';

  explicit NumberStyle(const Reading& reading, char delimiter = no_delimiter);
  // With the evidence of the rows that the input's window starts with. Consumes nothing.
  static NumberStyle of_table(const Reading& reading, char delimiter);

  // Evidence: the opening cells of a column. Call these in their order. Other columns may hold
  // versions or lists, so they only decide what the measurements leave open.
  void observe_other(std::span<const std::string_view> column);
  void observe_whole_numbers(std::span<const std::string_view> column);
  void observe_measurements(std::span<const std::string_view> column);

  // Whether whatever parses as it stands needs no respelling.
  bool points_are_decimal() const { return points_are_decimal_; }

  // A number that matters. Empty if `text` is no number or duration in this file's style. Throws
  // if it could be either of two numbers.
  std::optional<std::string_view> measured(std::string_view text, std::int64_t line);
  // A cell that is only kept. If it could be either of two numbers, it becomes a string.
  Cell incidental(const Cell& cell);

 private:
  // The mark under which to read `text`, which is a number under both.
  DecimalMark mark_for_ambiguous(std::string_view text) const;
  void settle(DecimalMark mark);

  const Input& input_;
  char delimiter_;
  DecimalMark mark_ = DecimalMark::unknown;
  bool others_show_point_ = false;
  bool others_show_comma_ = false;
  bool points_are_decimal_ = true;
  std::string plain_;
};

}  // namespace latdb

#pragma once

#include <optional>
#include <span>
#include <string>

#include "src/read/map/extra_writer.hpp"
#include "src/read/sniff/date_style.hpp"
#include "src/read/sniff/layout.hpp"
#include "src/read/sniff/number_style.hpp"

namespace latdb {

// A number that is whole and not negative, as nearly every id or size is.
inline std::optional<std::int64_t> whole_number(const Cell& cell) {
  if (cell.kind != Cell::Kind::number) return parse_digits(cell.text);
  if (!cell.number.is_integer() || cell.number.as_integer() < 0) return std::nullopt;
  return cell.number.as_integer();
}

// Makes a sample and its series of one record's cells, in the file's style of numbers and dates.
class CellReader {
 public:
  // A cell that cannot be used, and why.
  struct BadCell {
    std::size_t column;
    std::string_view problem;
  };
  static constexpr std::string_view no_unit = "has no unit";

  // `delimiter` is that of a table, which hints at its decimal mark.
  CellReader(Reading& reading, char delimiter);

  // Learns the style from the file's opening records, whose latency is in `value`.
  void observe_styles(const Survey& survey, const Field& value);
  bool points_are_decimal() const { return numbers_.points_are_decimal(); }

  // Returns the first bad cell, if any. The results last as long as `cells`, and until the next
  // call.
  std::optional<BadCell> read(const Layout& layout, std::span<const Cell> cells, std::int64_t line);
  const Sample& sample() const { return sample_; }
  const SeriesKey& key() const { return key_; }

 private:
  std::string_view read_time(const Cell& cell, std::optional<Unit> unit,
                             std::optional<Number>& time);
  std::string_view read_respelled_time(const Cell& cell, std::optional<Unit> unit,
                                       std::optional<Number>& time);
  std::optional<Number> read_number(const Cell& cell);

  std::optional<Unit> given_unit_;
  bool wants_details_;
  NumberStyle numbers_;
  DateStyle dates_;

  std::int64_t line_ = 0;
  Sample sample_;
  SeriesKey key_;
  std::string name_;
  StringMap labels_;
  std::string labels_json_;
  ExtraWriter extra_;
};

}  // namespace latdb

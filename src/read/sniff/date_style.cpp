#include "src/read/sniff/date_style.hpp"

namespace latdb {

std::string_view take_log_time(std::string_view& line) {
  if (line.starts_with('[')) line.remove_prefix(1);
  const std::string_view start = line;
  if (!take_timestamp(line, DateOrder::day_first)) take_timestamp(line, DateOrder::month_first);
  return start.substr(0, start.size() - line.size());
}

void DateStyle::observe(const Cell& cell) {
  const std::string_view text = trim(cell.text);
  const bool may_end_in_year = text.substr(0, 3).find_first_of("/-") != std::string_view::npos;
  if (order_ == DateOrder::unknown && may_end_in_year) order_ = date_order_shown_by(text);
}

std::optional<double> DateStyle::read(const Field& field, const Cell& cell, const Cell* clock,
                                      std::int64_t line) {
  std::optional<double> time;
  if (clock != nullptr && clock->text.find(':') != std::string_view::npos) {
    time = parse_timestamp(joined_.assign(cell.text).append(" ").append(clock->text), order_);
  }
  if (!time) time = parse_timestamp(trim(cell.text), order_);
  if (const std::optional<Number> amount = time ? std::nullopt : cell.as_number()) {
    // In `time_ms` the unit is as likely that of a duration.
    time = timestamp_from_number(*amount, field.role == Role::time ? std::nullopt : field.unit);
  }
  if (!time && !has_noted_ && !cell.is_missing()) note_unread(field, cell, line);
  return time;
}

void DateStyle::note_unread(const Field& field, const Cell& cell, std::int64_t line) {
  if (field.role == Role::time && (cell.kind == Cell::Kind::number || spells_quantity(cell.text))) {
    return;
  }
  has_noted_ = true;
  const bool is_ambiguous =
      order_ == DateOrder::unknown && parse_timestamp(trim(cell.text), DateOrder::day_first);
  reading_.note(fmt::format(
      "line {}: {} {} {}; such values are kept in extra and not in ts", line, field.name,
      in_quotes(cell.as_text()),
      is_ambiguous ? "could have the day or the month first" : "is not a date that latdb reads"));
}

}  // namespace latdb

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ext/values/quantity.hpp"

// Points in time, as seconds since 1970 UTC. A time without a zone is taken as UTC.
namespace latdb {

// Which of its first two numbers is the day in a date such as 01/02/2026. While that is unknown,
// such a date is read only if it can mean one day alone.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

// As --date-order takes it. Empty if unknown.
constexpr std::string_view date_order_name(DateOrder order) {
  return order == DateOrder::day_first     ? "day-first"
         : order == DateOrder::month_first ? "month-first"
                                           : "";
}

// Reads the date, with its time and zone if any, that `text` starts with, and removes it. The date
// is in ISO 8601, or has its month in English, or ends in its year.
std::optional<double> take_timestamp(std::string_view& text, DateOrder order = DateOrder::unknown);
// A date and time, and nothing else.
std::optional<double> parse_timestamp(std::string_view text, DateOrder order = DateOrder::unknown);
// The order that `text` must be in to be a date, if only one will do.
DateOrder date_order_shown_by(std::string_view text);

// As parse_timestamp(), for one column of a file, whose dates mostly differ only in the time of
// day.
class DateReader {
 public:
  // `order` must always be the same.
  std::optional<double> read(std::string_view text, DateOrder order);
  // The quick part of that. Nothing unless all but the time of day is as in an earlier date.
  std::optional<double> read_on_known_day(std::string_view text) const;

 private:
  void learn_day(std::string_view text, DateOrder order, double seconds);

  // What stood around the time of day in an earlier date. The first is empty if none is known.
  std::string before_time_;
  std::string after_time_;
  double midnight_ = 0;
  double zone_offset_ = 0;
  unsigned dates_parsed_ = 0;
};

// A numeric timestamp. Without a `unit`, only a value that falls in the years 2001 to 2286 in one
// of seconds, milliseconds, microseconds or nanoseconds is one; those ranges do not overlap.
std::optional<double> timestamp_from_number(Number value, std::optional<Unit> unit = std::nullopt);

// "2026-03-01T09:30:00.250Z", which sorts as text.
std::string format_timestamp(double seconds);
// Seconds from "90d", "2 weeks" or "30min". An "m" is refused, as it might mean months.
std::optional<double> parse_age(std::string_view text);

double current_time();

}  // namespace latdb

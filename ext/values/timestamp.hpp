#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ext/values/quantity.hpp"
#include "ext/values/time_zone.hpp"
#include "ext/values/written_date.hpp"

// Points in time, as seconds since 1970 UTC.
namespace latdb {

// What supplies the parts that a date leaves out.
struct DateRules {
  DateRules(DateOrder date_order = DateOrder::unknown, TimeZone time_zone = {},
            std::optional<double> file_time = std::nullopt)
      : order(date_order), zone(time_zone), written_at(file_time) {}

  DateOrder order;
  // For a date without a zone, or with an abbreviation that has several meanings.
  TimeZone zone;
  // When the file was last written. A date without a year is in the latest year that puts it at
  // most two days after this, and is not read if this is unknown.
  std::optional<double> written_at;
};

// Reads the date that `text` starts with, as take_written_date() knows them, and removes it.
// Takes nothing if the rules do not say which moment it is.
std::optional<double> take_timestamp(std::string_view& text, const DateRules& rules = {});
// A date and time, and nothing else.
std::optional<double> parse_timestamp(std::string_view text, const DateRules& rules = {});
// The order that `text` must be in to be a date, if only one will do.
DateOrder date_order_shown_by(std::string_view text);

// What some dates left to the rules, for telling the user.
struct DateGaps {
  void add(const DateGaps& other);

  bool lacks_zone = false;
  bool lacks_year = false;
  // The first abbreviation that kept a date from being read, as the rules' zone does not use it.
  std::string unclear_zone;
};

// As parse_timestamp(), for one column of a file, whose dates mostly differ only in the time of
// day. Each thread needs its own.
class DateReader {
 public:
  // `rules` must always be the same, except that a growing file's time may move on.
  std::optional<double> read(std::string_view text, const DateRules& rules);
  // The quick part of that. Nothing unless all but the time of day is as in an earlier date.
  std::optional<double> read_on_known_day(std::string_view text) const;
  // Of all the dates that either was given.
  const DateGaps& gaps() const { return gaps_; }

 private:
  void learn_day(std::string_view text, const DateRules& rules, double seconds);

  // What stood around the time of day in an earlier date. The first is empty if none is known.
  std::string before_time_;
  std::string after_time_;
  double midnight_ = 0;
  double zone_offset_ = 0;
  // The hours for which those two hold: all, unless the clocks change on that day.
  int first_hour_ = 0;
  int last_hour_ = 0;
  unsigned dates_parsed_ = 0;
  DateGaps gaps_;
};

// A numeric timestamp. Without a `unit`, only a value that falls in the years 2001 to 2286 in one
// of seconds, milliseconds, microseconds or nanoseconds is one; those ranges do not overlap.
std::optional<double> timestamp_from_number(Number value, std::optional<Unit> unit = std::nullopt);

// "2026-03-01T09:30:00.250Z", which sorts as text; or in a zone, "2026-03-01T10:30:00.250+01:00".
std::string format_timestamp(double seconds, const TimeZone& zone = {});
// A date that was written so, in `zone`, and again without any seconds or fraction that it lacks.
// Other text stays as it is.
std::string timestamp_in_zone(const std::string& in_utc, const TimeZone& zone);
// Seconds from "90d", "2 weeks" or "30min". An "m" is refused, as it might mean months.
std::optional<double> parse_age(std::string_view text);

double current_time();

}  // namespace latdb

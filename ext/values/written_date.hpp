#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The spellings of dates. timestamp.hpp says which moment one stands for.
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

// What the text of a date says, and no more.
struct WrittenDate {
  static constexpr int no_year = -1;

  bool has_year() const { return year != no_year; }
  bool has_zone() const { return offset || !abbreviation.empty(); }
  // When this month and day begin in UTC. Empty if `some_year` has no such day.
  std::optional<double> midnight_in(int some_year) const;

  int year = no_year;
  int month = 0;
  int day = 0;
  double time_of_day = 0;           // In seconds.
  std::optional<int> offset{};      // In seconds east of UTC.
  std::string_view abbreviation{};  // Such as "CEST". It points into the text.
};

// Reads the date, with its time and zone if any, that `text` starts with, and removes it. The date
// is in ISO 8601, or has its month in English, or ends in its year.
std::optional<WrittenDate> take_written_date(std::string_view& text, DateOrder order);

// The same for text that is a date and nothing else.
inline std::optional<WrittenDate> whole_date(std::string_view text, DateOrder order) {
  const std::optional<WrittenDate> date = take_written_date(text, order);
  return text.empty() ? date : std::nullopt;
}

}  // namespace latdb

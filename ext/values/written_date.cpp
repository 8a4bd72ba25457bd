#include "ext/values/written_date.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "ext/base/text.hpp"
#include "ext/values/time_zone.hpp"

namespace latdb {
namespace {

constexpr std::array<std::string_view, 12> month_names{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Takes the parts of a date from the front of its text. A failed step takes nothing.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool take(std::string_view word) {
    const auto same = [](char a, char b) { return a == b; };  // Inlined, as memcmp is not.
    return std::ranges::equal(word, rest_.substr(0, word.size()), same) && skip(word.size());
  }

  bool take_any(std::string_view characters) {
    if (rest_.empty()) return false;
#pragma GCC unroll 4
    for (const char c : characters) {
      if (c == rest_.front()) return skip(1);
    }
    return false;
  }

  bool take_number(std::size_t fewest_digits, std::size_t most_digits, int& value) {
    std::size_t count = 0;
    value = 0;
#pragma GCC unroll 4
    for (; count < most_digits; ++count) {
      if (count == rest_.size() || !is_digit(rest_[count])) break;
      value = value * 10 + (rest_[count] - '0');
    }
    return count >= fewest_digits && skip(count);
  }

  // The letters here, whatever follows them.
  std::string_view next_word() const {
    return {rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_letter)};
  }

  // Takes one of the lower-case `names`, or three or more of its first letters, in any case.
  // `number` counts from 1.
  bool take_name(std::span<const std::string_view> names, int& number) {
    const std::string_view word = next_word();
    if (word.size() < 3) return false;
    const auto same_letter = [](char typed, char lower) { return (typed | ' ') == lower; };
    number = 0;
    for (const std::string_view name : names) {
      ++number;
      if (std::ranges::equal(word, name.substr(0, word.size()), same_letter))
        return skip(word.size());
    }
    return false;
  }

  // Takes the punctuation between two parts of a date that has words in it.
  void skip_gap() {
    take_any("-/.,");
    while (take(" ")) {
    }
  }

  bool is_at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }

  // Whether a word that was just taken goes on, as the "pm" of a host called pm-2 does.
  bool is_within_word() const {
    if (rest_.empty()) return false;
    const bool is_joined = rest_.size() > 1 && starts_with_one_of(rest_, "-_.=");
    const char next = rest_[is_joined ? 1 : 0];
    return is_letter(next) || is_digit(next);
  }

  double take_fraction() {
    if (rest_.size() < 2 || !is_digit(rest_[1]) || !take_any(".,")) return 0;
    double fraction = 0;
    double weight = 1;
    for (int digit = 0; take_number(1, 1, digit);) fraction += digit * (weight /= 10);
    return fraction;
  }

 private:
  bool skip(std::size_t count) {
    rest_.remove_prefix(count);
    return true;
  }

  std::string_view rest_;
};

// Runs `step`, and leaves the scanner where it was if that finds nothing.
template <typename Step>
auto attempt(DateScanner& scanner, Step step) {
  DateScanner trial = scanner;
  const auto found = step(trial);
  if (found) scanner = trial;
  return found;
}

// Two digits are a year from 1969 to 2068, as in POSIX.
bool take_year(DateScanner& scanner, int& year) {
  if (!scanner.take_number(4, 4, year)) {
    if (!scanner.take_number(2, 2, year) || scanner.rest().starts_with(':')) return false;
    year += year < 69 ? 2000 : 1900;
  }
  return !scanner.is_at_digit();
}

bool take_day(DateScanner& scanner, int& day) {
  if (!scanner.take_number(1, 2, day) || scanner.is_at_digit()) return false;
  const std::string_view ending = scanner.next_word();
  if (ending.size() == 2 && is_one_of(ending, {"st", "nd", "rd", "th"})) scanner.take(ending);
  return true;
}

// 0 for a.m., or the seconds that p.m. adds.
std::optional<double> take_half_of_day(DateScanner& scanner) {
  if (!scanner.take(" ")) scanner.take("\u202f");
  const bool is_afternoon = scanner.take_any("Pp");
  if (!is_afternoon && !scanner.take_any("Aa")) return std::nullopt;
  if (!scanner.take(".m.") && (!scanner.take_any("Mm") || scanner.is_within_word())) {
    return std::nullopt;
  }
  return is_afternoon ? 12 * 3600 : 0;
}

// "09:30", "9:30:00.25 PM" or "T093000", with what joins it to the date.
std::optional<double> take_time_of_day(DateScanner& scanner) {
  const bool may_be_compact = scanner.take_any("Tt_");
  if (!may_be_compact && !scanner.take(", ") && !scanner.take(" at ") && !scanner.take_any(" :-")) {
    return std::nullopt;
  }
  scanner.take(" ");
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!scanner.take_number(1, 2, hour)) return std::nullopt;
  const bool found = scanner.take(":")
                         ? scanner.take_number(2, 2, minute) &&
                               (!scanner.take(":") || scanner.take_number(2, 2, second))
                         : may_be_compact && scanner.take_number(2, 2, minute) &&
                               scanner.take_number(2, 2, second);
  if (!found || hour > 24 || minute > 59 || second > 60) return std::nullopt;
  const double within_hour = minute * 60 + second + scanner.take_fraction();
  const bool is_whole = hour > 12 || scanner.rest().size() < 2;
  const std::optional<double> half = is_whole ? std::nullopt : attempt(scanner, take_half_of_day);
  return (half ? *half + hour % 12 * 3600 : hour * 3600) + within_hour;
}

// "+05:30", "-0800" or "+01", as seconds east of UTC.
std::optional<int> take_zone_offset(DateScanner& scanner) {
  scanner.take(" ");
  const bool west = scanner.take("-");
  int hours = 0;
  int minutes = 0;
  if ((!west && !scanner.take("+")) || !scanner.take_number(1, 2, hours)) return std::nullopt;
  if (scanner.take(":") || scanner.is_at_digit()) {
    if (!scanner.take_number(2, 2, minutes)) return std::nullopt;
  }
  // "+12ms" after a time is something else.
  if (hours > 14 || minutes > 59 || !scanner.next_word().empty()) return std::nullopt;
  return (west ? -1 : 1) * (hours * 3600 + minutes * 60);
}

// "GMT+0300" or "UTC-3", as seconds east of UTC. PostgreSQL writes GMT and a bare count of hours,
// which it counts westward as POSIX does.
std::optional<int> take_offset_from_gmt(DateScanner& scanner, bool may_be_postgres) {
  scanner.take(" ");
  const bool is_gmt = scanner.take("GMT");
  if (!is_gmt && !scanner.take("UTC")) return std::nullopt;
  const std::string_view text = scanner.rest();
  const std::optional<int> offset = take_zone_offset(scanner);
  if (!offset) return std::nullopt;
  const bool is_bare =
      text.size() - scanner.rest().size() <= 3 && is_digit(text[1]) && text[1] != '0';
  // JavaScript adds a name: " (Central European Standard Time)".
  if (scanner.rest().starts_with(" (") && scanner.rest().ends_with(" Time)") &&
      scanner.rest().find(')') + 1 == scanner.rest().size())
    scanner.take(scanner.rest());
  return may_be_postgres && is_gmt && is_bare ? -*offset : *offset;
}

std::optional<std::string_view> take_abbreviation(DateScanner& scanner) {
  scanner.take(" ");
  const std::string_view word = scanner.next_word();
  const bool found = is_zone_abbreviation(word) && scanner.take(word) && !scanner.is_within_word();
  return found ? std::optional(word) : std::nullopt;
}

// The time and zone that may follow a day.
bool take_time_in_zone(DateScanner& scanner, WrittenDate& date, bool may_be_postgres = false) {
  const std::optional<double> time = attempt(scanner, take_time_of_day);
  if (!time) return false;
  date.time_of_day = *time;
  if (scanner.rest().empty()) return true;
  if (scanner.next_word().size() == 1 && scanner.take_any("Zz")) {
    date.offset = 0;
    return true;
  }
  date.offset = attempt(scanner, take_zone_offset);
  if (!date.offset) {
    date.offset = attempt(
        scanner, [&](DateScanner& trial) { return take_offset_from_gmt(trial, may_be_postgres); });
  }
  // Go writes both: "+0100 CET".
  date.abbreviation = attempt(scanner, take_abbreviation).value_or("");
  return true;
}

// "2026-12-25" or "20261225T113540".
[[gnu::flatten]] std::optional<WrittenDate> take_year_first(DateScanner& scanner) {
  WrittenDate date;
  if (!scanner.take_number(4, 4, date.year)) return std::nullopt;
  const bool has_dashes = scanner.rest().starts_with('-');
  const bool found =
      scanner.take_any("-/.")
          ? (scanner.take_number(1, 2, date.month) || scanner.take_name(month_names, date.month)) &&
                scanner.take_any("-/.") && take_day(scanner, date.day)
          : scanner.take_number(2, 2, date.month) && scanner.take_number(2, 2, date.day) &&
                scanner.next_word() == "T";
  if (!found) return std::nullopt;
  take_time_in_zone(scanner, date, has_dashes && scanner.rest().starts_with(' '));
  return date;
}

// Syslog leaves out the year, so a number after its time is not taken for one lightly.
std::optional<int> take_year_after_time(DateScanner& scanner) {
  int year = 0;
  scanner.skip_gap();
  const bool found = scanner.take_number(4, 4, year) && year / 100 == 20 && !scanner.is_at_digit();
  return found ? std::optional(year) : std::nullopt;
}

// "25/Dec/2026:11:35:40", "Fri, 25 Dec 2026", "December 25, 2026", "Fri Dec 25 11:35:40 2026" or
// "Dec 25 11:35:40".
std::optional<WrittenDate> take_named_month(DateScanner& scanner) {
  WrittenDate date;
  int weekday = 0;
  const bool has_weekday = scanner.take_name(weekday_names, weekday);
  if (has_weekday) scanner.skip_gap();
  const bool day_is_first = scanner.is_at_digit();
  if (day_is_first ? !take_day(scanner, date.day) : !scanner.take_name(month_names, date.month)) {
    return std::nullopt;
  }
  scanner.skip_gap();
  if (day_is_first ? !scanner.take_name(month_names, date.month) : !take_day(scanner, date.day)) {
    return std::nullopt;
  }
  if (scanner.rest().starts_with(' ') && take_time_in_zone(scanner, date)) {
    const std::optional<int> year = attempt(scanner, take_year_after_time);
    // With a weekday there is a year too, perhaps behind a zone that is not known.
    if (!year && has_weekday) return std::nullopt;
    date.year = year.value_or(WrittenDate::no_year);
    return date;
  }
  scanner.skip_gap();
  if (!take_year(scanner, date.year)) return std::nullopt;
  take_time_in_zone(scanner, date);
  return date;
}

// "12/25/2026", "25/12/26" or "25.12.2026". With points, the day comes first everywhere.
std::optional<WrittenDate> take_year_last(DateScanner& scanner, DateOrder order) {
  int first = 0;
  int second = 0;
  int year = 0;
  if (!scanner.take_number(1, 2, first)) return std::nullopt;
  const std::string_view separator = scanner.rest().substr(0, 1);
  if (!scanner.take_any("-/.") || !scanner.take_number(1, 2, second) || !scanner.take(separator)) {
    return std::nullopt;
  }
  // "26-12-25" may start with the year, and "1.2.26" is as likely a version.
  const bool has_year =
      separator == "/" ? take_year(scanner, year) : scanner.take_number(4, 4, year);
  if (!has_year || scanner.is_at_digit()) return std::nullopt;
  if (order == DateOrder::unknown) {
    if (separator != "." && first <= 12 && second <= 12 && first != second) return std::nullopt;
    order = second > 12 ? DateOrder::month_first : DateOrder::day_first;
  }
  if (order == DateOrder::month_first) std::swap(first, second);
  WrittenDate date{.year = year, .month = second, .day = first};
  take_time_in_zone(scanner, date);
  return date;
}

}  // namespace

std::optional<double> WrittenDate::midnight_in(int some_year) const {
  const std::chrono::year_month_day date{std::chrono::year(some_year),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) *
         seconds_per_day;
}

std::optional<WrittenDate> take_written_date(std::string_view& text, DateOrder order) {
  constexpr int leap_year = 2000;
  DateScanner scanner(text);
  std::optional<WrittenDate> date = attempt(scanner, take_year_first);
  if (!date) date = attempt(scanner, take_named_month);
  if (!date) date = take_year_last(scanner, order);
  if (!date || !date->midnight_in(date->has_year() ? date->year : leap_year)) return std::nullopt;
  text = scanner.rest();
  return date;
}

}  // namespace latdb

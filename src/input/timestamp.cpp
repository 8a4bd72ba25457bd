#include "src/input/timestamp.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>

namespace latdb {
namespace {

constexpr int seconds_per_day = 86'400;

// Takes the parts of a date from the front of its text. A failed step takes nothing.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool take_any(std::string_view characters) {
    return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos &&
           take(rest_.substr(0, 1));
  }

  bool take_number(std::size_t fewest_digits, std::size_t most_digits, int& value) {
    std::size_t count = 0;
    value = 0;
    for (; count < std::min(most_digits, rest_.size()) && is_digit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    return count >= fewest_digits && take(rest_.substr(0, count));
  }

  double take_fraction() {
    if (rest_.size() < 2 || !is_digit(rest_[1]) || !take_any(".,")) return 0;
    double fraction = 0;
    double weight = 1;
    for (int digit = 0; take_number(1, 1, digit);) fraction += digit * (weight /= 10);
    return fraction;
  }

 private:
  std::string_view rest_;
};

std::optional<double> midnight_of(int year, int month, int day) {
  const std::chrono::year_month_day date{std::chrono::year(year),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) *
         seconds_per_day;
}

std::optional<double> take_date(DateScanner& scanner) {
  int year = 0;
  int month = 0;
  int day = 0;
  const bool found = scanner.take_number(4, 4, year) && scanner.take_any("-/.") &&
                     scanner.take_number(1, 2, month) && scanner.take_any("-/.") &&
                     scanner.take_number(1, 2, day);
  return found ? midnight_of(year, month, day) : std::nullopt;
}

std::optional<double> take_time_of_day(DateScanner& scanner) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!scanner.take_any("Tt _") || !scanner.take_number(1, 2, hour) || !scanner.take(":") ||
      !scanner.take_number(2, 2, minute) ||
      (scanner.take(":") && !scanner.take_number(2, 2, second)) || hour > 24 || minute > 59 ||
      second > 60) {
    return std::nullopt;
  }
  return hour * 3600 + minute * 60 + second + scanner.take_fraction();
}

// Seconds east of UTC.
std::optional<double> take_zone(DateScanner& scanner) {
  if (scanner.take_any("Zz")) return 0;
  scanner.take(" ");
  const bool named = scanner.take("UTC") || scanner.take("GMT");
  const bool west = scanner.take("-");
  if (!west && !scanner.take("+")) return named ? std::optional(0.0) : std::nullopt;
  int hours = 0;
  int minutes = 0;
  if (!scanner.take_number(2, 2, hours)) return std::nullopt;
  scanner.take(":");
  scanner.take_number(2, 2, minutes);
  return (west ? -1 : 1) * (hours * 3600 + minutes * 60);
}

// Runs `step`, and leaves the scanner where it was if that finds nothing.
std::optional<double> attempt(DateScanner& scanner, std::optional<double> (*step)(DateScanner&)) {
  DateScanner trial = scanner;
  const std::optional<double> found = step(trial);
  if (found) scanner = trial;
  return found;
}

}  // namespace

std::optional<double> take_timestamp(std::string_view& text) {
  DateScanner scanner(text);
  std::optional<double> seconds = take_date(scanner);
  if (!seconds) return std::nullopt;
  if (const std::optional<double> time = attempt(scanner, take_time_of_day)) {
    *seconds += *time - attempt(scanner, take_zone).value_or(0);
  }
  text = scanner.rest();
  return seconds;
}

std::optional<double> parse_timestamp(std::string_view text) {
  const std::optional<double> seconds = take_timestamp(text);
  return text.empty() ? seconds : std::nullopt;
}

std::optional<double> timestamp_from_number(Number value, std::optional<Unit> unit) {
  if (unit) {
    const std::optional<Number> microseconds = to_microseconds(value, *unit);
    return microseconds ? std::optional(microseconds->as_real() / 1e6) : std::nullopt;
  }
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    const double seconds = value.as_real() / per_second;
    if (seconds >= 1e9 && seconds < 1e10) return seconds;
  }
  return std::nullopt;
}

std::string format_timestamp(double seconds) {
  using namespace std::chrono;
  const sys_time<milliseconds> time{milliseconds(std::llround(seconds * 1000))};
  const year_month_day date{floor<days>(time)};
  const hh_mm_ss clock{time - floor<days>(time)};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

double current_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace latdb

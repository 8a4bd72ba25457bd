#include "ext/values/timestamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace latdb {
namespace {

constexpr int seconds_per_day = 86'400;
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

std::optional<double> midnight_of(int year, int month, int day) {
  const std::chrono::year_month_day date{std::chrono::year(year),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) *
         seconds_per_day;
}

// Runs `step`, and leaves the scanner where it was if that finds nothing.
template <typename Step>
std::optional<double> attempt(DateScanner& scanner, Step step) {
  DateScanner trial = scanner;
  const std::optional<double> found = step(trial);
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
  if (!scanner.take(".m.") && !(scanner.take_any("Mm") && scanner.next_word().empty())) {
    return std::nullopt;
  }
  return is_afternoon ? seconds_per_day / 2 : 0;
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

// Seconds east of UTC. CST, IST and BST each name several zones, so they are not here.
std::optional<double> take_zone_name(DateScanner& scanner) {
  constexpr std::pair<std::string_view, int> zones[] = {
      {"UTC", 0},  {"GMT", 0},  {"Z", 0},    {"z", 0},    {"CET", 1},   {"CEST", 2},
      {"EET", 2},  {"EEST", 3}, {"JST", 9},  {"KST", 9},  {"AEST", 10}, {"AEDT", 11},
      {"EST", -5}, {"EDT", -4}, {"MST", -7}, {"MDT", -6}, {"PST", -8},  {"PDT", -7}};
  scanner.take(" ");
  const std::string_view word = scanner.next_word();
  for (const auto& [name, hours] : zones) {
    if (word.size() == name.size() && scanner.take(name)) return hours * 3600;
  }
  return std::nullopt;
}

std::optional<double> take_zone_offset(DateScanner& scanner) {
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

// The time and zone after a date, as seconds from that date's midnight in UTC.
std::optional<double> take_time_in_zone(DateScanner& scanner) {
  const std::optional<double> time = take_time_of_day(scanner);
  if (!time) return std::nullopt;
  if (scanner.rest().empty() || (scanner.rest() == "Z" && scanner.take("Z"))) return time;
  const std::optional<double> named = attempt(scanner, take_zone_name);
  const std::optional<double> offset = attempt(scanner, take_zone_offset);
  if (offset) attempt(scanner, take_zone_name);  // Go writes both: "+0100 CET".
  return *time - offset.value_or(named.value_or(0));
}

std::optional<double> with_time(DateScanner& scanner, std::optional<double> midnight) {
  if (!midnight) return std::nullopt;
  return *midnight + attempt(scanner, take_time_in_zone).value_or(0);
}

// "2026-12-25" or "20261225T113540".
[[gnu::flatten]] std::optional<double> take_year_first(DateScanner& scanner) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (!scanner.take_number(4, 4, year)) return std::nullopt;
  const bool found =
      scanner.take_any("-/.")
          ? (scanner.take_number(1, 2, month) || scanner.take_name(month_names, month)) &&
                scanner.take_any("-/.") && take_day(scanner, day)
          : scanner.take_number(2, 2, month) && scanner.take_number(2, 2, day) &&
                scanner.next_word() == "T";
  return found ? with_time(scanner, midnight_of(year, month, day)) : std::nullopt;
}

// "25/Dec/2026:11:35:40", "Fri, 25 Dec 2026", "December 25, 2026" or "Fri Dec 25 11:35:40 2026".
std::optional<double> take_named_month(DateScanner& scanner) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (int weekday = 0; scanner.take_name(weekday_names, weekday)) scanner.skip_gap();
  const bool day_is_first = scanner.is_at_digit();
  if (day_is_first ? !take_day(scanner, day) : !scanner.take_name(month_names, month)) {
    return std::nullopt;
  }
  scanner.skip_gap();
  if (day_is_first ? !scanner.take_name(month_names, month) : !take_day(scanner, day)) {
    return std::nullopt;
  }
  const std::optional<double> time =
      scanner.rest().starts_with(' ') ? attempt(scanner, take_time_in_zone) : std::nullopt;
  scanner.skip_gap();
  // Syslog leaves out the year, so a number after its time is not taken for one lightly.
  if (time ? !scanner.take_number(4, 4, year) || year / 100 != 20 : !take_year(scanner, year)) {
    return std::nullopt;
  }
  const std::optional<double> midnight = midnight_of(year, month, day);
  return midnight && time ? *midnight + *time : with_time(scanner, midnight);
}

// "12/25/2026", "25/12/26" or "25.12.2026". With points, the day comes first everywhere.
std::optional<double> take_year_last(DateScanner& scanner, DateOrder order) {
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
  return with_time(scanner, midnight_of(year, second, first));
}

}  // namespace

std::optional<double> take_timestamp(std::string_view& text, DateOrder order) {
  DateScanner scanner(text);
  std::optional<double> seconds = attempt(scanner, take_year_first);
  if (!seconds) seconds = attempt(scanner, take_named_month);
  if (!seconds) seconds = take_year_last(scanner, order);
  if (seconds) text = scanner.rest();
  return seconds;
}

std::optional<double> parse_timestamp(std::string_view text, DateOrder order) {
  const std::optional<double> seconds = take_timestamp(text, order);
  return text.empty() ? seconds : std::nullopt;
}

// Rounds just as the long way does.
[[gnu::flatten]] std::optional<double> DateReader::read_on_known_day(std::string_view text) const {
  constexpr std::size_t clock_size = 8;  // Of "09:30:00".
  static constexpr auto weights = [] {
    std::array<double, 12> all{};
    for (double weight = 1; double& each : all) each = weight /= 10;
    return all;
  }();
  if (before_time_.empty() || text.size() < before_time_.size() + clock_size + after_time_.size() ||
      !text.starts_with(before_time_) ||
      !std::equal(after_time_.rbegin(), after_time_.rend(), text.rbegin()))
    return std::nullopt;
  text = text.substr(before_time_.size(), text.size() - before_time_.size() - after_time_.size());
  // Each byte is then a digit's value, or 0 for a colon.
  const std::uint64_t clock = word_at(text.data()) ^ word_at("00:00:00");
  if (((clock | (clock + 0x767a7f767a7f7676)) & 0x8080808080808080) != 0) return std::nullopt;
  const auto two_digits = [&](int place) {
    return static_cast<int>((clock >> 8 * place & 0xff) * 10 + (clock >> (8 * place + 8) & 0xff));
  };
  double fraction = 0;
  if (text.size() > clock_size) {
    const std::string_view digits = text.substr(clock_size + 1);
    if (text[clock_size] != '.' || digits.empty() || digits.size() > weights.size())
      return std::nullopt;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      if (!is_digit(digits[i])) return std::nullopt;
      fraction += (digits[i] - '0') * weights[i];
    }
  }
  if (two_digits(0) > 23) return std::nullopt;
  const double within_hour = two_digits(3) * 60 + two_digits(6) + fraction;
  return midnight_ + (two_digits(0) * 3600 + within_hour - zone_offset_);
}

void DateReader::learn_day(std::string_view text, DateOrder order, double seconds) {
  std::size_t colon = text.rfind(':');
  while (colon != std::string_view::npos && colon > 5 && text[colon - 3] != ':')
    colon = text.rfind(':', colon - 1);
  if (colon == std::string_view::npos || colon <= 5) return;
  before_time_ = text.substr(0, colon - 5);
  after_time_ =
      text.substr(std::min(text.find_first_not_of(".0123456789", colon + 1), text.size()));
  const std::optional<double> midnight = parse_timestamp(before_time_ + "00:00:00", order);
  const std::optional<double> in_zone =
      parse_timestamp(before_time_ + "00:00:00" + after_time_, order);
  midnight_ = midnight.value_or(0);
  zone_offset_ = midnight_ - in_zone.value_or(0);
  DateScanner after(after_time_);
  if (!midnight || !in_zone || take_half_of_day(after) || after_time_.starts_with(',') ||
      read_on_known_day(text) != seconds)
    before_time_.clear();
}

std::optional<double> DateReader::read(std::string_view text, DateOrder order) {
  if (const std::optional<double> seconds = read_on_known_day(text)) return seconds;
  const std::optional<double> seconds = parse_timestamp(text, order);
  // Learning from every date would slow a file in which no two have the same day.
  if (seconds && dates_parsed_++ % 32 == 0) learn_day(text, order, *seconds);
  return seconds;
}

DateOrder date_order_shown_by(std::string_view text) {
  const bool day_first = parse_timestamp(text, DateOrder::day_first).has_value();
  if (day_first == parse_timestamp(text, DateOrder::month_first).has_value()) {
    return DateOrder::unknown;
  }
  return day_first ? DateOrder::day_first : DateOrder::month_first;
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

std::optional<double> parse_age(std::string_view text) {
  constexpr double day = 86'400;
  constexpr std::pair<std::string_view, double> units[] = {
      {"s", 1},          {"sec", 1},       {"second", 1},      {"min", 60},  {"minute", 60},
      {"h", 3600},       {"hour", 3600},   {"d", day},         {"day", day}, {"w", 7 * day},
      {"week", 7 * day}, {"y", 365 * day}, {"year", 365 * day}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<Number> amount = parse_number(text.substr(0, digits));
  const std::string_view unit = trim(text.substr(digits));
  for (const auto& [name, seconds] : units) {
    if (amount && (unit == name || (name.size() > 1 && unit == std::string(name) + 's'))) {
      return amount->as_real() * seconds;
    }
  }
  return std::nullopt;
}

double current_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace latdb

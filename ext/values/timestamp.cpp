#include "ext/values/timestamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace latdb {
namespace {

// What turns a time of day on some date into a moment.
struct DayInZone {
  bool operator==(const DayInZone&) const = default;
  double moment_at(double time_of_day) const { return midnight + (time_of_day - offset); }

  double midnight;  // Of that date in UTC.
  int offset;
};

// The two days allow for a writer whose clock is ahead, or in another zone.
std::optional<double> latest_midnight(const WrittenDate& date, double written_at) {
  using namespace std::chrono;
  constexpr int most_years_between_leap_days = 8;
  const double limit = written_at + 2 * seconds_per_day;
  const sys_days last_day{days(std::llround(std::floor(limit / seconds_per_day)))};
  const int last_year = static_cast<int>(year_month_day(last_day).year());
  for (int each = last_year; each >= last_year - most_years_between_leap_days; --each) {
    const std::optional<double> midnight = date.midnight_in(each);
    if (midnight && *midnight + date.time_of_day <= limit) return midnight;
  }
  return std::nullopt;
}

std::optional<DayInZone> day_of(const WrittenDate& date, const DateRules& rules) {
  const std::optional<double> midnight = date.has_year() ? date.midnight_in(date.year)
                                         : rules.written_at
                                             ? latest_midnight(date, *rules.written_at)
                                             : std::nullopt;
  if (!midnight) return std::nullopt;
  const double clock = *midnight + date.time_of_day;
  const std::optional<int> offset = date.offset ? date.offset
                                    : date.has_zone()
                                        ? rules.zone.offset_called(date.abbreviation, clock)
                                        : rules.zone.offset_of_clock(clock);
  return offset ? std::optional(DayInZone{*midnight, *offset}) : std::nullopt;
}

std::optional<double> moment_of(const WrittenDate& date, const DateRules& rules) {
  const std::optional<DayInZone> day = day_of(date, rules);
  return day ? std::optional(day->moment_at(date.time_of_day)) : std::nullopt;
}

}  // namespace

std::optional<double> take_timestamp(std::string_view& text, const DateRules& rules) {
  std::string_view rest = text;
  const std::optional<WrittenDate> date = take_written_date(rest, rules.order);
  const std::optional<double> seconds = date ? moment_of(*date, rules) : std::nullopt;
  if (seconds) text = rest;
  return seconds;
}

std::optional<double> parse_timestamp(std::string_view text, const DateRules& rules) {
  const std::optional<WrittenDate> date = whole_date(text, rules.order);
  return date ? moment_of(*date, rules) : std::nullopt;
}

void DateGaps::add(const DateGaps& other) {
  lacks_zone |= other.lacks_zone;
  lacks_year |= other.lacks_year;
  if (unclear_zone.empty()) unclear_zone = other.unclear_zone;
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
    if ((text[clock_size] != '.' && text[clock_size] != ',') || digits.empty() ||
        digits.size() > weights.size())
      return std::nullopt;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      if (!is_digit(digits[i])) return std::nullopt;
      fraction += (digits[i] - '0') * weights[i];
    }
  }
  if (two_digits(0) < first_hour_ || two_digits(0) > last_hour_) return std::nullopt;
  const double within_hour = two_digits(3) * 60 + two_digits(6) + fraction;
  return midnight_ + (two_digits(0) * 3600 + within_hour - zone_offset_);
}

void DateReader::learn_day(std::string_view text, const DateRules& rules, double seconds) {
  std::size_t colon = text.rfind(':');
  while (colon != std::string_view::npos && colon > 5 && text[colon - 3] != ':')
    colon = text.rfind(':', colon - 1);
  if (colon == std::string_view::npos || colon <= 5) return;
  before_time_ = text.substr(0, colon - 5);
  after_time_ =
      text.substr(std::min(text.find_first_not_of(".,0123456789", colon + 1), text.size()));
  // Empty also where that is not the time of day, as before "PM".
  const auto day_at = [&](int hour, int minute_and_second) -> std::optional<DayInZone> {
    const std::string trial = fmt::format("{0}{1:02}:{2:02}:{2:02}{3}", before_time_, hour,
                                          minute_and_second, after_time_);
    const std::optional<WrittenDate> date = whole_date(trial, rules.order);
    if (!date || date->time_of_day != hour * 3600 + minute_and_second * 61) return std::nullopt;
    return day_of(*date, rules);
  };
  const auto holds_for = [&](int first_hour, int last_hour) {
    const std::optional<DayInZone> day = day_at(first_hour, 0);
    if (!day || day != day_at(last_hour, 59)) return false;
    midnight_ = day->midnight;
    zone_offset_ = day->offset;
    first_hour_ = first_hour;
    last_hour_ = last_hour;
    return true;
  };
  const auto hour = static_cast<int>(parse_digits(text.substr(colon - 5, 2)).value_or(0));
  if (!(holds_for(0, 23) || (hour < 24 && holds_for(hour, hour))) ||
      read_on_known_day(text) != seconds)
    before_time_.clear();
}

std::optional<double> DateReader::read(std::string_view text, const DateRules& rules) {
  if (const std::optional<double> seconds = read_on_known_day(text)) return seconds;
  const std::optional<WrittenDate> date = whole_date(text, rules.order);
  if (!date) return std::nullopt;
  const std::optional<double> seconds = moment_of(*date, rules);
  gaps_.lacks_zone |= !date->has_zone();
  gaps_.lacks_year |= !date->has_year();
  if (!seconds && gaps_.unclear_zone.empty() && (date->has_year() || rules.written_at))
    gaps_.unclear_zone = date->abbreviation;
  // Learning from every date would slow a file in which no two have the same day.
  if (seconds && dates_parsed_++ % 32 == 0) learn_day(text, rules, *seconds);
  return seconds;
}

DateOrder date_order_shown_by(std::string_view text) {
  const bool day_first = whole_date(text, DateOrder::day_first).has_value();
  if (day_first == whole_date(text, DateOrder::month_first).has_value()) {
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

std::string format_timestamp(double seconds, const TimeZone& zone) {
  using namespace std::chrono;
  const std::int64_t moment_ms = std::llround(seconds * 1000);
  const int offset = zone.era_at(static_cast<double>(moment_ms) / 1000).offset;
  const sys_time<milliseconds> time{milliseconds(moment_ms) + std::chrono::seconds(offset)};
  const year_month_day date{floor<days>(time)};
  const hh_mm_ss clock{time - floor<days>(time)};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count(), zone.is_utc() ? "Z" : format_offset(offset));
}

std::string timestamp_in_zone(const std::string& in_utc, const TimeZone& zone) {
  if (zone.is_utc() || !in_utc.ends_with('Z')) return in_utc;
  const std::optional<double> moment = parse_timestamp(in_utc);
  if (!moment) return in_utc;
  const std::string full = format_timestamp(*moment, zone);
  const std::size_t offset_place = full.find_last_of("+-");
  return full.substr(0, std::min(in_utc.size() - 1, offset_place)) + full.substr(offset_place);
}

std::optional<double> parse_age(std::string_view text) {
  constexpr double day = seconds_per_day;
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

// The expected moments are from Python's zoneinfo and GNU date.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <map>

#include "ext/values/exact_time.hpp"

namespace latdb {
namespace {

DateRules rules_in(std::string_view zone) { return {DateOrder::unknown, TimeZone::named(zone)}; }

// In UTC, to the minute.
std::string minute_of(std::string_view text, const DateRules& rules = {}) {
  const std::optional<double> moment = parse_timestamp(text, rules);
  return moment ? format_timestamp(*moment).substr(0, 16) : "not read";
}

std::string refusal_of_zone(std::string_view name) {
  try {
    return TimeZone::named(name).name();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST_CASE("a date without a zone is in the given one, and any other keeps its own") {
  const DateRules berlin = rules_in("Europe/Berlin");
  CHECK(minute_of("2026-07-01 12:00", berlin) == "2026-07-01T10:00");
  CHECK(minute_of("2026-01-01 12:00", berlin) == "2026-01-01T11:00");
  CHECK(minute_of("2026-07-01", berlin) == "2026-06-30T22:00");
  CHECK(minute_of("2026-07-01T12:00Z", berlin) == "2026-07-01T12:00");
  CHECK(minute_of("2026-07-01 12:00 UTC", berlin) == "2026-07-01T12:00");
  CHECK(minute_of("2026-07-01 12:00 -0400", berlin) == "2026-07-01T16:00");
  CHECK(minute_of("2026-07-01 12:00", rules_in("+05:30")) == "2026-07-01T06:30");
  CHECK(minute_of("2026-07-01 12:00", rules_in("-8")) == "2026-07-01T20:00");
}

TEST_CASE("a time that occurs twice or never has the offset from before the clocks changed") {
  const DateRules berlin = rules_in("Europe/Berlin");
  CHECK(minute_of("2026-10-25 02:30", berlin) == "2026-10-25T00:30");
  CHECK(minute_of("2026-10-25 03:00", berlin) == "2026-10-25T02:00");
  CHECK(minute_of("2026-03-29 02:30", berlin) == "2026-03-29T01:30");
  CHECK(minute_of("2026-03-29 03:00", berlin) == "2026-03-29T01:00");
  CHECK(minute_of("2018-11-04", rules_in("America/Sao_Paulo")) == "2018-11-04T03:00");
  CHECK(minute_of("2026-04-05 01:45", rules_in("Australia/Lord_Howe")) == "2026-04-04T14:45");
}

TEST_CASE("a reader that remembers the day is right, and mostly quick, when the clocks change") {
  for (const auto& [zone, day] : {std::pair{"Europe/Berlin", "2026-10-25"},
                                  {"Europe/Berlin", "2026-03-29"},
                                  {"Europe/Berlin", "2026-03-30"},
                                  {"America/Santiago", "2026-04-04"},
                                  {"Australia/Lord_Howe", "2026-10-04"},
                                  {"Pacific/Chatham", "2026-04-05"}}) {
    const DateRules rules = rules_in(zone);
    DateReader reader;
    int wrong = 0;
    int slow = 0;
    for (int step = -8639; step < 8640; ++step) {  // Back through the day, and then forward.
      const int second = std::abs(step) * 10;
      const std::string text =
          fmt::format("{} {:02}:{:02}:{:02},25", day, second / 3600, second / 60 % 60, second % 60);
      slow += !reader.read_on_known_day(text);
      wrong += reader.read(text, rules) != parse_timestamp(text, rules);
    }
    CHECK(wrong == 0);
    CHECK(slow < 3000);
  }
}

TEST_CASE("an abbreviation with several meanings is read only in a zone that uses it") {
  CHECK(minute_of("2026-10-25 02:10:00.000 CEST") == "2026-10-25T00:10");
  CHECK(minute_of("2026-10-25 02:10:00.000 CET", rules_in("Europe/Berlin")) == "2026-10-25T01:10");
  CHECK(minute_of("2026-07-01 12:00 NZST", rules_in("Europe/Berlin")) == "2026-07-01T00:00");
  CHECK(minute_of("2026-01-01 12:00 CST") == "not read");
  CHECK(minute_of("2026-01-01 12:00 CST", rules_in("Europe/Berlin")) == "not read");
  CHECK(minute_of("2026-01-01 12:00 CST", rules_in("Asia/Shanghai")) == "2026-01-01T04:00");
  CHECK(minute_of("2026-07-01 12:00 CST", rules_in("America/Chicago")) == "2026-07-01T18:00");
  CHECK(minute_of("Thu Jan  1 12:00:00 IST 2026", rules_in("Asia/Kolkata")) == "2026-01-01T06:30");
  CHECK(minute_of("2026-01-01 12:00 +0800 CST") == "2026-01-01T04:00");
  CHECK(minute_of("2012-07-01 12:00 MSK", rules_in("Europe/Moscow")) == "2012-07-01T08:00");

  std::string_view line = "2026-01-01 12:00:00 IST took 5ms";
  CHECK(!take_timestamp(line));
  CHECK(take_written_date(line, DateOrder::unknown));
  CHECK(line == " took 5ms");
}

TEST_CASE("every abbreviation of the zone database is read as that has it, or not at all") {
  std::ifstream zones("/usr/share/zoneinfo/zone.tab");
  std::map<std::string, std::map<int, int>> meanings;
  for (std::string line; std::getline(zones, line);) {
    if (line.starts_with('#')) continue;
    const std::string name(split(line, '\t').at(2));
    const char* const before = std::getenv("TZ");
    const std::optional<std::string> old =
        before ? std::optional<std::string>(before) : std::nullopt;
    setenv("TZ", name.c_str(), 1);
    tzset();
    for (const std::time_t moment : {1'736'899'200, 1'752'537'600}) {  // January and July 2025.
      std::tm shown{};
      localtime_r(&moment, &shown);
      if (is_letter(*shown.tm_zone)) ++meanings[shown.tm_zone][static_cast<int>(shown.tm_gmtoff)];
      CHECK(TimeZone::named(name).era_at(static_cast<double>(moment)).offset == shown.tm_gmtoff);
    }
    old ? setenv("TZ", old->c_str(), 1) : unsetenv("TZ");
  }
  tzset();
  CHECK(meanings.size() > 40);
  for (const auto& meaning : meanings) {
    INFO(meaning.first);
    CHECK(is_zone_abbreviation(meaning.first));
    CHECK(
        TimeZone().offset_called(meaning.first, 0) ==
        (meaning.second.size() == 1 ? std::optional(meaning.second.begin()->first) : std::nullopt));
  }
}

TEST_CASE("GMT+3 is west in PostgreSQL's dates, and east in those of JavaScript and Java") {
  CHECK(minute_of("2026-03-01 09:00:00.000 GMT+3") == "2026-03-01T12:00");
  CHECK(minute_of("2026-03-01 19:00:00 GMT-10") == "2026-03-01T09:00");
  for (const std::string_view east :
       {"Sun Mar 01 2026 09:00:00 GMT+0300",
        "Sun Mar 01 2026 09:00:00 GMT+0300 (Moscow Standard Time)",
        "Sun Mar 01 09:00:00 GMT+03:00 2026", "2026-03-01 09:00:00 GMT+03:00",
        "2026-03-01 09:00:00 GMT+0300", "Mar 1, 2026, 9:00:00 AM GMT+3", "2026-03-01 09:00 UTC+3"})
    CHECK_MESSAGE(minute_of(east) == "2026-03-01T06:00", east);
}

TEST_CASE("a date without a year is the latest that is not well after its file") {
  const auto in_file_of = [](std::string_view day, std::string_view zone = "UTC") {
    return DateRules(DateOrder::unknown, TimeZone::named(zone), parse_timestamp(day));
  };
  CHECK(minute_of("Dec 31 23:59:58", in_file_of("2027-01-01 00:01")) == "2026-12-31T23:59");
  CHECK(minute_of("Jan  1 00:00:02", in_file_of("2027-01-01 00:01")) == "2027-01-01T00:00");
  CHECK(minute_of("Jan  1 00:00:02", in_file_of("2026-12-31 12:00")) == "2027-01-01T00:00");
  CHECK(minute_of("Jan  3 00:00:02", in_file_of("2026-12-31 12:00")) == "2026-01-03T00:00");
  CHECK(minute_of("Feb 29 10:00:00", in_file_of("2027-06-01")) == "2024-02-29T10:00");
  CHECK(minute_of("Jul  1 12:00:00", in_file_of("2027-01-01", "Europe/Berlin")) ==
        "2026-07-01T10:00");
  CHECK(minute_of("Feb 30 10:00:00", in_file_of("2027-06-01")) == "not read");
  CHECK(minute_of("Dec 31 23:59:58") == "not read");
}

TEST_CASE("a host's name after a time is no part of the date") {
  const DateRules rules(DateOrder::unknown, {}, parse_timestamp("2027-01-01"));
  for (const std::string_view rest :
       {" pm-2 app", " z1 app", " z app", " CAT-01 app", " 4711 app"}) {
    const std::string whole = "Dec 31 09:00:00" + std::string(rest);
    std::string_view line = whole;
    CHECK(take_timestamp(line, rules) == 1'798'707'600);
    CHECK(line == rest);
  }
  std::string_view unknown_zone = "Fri Dec 25 23:35:40 SGT 2020";
  CHECK(!take_timestamp(unknown_zone, rules));
}

TEST_CASE("a reader tells what its dates left out") {
  const DateRules rules(DateOrder::unknown, {}, 1'798'707'600);
  DateReader reader;
  reader.read("2026-01-01T12:00:00Z", rules);
  reader.read("2026-01-01 12:00:00 CET", rules);
  CHECK(!reader.gaps().lacks_zone);
  reader.read("2026-01-01T12:00:00", rules);
  CHECK(reader.gaps().lacks_zone);
  CHECK(!reader.gaps().lacks_year);
  reader.read("Dec 31 23:59:58", rules);
  CHECK(reader.gaps().lacks_year);
  CHECK(reader.gaps().unclear_zone.empty());
  reader.read("2026-01-01 12:00:00 IST", rules);
  CHECK(reader.gaps().unclear_zone == "IST");
}

TEST_CASE("the time between two dates counts a change of the clocks") {
  const auto reading = [](std::string_view text) {
    Cell cell;
    cell.text = text;
    return clock_reading(cell, std::nullopt, rules_in("Europe/Berlin")).value_or(0);
  };
  const Picoseconds time =
      reading("2026-03-29 03:00:00.25") - reading("Sat, 28 Mar 2026 23:59:59.5");
  CHECK(in_microseconds(time).as_real() == 7'200'750'000);
}

TEST_CASE("a moment is written in a zone with its offset") {
  CHECK(format_timestamp(1'792'888'200, TimeZone::named("Europe/Berlin")) ==
        "2026-10-25T02:30:00.000+02:00");
  CHECK(format_timestamp(1'792'888'200, TimeZone::named("-0330")) ==
        "2026-10-24T21:00:00.000-03:30");
}

TEST_CASE("a wrong zone is refused with a way to put it right") {
  CHECK(refusal_of_zone("Etc/UTC") == "UTC");
  CHECK(refusal_of_zone("+0530") == "+05:30");
  CHECK(refusal_of_zone("berlin").ends_with("not 'berlin'; try Europe/Berlin"));
  CHECK(refusal_of_zone("US/New York").ends_with("try America/New_York"));
  CHECK(contains(refusal_of_zone("GMT+3"), "give the offset alone"));
  CHECK(contains(refusal_of_zone("IST"), "an abbreviation"));
  for (const std::string_view wrong : {"", "+", "+25", "+05:60", "+5:3", "../../etc/passwd"})
    CHECK(refusal_of_zone(wrong).starts_with("--tz takes a zone such as Europe/Berlin"));
}

}  // namespace
}  // namespace latdb

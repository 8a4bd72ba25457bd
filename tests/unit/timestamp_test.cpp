#include "ext/values/timestamp.hpp"

#include <doctest/doctest.h>

namespace latdb {
namespace {

// From `date -ud '2026-12-25 23:35:40' +%s`, and the same at midnight.
constexpr double evening = 1'798'241'740;
constexpr double midnight = 1'798'156'800;

TEST_CASE("the usual spellings of one moment are read alike") {
  for (const std::string_view text : {"2026-12-25T23:35:40Z",
                                      "2026-12-25 23:35:40",
                                      "2026/12/25 23:35:40",
                                      "20261225T233540Z",
                                      "2026-12-26T05:05:40+05:30",
                                      "2026-12-25T15:35:40-0800",
                                      "2026-12-26 00:35:40+01",
                                      "2026-12-26 00:35:40 +0100 CET",
                                      "2026-12-25 18:35:40 EST",
                                      "2026-Dec-25 23:35:40",
                                      "25/Dec/2026:23:35:40 +0000",
                                      "26/Dec/2026:01:35:40 +0200",
                                      "25-DEC-26 23:35:40",
                                      "Fri, 25 Dec 2026 23:35:40 GMT",
                                      "Fri Dec 25 23:35:40 UTC 2026",
                                      "Fri Dec 25 23:35:40 2026",
                                      "Sat Dec 26 2026 00:35:40 GMT+0100",
                                      "December 25th, 2026 at 11:35:40 p.m.",
                                      "Dec 25, 2026, 11:35:40\u202fPM",
                                      "12/25/2026 11:35:40 PM",
                                      "25/12/26 23:35:40",
                                      "25.12.2026 23:35:40"}) {
    CHECK_MESSAGE(parse_timestamp(text).value_or(0) == evening, text);
  }
}

TEST_CASE("a time may be left out, be twelve o'clock or have a fraction") {
  CHECK(parse_timestamp("25 December 2026") == midnight);
  CHECK(parse_timestamp("2026-12-25 12:00 AM") == midnight);
  CHECK(parse_timestamp("2026-12-25 12:00 PM") == midnight + 43'200);
  CHECK(parse_timestamp("2026-12-25 23:35:40,5") == evening + 0.5);
}

TEST_CASE("a date that could mean two days is read only in a known order") {
  CHECK(!parse_timestamp("01/02/2026"));
  CHECK(parse_timestamp("01/02/2026", DateOrder::day_first) == parse_timestamp("2026-02-01"));
  CHECK(parse_timestamp("01/02/2026", DateOrder::month_first) == parse_timestamp("2026-01-02"));
  CHECK(parse_timestamp("01.02.2026") == parse_timestamp("2026-02-01"));
  CHECK(date_order_shown_by("13/02/2026") == DateOrder::day_first);
  CHECK(date_order_shown_by("02/13/2026") == DateOrder::month_first);
  CHECK(date_order_shown_by("2026-02-13") == DateOrder::unknown);
}

TEST_CASE("what is no date is not read as one") {
  for (const std::string_view text : {"", "2026-02-30", "2026-12-25 25:00", "Dec 25 23:35:40",
                                      "1.2.26", "20261225", "2026-12-25 09:00 IST", "marathon 5"}) {
    CHECK_MESSAGE(!parse_timestamp(text), text);
  }
}

TEST_CASE("a reader that remembers the day reads each date as it would alone") {
  for (const std::string_view usual :
       {"2026-12-25T23:35:40.250Z", "2026-12-25 11:35:40+05:30", "25/Dec/2026:23:35:40 -0800",
        "12/25/2026 11:35:40 PM", "Fri Dec 25 23:35:40 2026", "2026-12-25 23:35:40,123456789"}) {
    for (std::size_t place = 0; place < usual.size(); ++place) {
      for (const char other : std::string_view("012369:. Z")) {
        DateReader reader;
        for (int i = 0; i < 3; ++i) reader.read(usual, DateOrder{});
        std::string text(usual);
        text[place] = other;
        CHECK_MESSAGE(reader.read(text, DateOrder{}) == parse_timestamp(text), text);
      }
    }
  }
}

TEST_CASE("a date at the start of a line leaves what follows it") {
  std::string_view line = "2026-12-25 23:35:40 +12ms AMQP";
  CHECK(take_timestamp(line) == evening);
  CHECK(line == " +12ms AMQP");
}

TEST_CASE("the size of a numeric timestamp shows its unit") {
  for (const std::int64_t per_second : {1, 1'000, 1'000'000, 1'000'000'000}) {
    CHECK(timestamp_from_number(Number::integer(1'798'156'800 * per_second)) == midnight);
  }
  CHECK(!timestamp_from_number(Number::integer(1204)));
}

}  // namespace
}  // namespace latdb

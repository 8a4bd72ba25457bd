// --tz in questions. The expected moments are from Python's zoneinfo.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct Zoned : Sandbox {
  // A sample a minute from `start`, which GNU date reads. Those of the hours 26 and 27 are slow.
  void ingest_hours(const std::string& start, int hours) const {
    ok(fmt::format(R"(seq 0 {} | awk -v start=$(date -d '{}' +%s) 'BEGIN {{ print "ts,wall_us" }}
                        {{ print start + 60 * $1 "," 100 + $1 % 7 + ($1 >= 1560 && $1 < 1680) * 900 }}' >a.csv
                      latdb ingest a.csv --run a --replace --at 2026-10-27T23:30Z)",
                   hours * 60 - 1, start));
  }

  // From Saturday to Monday in Berlin, where the clocks go back at 03:00 on Sunday.
  void ingest_autumn() const { ingest_hours("2026-10-24 00:00 +0200", 73); }

  // "START MINUTES" for each window.
  std::string windows(const std::string& options) const {
    std::string all;
    for (const TsvRow& row : parse_tsv(ok("latdb report a --format tsv " + options)))
      all += fmt::format("{}{} {}", all.empty() ? "" : ", ", row.at("window_start"), row.at("n"));
    return all;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Zoned, "days begin at the zone's midnight, and may have 23 or 25 hours") {
  ingest_autumn();
  CHECK(windows("--every 1d --tz Europe/Berlin") ==
        "2026-10-23T22:00:00Z 1440, 2026-10-24T22:00:00Z 1500, 2026-10-25T23:00:00Z 1440");
  ingest_hours("2026-03-28 00:00 +0100", 48);
  CHECK(windows("--every 24h --tz Europe/Berlin") ==
        "2026-03-27T23:00:00Z 1440, 2026-03-28T23:00:00Z 1380, 2026-03-29T22:00:00Z 60");
}

TEST_CASE_FIXTURE(Zoned, "a day is one window where midnight comes twice or never") {
  ingest_hours("2026-10-31 00:00 -0400", 50);
  CHECK(windows("--every 1d --tz America/Havana") ==
        "2026-10-31T04:00:00Z 1440, 2026-11-01T04:00:00Z 1500, 2026-11-02T05:00:00Z 60");
  ingest_hours("2026-09-05 00:00 -0400", 48);
  CHECK(windows("--every 1d --tz America/Santiago") ==
        "2026-09-05T04:00:00Z 1440, 2026-09-06T04:00:00Z 1380, 2026-09-07T03:00:00Z 60");
}

TEST_CASE_FIXTURE(Zoned, "weeks start on Monday, in any zone") {
  ingest_autumn();
  CHECK(windows("--every 1w") == "2026-10-19T00:00:00Z 3000, 2026-10-26T00:00:00Z 1380");
  CHECK(windows("--every 7d --tz Europe/Berlin") ==
        "2026-10-18T22:00:00Z 2940, 2026-10-25T23:00:00Z 1440");
}

TEST_CASE_FIXTURE(Zoned, "windows that divide a day go by the zone's clock, and others by UTC") {
  ingest_hours("2026-10-24 22:00 UTC", 5);
  CHECK(windows("--every 2h --tz Asia/Kolkata") ==
        "2026-10-24T20:30:00Z 30, 2026-10-24T22:30:00Z 120, 2026-10-25T00:30:00Z 120, "
        "2026-10-25T02:30:00Z 30");
  CHECK(windows("--every 2h --tz +05:30") == windows("--every 2h --tz Asia/Kolkata"));
  CHECK(windows("--every 2h --tz Europe/Berlin") ==
        "2026-10-24T22:00:00Z 120, 2026-10-25T00:00:00Z 180");
  CHECK(windows("--every 1h --tz Europe/Berlin") == windows("--every 1h"));
  CHECK(windows("--every 7m --tz Asia/Kolkata") == windows("--every 7m"));
}

TEST_CASE_FIXTURE(Zoned, "a date in a question is in the zone, unless it has its own") {
  ingest_autumn();
  const auto count = [&](const std::string& options) {
    return parse_tsv(ok("latdb report a --format tsv " + options)).at(0).at("n");
  };
  CHECK(count("--since 2026-10-25 --until 2026-10-26 --tz Europe/Berlin") == "1500");
  CHECK(count("--tz Europe/Berlin --where 'ts<2026-10-25 02:30'") == "1590");
  CHECK(count("--tz Europe/Berlin --until '2026-10-25 02:30 CET'") == "1650");
  CHECK(count("--tz Europe/Berlin --until 2026-10-24T00:00Z") == "120");
  CHECK(count("--until '2026-10-24 07:00 CST' --tz Asia/Shanghai") == "60");
  CHECK_CONTAINS(error("latdb report a --until '2026-10-24 07:00 CST'"),
                 "--until: several zones are called CST; name one of them with --tz");
  CHECK_CONTAINS(error("latdb report a --since 'Oct 24 07:00'"), "has no year");
  CHECK(ok("latdb export a.csv --until '2026-10-24 01:00' --tz Europe/Berlin | wc -l") == "61\n");
  CHECK_CONTAINS(ok("latdb diff a a --base-where 'ts<2026-10-25' --head-where 'ts>=2026-10-26' "
                    "--tz Europe/Berlin --format tsv"),
                 "\t1440\t1440\t");
}

TEST_CASE_FIXTURE(Zoned, "dates that choose what to remove, or date a run, are in the zone") {
  ingest_autumn();
  CHECK(run("latdb rm a --until 2026-10-25 --tz Europe/Berlin").err ==
        "removed 1,440 samples of run 'a' from before 2026-10-25T00:00:00.000+02:00\n");
  CHECK(run("latdb rm --older-than 2026-10-28 --tz Europe/Berlin").err == "no run to remove\n");
  CHECK(run("latdb rm --older-than 2026-10-28").err == "removed run 'a'\n");
  ok("latdb ingest a.csv --at '2026-07-01 12:00' --tz Europe/Berlin");
  CHECK(query("SELECT created_at FROM runs") == "2026-07-01T10:00:00.000Z");
}

TEST_CASE_FIXTURE(Zoned, "people are shown the zone and told which it is, and programs get UTC") {
  ingest_autumn();
  ok("latdb accept a");
  for (const auto& [command, shown] :
       {std::pair{"report a --every 1d", "2026-10-26T00:00:00+01:00"},
        {"report a.csv --every 1d", "2026-10-25T00:00:00+02:00"},
        {"hist a --every 1d", "window_start=2026-10-26T00:00:00+01:00"},
        {"hist a --by name --every 1d", "window_start=2026-10-26T00:00:00+01:00"},
        {"diff a a.csv --every 1d", "window_start=2026-10-26T00:00:00+01:00"},
        {"trend --every 1d", "a at 2026-10-26T00:00:00+01:00"},
        {"trend", "2026-10-28 00:30"},
        {"runs", "2026-10-28 00:30:00"},
        {"accept", ":00 |"},
        {"explain a --above 500us", "=2026-10-25T02:00+02:00"}}) {
    const auto printed = [&, line = std::string(command)](const char* format) {
      return ok(fmt::format("latdb {} --tz Europe/Berlin --format {}", line, format));
    };
    CHECK_CONTAINS(printed("markdown"), shown);
    CHECK_CONTAINS(printed("table"), "Europe/Berlin");
    for (const char* format : {"tsv", "csv", "json"}) {
      const std::string text = printed(format);
      CHECK_CONTAINS(text, "Z");
      CHECK_MESSAGE(text.find(":00+0") == std::string::npos, text);
      CHECK_MESSAGE(text.find("Berlin") == std::string::npos, text);
    }
  }
}

TEST_CASE_FIXTURE(Zoned, "SQL has the same windows as a report, in UTC") {
  ingest_autumn();
  CHECK(query("SELECT window_start, n FROM slices('a', '--since 2026-10-25', '--every 1d', "
              "'--tz Europe/Berlin') ORDER BY 1") ==
        "2026-10-24T22:00:00Z|1500\n2026-10-25T23:00:00Z|1440");
  CHECK(query("SELECT condition FROM findings('a', '--above 500us', '--tz Europe/Berlin')") ==
        "ts>=2026-10-25T00:00Z && ts<2026-10-25T02:00Z");
}

TEST_CASE_FIXTURE(Zoned, "only --tz local heeds the machine's zone") {
  ingest_autumn();
  CHECK_CONTAINS(ok("TZ=Asia/Tokyo latdb runs"), "2026-10-27 23:30:00");
  CHECK_CONTAINS(ok("TZ=Asia/Tokyo latdb runs --tz local"), "created (Asia/Tokyo)");
  CHECK_CONTAINS(ok("TZ=:Asia/Tokyo latdb runs --tz local"), "2026-10-28 08:30:00");
  CHECK_CONTAINS(error("TZ=ABC3 latdb runs --tz local"), "give one such as Europe/Berlin");
  CHECK_CONTAINS(error("latdb report --tz berlin"), "try Europe/Berlin");
}

TEST_CASE_FIXTURE(Zoned, "only a zone by name loads the zone database") {
  write("a.log",
        "2026-10-25 02:10:00 CEST op=a took=1ms\n2026-10-25 02:10:01 INFO op=a took=2ms\n");
  const auto opens_zones = [&](const std::string& options) {
    ok("ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=%file latdb report a.log --every "
       "1d " +
       options);
    return run("grep -q zoneinfo calls").status == 0;
  };
  CHECK(!opens_zones(""));
  CHECK(!opens_zones("--tz -08:00"));
  CHECK(opens_zones("--tz Europe/Berlin"));
}

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(ToolFiles, "text in another encoding is kept apart, and read with --encoding") {
  CHECK_CONTAINS(ingest("$DATA/logs/cyrillic.csv"), "--encoding");
  CHECK(samples("name") == "\\xE2\\xF5\\xEE\\xE4\n\\xEF\\xEE\\xE8\\xF1\\xEA");
  for (const std::string how : {"", "--append "}) {
    CHECK(ingest(how + "$DATA/logs/cyrillic.csv --encoding windows-1251").find("note") ==
          std::string::npos);
    CHECK(samples("name") == "вход\nпоиск");
  }
  ingest_text("op,ms\n\x8c\x9f\x8d\xf5,1\n", "--encoding shift_jis");
  CHECK(samples("name") == "検索");
  ingest_text("\xef\xbb\xbfop,ms\né,1\n", "--encoding latin1");
  CHECK(samples("name") == "é");
  CHECK_CONTAINS(refusal("$DATA/logs/cyrillic.csv --encoding klingon"), "iconv -l");
}

TEST_CASE_FIXTURE(ToolFiles, "a byte that is no text loses no record in any syntax") {
  for (const std::string text :
       {"op,ms\nd\xe9,1\n", "{\"op\":\"d\xe9\",\"ms\":1}\n", "[{\"op\":\"d\xe9\",\"ms\":1}]",
        "op=\"d\xe9\" ms=1\n", "{\"log\":\"op=d\xe9 ms=1\\n\",\"stream\":\"stdout\"}\n"}) {
    CAPTURE(text);
    ingest_text(text);
    CHECK(samples("name, wall_us") == "d\\xE9|1000");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "an error that the encoding may have caused names the option") {
  CHECK_CONTAINS(refusal_of_text("op,latency\nget,5\xb5s\n"), "--encoding");
  ok(R"(printf 'op,ms\nget,5\n' | iconv -t UTF-16LE >wide)");
  CHECK_CONTAINS(refusal("wide"), "--encoding UTF-16LE");
  ingest("wide --encoding UTF-16LE");
  CHECK(samples("name, wall_us") == "get|5000");
  CHECK_CONTAINS(refusal("--append wide --encoding UTF-16LE"), "iconv -f UTF-16LE");
}

TEST_CASE_FIXTURE(ToolFiles, "a date without a zone is read in that of --tz, as the receipt says") {
  const std::string clock = "strftime('%m-%d %H:%M:%S', ts, 'unixepoch')";
  CHECK_CONTAINS(ingest("$DATA/logs/local-time.log"), "taken for UTC; --tz");
  CHECK(samples(clock, "wall_us = 15000") == "12-31 02:24:36");
  for (const std::string how : {"", "--append "}) {
    CHECK_CONTAINS(ingest(how + "$DATA/logs/local-time.log --tz America/Los_Angeles"),
                   "taken for America/Los_Angeles");
    CHECK(samples(clock, "wall_us = 15000") == "12-31 10:24:36");
  }
  ingest_text("date,time,latency_ms\n2026-07-01,12:00:00,1\n", "--tz Europe/Berlin");
  CHECK(samples(clock) == "07-01 10:00:00");
  // The clocks went forward in between.
  ingest_text("sent,done\n2026-03-29 01:59:59,2026-03-29 03:00:01\n",
              "--start sent --end done --tz Europe/Berlin");
  CHECK(samples("wall_us") == "2000000");
  CHECK(ingest_text("ts,ms\n2026-07-01T12:00:00Z,1\n", "--tz Asia/Tokyo").find("note") ==
        std::string::npos);
  CHECK(samples(clock) == "07-01 12:00:00");
}

TEST_CASE_FIXTURE(ToolFiles, "syslog's dates get their year from the file's time") {
  ok("cp $DATA/logs/syslog-date.log log; touch -d 2024-01-05 log");
  for (const std::string how : {"", "--append "}) {
    ingest(how + "log");
    CHECK(samples("datetime(ts, 'unixepoch')") == "2023-12-31 23:59:58\n2024-01-01 00:00:02");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "PostgreSQL's zones count") {
  const std::string clock = "strftime('%H:%M', ts, 'unixepoch')";
  ingest("$DATA/logs/pg-zone.log");
  CHECK(query("SELECT " + clock + " FROM samples ORDER BY ts") == "00:10\n01:10");
  ingest("$DATA/logs/pg-offset.log");
  CHECK(samples(clock) == "12:00");
  const std::string unclear =
      "2026-01-05 12:00:00.000 CST [7] LOG:  duration: 1.0 ms  statement: SELECT 1\n";
  CHECK_CONTAINS(ingest_text(unclear), "several meanings, and --tz says which");
  CHECK(samples("ts") == "");
  ingest_text(unclear, "--tz America/Chicago");
  CHECK(samples(clock) == "18:00");
  ingest_text(unclear, "--tz Asia/Shanghai");
  CHECK(samples(clock) == "04:00");
}

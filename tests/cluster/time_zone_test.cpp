#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(TwoShards, "a cluster cuts the same windows in a zone") {
  // Every 20 minutes of 2026, with few values, so that the cluster counts many samples as one.
  sh(R"(seq 0 26279 | awk 'BEGIN { print "ts,wall_us"; print "5,1" }
          { print 1767225600 + 1200 * $1 "," 1 + $1 % 2 }' >year.csv
        latdb ingest year.csv
        latdb push $URL)");
  CHECK_CONTAINS(check_same("report --every 1d --tz Europe/Berlin --since 2026-10-25 --format csv"),
                 "latency,,{},75,");
  for (const char* const options :
       {"1w", "1w --tz America/New_York", "1d --tz America/Havana", "2h --tz Europe/Berlin",
        "1h --tz Australia/Lord_Howe", "1h --tz Pacific/Chatham", "6h --tz +05:45",
        "1y --tz America/Santiago", "7h --tz Asia/Kolkata"})
    check_same(fmt::format("report --format csv --every {}", options));
}

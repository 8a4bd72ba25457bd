// A refusal says what the file is, and offers only options that would give a right answer.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct Refusals : ToolFiles {
  void check_offers_nothing(const std::string& message, const std::string& kind) const {
    CHECK_CONTAINS(message, kind);
    for (const char* const option : {"--value", "--unit", "--columns"}) {
      CHECK_MESSAGE(message.find(option) == std::string::npos, message);
    }
  }
};

TEST_CASE_FIXTURE(Refusals, "what holds no samples is refused as what it is") {
  for (const auto& [file, kind] : {std::pair{"locust_stats.csv", "Locust's summary"},
                                   {"histogram.prom", "a Prometheus histogram"},
                                   {"v8.cpuprofile", "a V8 CPU profile"},
                                   {"settings-line-as-latency.log", "benchmark's summary"},
                                   {"rate-as-latency.csv", "tok_s is a rate"}}) {
    check_offers_nothing(refusal(std::string("$M/") + file), kind);
  }
}

TEST_CASE_FIXTURE(Refusals, "a table of statistics is a summary, whoever wrote it") {
  CHECK_CONTAINS(refusal_of_text("op,mean_ms,p99_ms,max_ms\nget,1,5,9\nput,2,6,8\n"), "summary");
}

TEST_CASE_FIXTURE(Refusals, "one column of statistics is read, with a note") {
  for (const char* const table : {"op,mean_ms\nget,1\n", "Percentile,latency_ms\n50,1\n99,20\n"}) {
    CHECK_CONTAINS(ingest_text(table), "is not one operation's p99");
  }
}

TEST_CASE_FIXTURE(Refusals, "a rate is no latency, even if it is chosen") {
  CHECK_CONTAINS(refusal("$M/rate-as-latency.csv --value tok_s"), "rate");
}

TEST_CASE_FIXTURE(Refusals, "one setting among many other lines is not a result") {
  std::string log = "starting with clip_sec=0.5\n";
  for (int i = 0; i < 20; ++i) log += "still working\n";
  CHECK_CONTAINS(refusal_of_text(log), "no samples");
}

TEST_CASE_FIXTURE(Refusals, "prose is pointed to --regex, which then reads it") {
  const std::string log =
      "2026-03-01 09:30:00 pid=7 LOG: statement took 12.5 ms\n"
      "2026-03-01 09:30:01 pid=8 LOG: statement took 830 ms\n";
  check_offers_nothing(refusal_of_text(log), "--regex");
  ingest_text(log, split(refusal_of_text(log), '\n').at(1));
  CHECK(samples("wall_us") == "12500\n830000");
}

TEST_CASE_FIXTURE(Refusals, "rows that outgrow their header are located") {
  CHECK_CONTAINS(refusal("$M/csv-columns-grew.csv --value Search --unit s"),
                 "csv-columns-grew.csv:3: 5 fields where there should be 3");
}

}  // namespace

// JSON whose records stand inside something else: a log line or an outer object.

#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

TEST_CASE("an object is read whatever a log writes around it") {
  for (const char* line : {R"(WARN slow, retrying {"ms":9})", R"(INFO [app,trace,span] {"ms":9})",
                           R"(INFO { "ms": 9 } [])"}) {
    CHECK(IngestedFile(std::string(line) + "\n").rows("wall_us") == "9000");
    CHECK(IngestedFile("{\"ms\":1}\nusing {\"port\": <auto>}\n" + std::string(line) + "\n")
              .rows("wall_us") == "1000 9000");
  }
  CHECK(IngestedFile("op,ms,note\nget,1,sent {\"a\":1}\n").rows() == "get|1000");
}

TEST_CASE("the date before an object is its timestamp, unless it has its own") {
  CHECK(IngestedFile("2001-09-09T01:46:40Z INFO {\"ms\":1}\n"
                     "2001-09-09T01:46:40Z INFO {\"ms\":2,\"time\":\"2001-09-09T01:46:41Z\"}\n")
            .rows("CAST(ts AS INTEGER)") == "1000000000 1000000001");
}

TEST_CASE("an outer object's name, seq_len and unit apply to its array") {
  for (const char* content :
       {R"({"name":"decode","seq_len":128,"latency_ms":[1,2]})",
        R"({"latency":[1,2],"name":"decode","seq_len":128,"unit":"ms"})",
        R"({"other":{"seq_len":1},"run":{"op":"decode","seq_len":128,"latency_ms":[1,2]}})",
        R"({"name":"all","seq_len":128,"rows":[{"op":"decode","ms":1},{"op":"decode","ms":2}]})"}) {
    CHECK_MESSAGE(
        IngestedFile(content).rows("name, seq_len, wall_us") == "decode|128|1000 decode|128|2000",
        std::string(content));
  }
  CHECK(IngestedFile(R"({"host":"a","latency_ms":[1]})", "--label host").rows("labels") ==
        R"({"host":"a"})");
  CHECK_CONTAINS(IngestedFile(R"({"run":{"latency_ms":[1],"seq_len":8}})").receipt(),
                 "seq_len stands after the array");
}

TEST_CASE("an array may start with failures") {
  CHECK(IngestedFile(R"({"times_ms":[null,1,2]})").rows("wall_us") == " 1000 2000");
  CHECK(IngestedFile(R"({"rows":[{"op":"p","error":"x"},{"op":"p","ms":5}]})").rows() ==
        "p| p|5000");
  CHECK_CONTAINS(
      IngestedFile(R"({"get":[{"ms":1}],"put":[{"op":"p","error":"x"},{"ms":5}]})").refusal(),
      "several arrays hold latencies");
  CHECK_CONTAINS(IngestedFile(R"({"get":[{"ms":1}],"put":[{"error":"x"}]})").receipt(),
                 "the array put has no latency and was not read");
}

TEST_CASE("parallel arrays are not read as latencies alone") {
  CHECK(IngestedFile(R"({"op":["a","b"],"latency_ms":[1.5,2.5]})").rows() == "a|1500 b|2500");
  CHECK(IngestedFile(R"({"latency_ms":[1.5,2.5],"seq_len":[1,2]})").rows("seq_len, wall_us") ==
        "1|1500 2|2500");
  const std::string too_large_to_hold =
      R"({"op":["a","b"],"latency_ms":[1.5,2.5],)" + std::string(17 << 20, ' ') + R"("x":1})";
  CHECK_CONTAINS(IngestedFile(too_large_to_hold).refusal(),
                 "the arrays op and latency_ms look like columns");
}

TEST_CASE("a lone record that holds records could be read in two ways") {
  const std::string line =
      R"({"name":"req","duration_ms":100,"spans":[{"name":"db","duration_ms":5}]})";
  CHECK_CONTAINS(IngestedFile(line).refusal(), "pass --from jsonl");
  CHECK(IngestedFile(line, "--from jsonl").rows() == "req|100000");
  CHECK(IngestedFile(line, "--from json").rows() == "db|5000");
}

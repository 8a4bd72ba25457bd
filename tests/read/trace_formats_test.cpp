// Spans, HTTP archives and test reports.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(ToolFiles, "a span has the time that its SDK measured, and leads to its trace") {
  const std::string slowest = "extra ->> 'span_id' = 'a66ec13016c13bc1'";
  const std::string columns =
      "name, labels ->> 'service', lower(labels ->> 'kind'), failed, length(extra ->> 'trace_id'), "
      "ts > 1.7e9";
  for (const auto& [file, count] :
       {std::pair("$R/otlp.json", "6"), std::pair("$R/zipkin.json", "6"),
        std::pair("$R/jaeger.json", "12")}) {
    const std::string path = file;
    CAPTURE(path);
    ingest(path);
    CHECK(totals("count(*)") == count);
    CHECK(samples(columns, slowest) == "GET /orders/:id|frontend|server|1|32|1");
    CHECK(samples("round(wall_us), extra ->> 'parent_id'",
                  "extra ->> 'span_id' = '48e49523893f542a'") == "3495.0|eb90af0956b013f9");
  }
  ingest("$R/otlp.json");
  CHECK(samples("wall_us", slowest) == "35693.256");
  CHECK(printed("report --where http.route=/orders/:id").at(0).at("n") == "3");
  ingest("$F/jaeger.json");
  CHECK(samples("name, wall_us, extra") ==
        "db|700|{\"trace_id\":\"a1\",\"span_id\":\"b2\"}\nget|1500|{\"trace_id\":\"a1\",\"span_"
        "id\":\"b1\"}");
}

TEST_CASE_FIXTURE(ToolFiles, "OTLP as Tempo and the collector write it") {
  const std::string spans =
      R"([{"instrumentationLibrarySpans":[{"spans":[{"name":"a","spanId":"AAECAwQFBv8=","kind":"SPAN_KIND_CLIENT",)"
      R"("startTimeUnixNano":1790000000000000001,"endTimeUnixNano":"1790000000000000004","status":{"code":"STATUS_CODE_ERROR"}}]}]}]})"
      "\n";
  CHECK_CONTAINS(ingest_text("{\"batches\":" + spans +
                             "{\"resourceMetrics\":[]}\n{\"resourceSpans\":" + spans),
                 "left out 1 repeat of a span");
  CHECK(totals("DISTINCT count(*), labels, wall_us, failed, extra") ==
        R"(1|{"kind":"client"}|0.003|1|{"span_id":"00010203040506ff"})");
  CHECK_CONTAINS(
      refusal_of_text(
          R"({"resourceSpans":[{"scopeSpans":[{"spans":[{"spanId":"b","startTimeUnixNano":"5"}]}]}]})"
          "\n"),
      "input:1: the span 'b' lacks its start or end");
}

TEST_CASE_FIXTURE(ToolFiles,
                  "Zipkin's error tag is a failure even if empty, and an id stays text") {
  ingest_text(
      R"([[{"traceId":"0012","id":"12e3","name":"a","duration":5,"localEndpoint":{"serviceName":"s"},"tags":{"error":""}}]])");
  CHECK(samples("wall_us, failed, extra -> 'trace_id', extra -> 'span_id'") ==
        R"(5|1|"0012"|"12e3")");
}

TEST_CASE_FIXTURE(ToolFiles, "HAR") {
  ingest("$R/playwright.har");
  CHECK(totals("count(*), count(ts), sum(failed)") == "8|8|2");
  CHECK(samples("wall_us", "name = 'http://127.0.0.1:18091/api/users/:id'") ==
        "14630\n26664\n69973");
  CHECK(samples("extra ->> 'wait_us', extra ->> 'dns_us', extra ->> 'upstream'",
                "name LIKE '%91/'") == "8106||127.0.0.1");
}

TEST_CASE_FIXTURE(ToolFiles, "JUnit XML has a sample for each test that ran") {
  ingest("$F/junit.xml");
  CHECK(samples("name, wall_us, failed") ==
        "demo.Suite/one|100000|0\ndemo.Suite/three|300000|1\ndemo.Suite/two|200000|0");
  for (const auto& [runner, passed_and_failed] :
       {std::pair("pytest", "3|2"), std::pair("googletest", "3|1"), std::pair("ctest", "1|2"),
        std::pair("node", "3|1")}) {
    const std::string path = std::string("$R/junit-") + runner + ".xml";
    CAPTURE(path);
    ingest(path);
    CHECK(totals("sum(NOT failed), sum(failed)") == passed_and_failed);
  }
}

// --records, --per, --start, --end and arrays of values.

#include <doctest/doctest.h>

#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

TEST_CASE("--records goes through nested arrays, and outer fields apply to inner records") {
  const std::string document = R"({"tool":"t","data":[
      {"host":"a","spans":[{"op":"get","ms":1},{"op":"put","ms":2,"host":"own"}],"zone":"x"},
      {"spans":[{"op":"get","ms":3}],"host":"b","duration_ms":99},
      {"host":"c","spans":null}, {"host":"d"}]})";
  for (const char* const path : {"'data[].spans[]'", "data.spans", "'.data[].spans'"}) {
    CHECK(IngestedFile(document, std::string("--records ") + path)
              .rows("name, wall_us, extra ->> 'host', extra ->> 'zone'") ==
          "get|1000|a|x put|2000|own|x get|3000|b|");
  }
  CHECK(IngestedFile(document, "--records data.spans --label tool").rows("labels ->> 'tool'") ==
        "t t t");
  CHECK(IngestedFile("[[1,2],[3]]", "--records '[][]' --unit ms").rows("wall_us") ==
        "1000 2000 3000");
  CHECK(IngestedFile(R"({"read_ms":[1,2],"write_ms":[3]})", "--records 'write_ms[]'")
            .rows("wall_us") == "3000");
  CHECK(
      IngestedFile("{\"s\":[{\"ms\":1}]}\n{\"s\":[{\"ms\":2}]}\n", "--records s").rows("wall_us") ==
      "1000 2000");
}

TEST_CASE("--records says where a path goes astray, and where a bad record is") {
  CHECK_CONTAINS(IngestedFile(R"({"data":[{"id":1,"spans":[]}]})", "--records data.span").refusal(),
                 "in the place of span the keys are id, spans");
  CHECK_CONTAINS(
      IngestedFile("{\"a\":[\n{\"ms\":1},\n{\"ms\":\"x\"}]}", "--records a --value ms").refusal(),
      "in:3: ms 'x'");
  CHECK_CONTAINS(IngestedFile(R"({"a":[]})", "--records 'a[0]'").refusal(), "--records takes keys");
  CHECK_CONTAINS(IngestedFile("latency_ms\n1\n", "--records a").receipt(),
                 "--records has no effect");
  CHECK_CONTAINS(
      IngestedFile(std::string(300, '[') + std::string(300, ']'), "--records a").refusal(),
      "limit of 256");
}

TEST_CASE("--records tells of an outer field that comes too late in a large object") {
  const std::string large =
      R"({"runs":[{"host":"a","s":[{"ms":1}],)" + std::string(17 << 20, ' ') + R"("zone":"x"}]})";
  const IngestedFile file(large, "--records runs.s");
  CHECK(file.rows("extra") == R"({"host":"a"})");
  CHECK_CONTAINS(file.receipt(), "were not applied to its samples: 'zone'");
}

TEST_CASE("--records names an element of XML") {
  const std::string document =
      "<r host='a'>\n<g k='1'><c op='get' ms='1'><why>a &amp; b</why></c></g>\n<c op='put' "
      "ms='2'/></r>";
  CHECK(IngestedFile(document, "--records c").rows("name, wall_us, extra") ==
        R"(get|1000|{"why":"a & b","g_k":1,"r_host":"a"} put|2000|{"r_host":"a"})");
  CHECK_CONTAINS(IngestedFile(document, "--records d").refusal(), "the elements are c, g, r, why");
  CHECK_CONTAINS(IngestedFile("<r>\n<c ms='1'>\n</r>", "--records c").refusal(),
                 "in:3: invalid XML");
}

TEST_CASE("an array of values gives a sample for each, with the arrays beside it") {
  const std::string lines = R"({"op":"get","latency_ms":[1,2],"bytes":[10,20],"ids":[7],"host":"a"}
{"op":"put","latency_ms":[3],"bytes":[30],"host":"b"}
)";
  const IngestedFile file(lines);
  CHECK(
      file.rows("name, wall_us, extra") ==
      R"(get|1000|{"host":"a","bytes":10} get|2000|{"host":"a","bytes":20} put|3000|{"host":"b","bytes":30})");
  CHECK_CONTAINS(file.receipt(), "not as long as latency_ms, and were not read: 'ids'");
  CHECK_CONTAINS(IngestedFile(lines, "--label ids").refusal(),
                 "in:1: latency_ms has 2 elements, and ids has 1");
  CHECK(IngestedFile(R"({"r":{"n":[10,20],"t":[50,60]}})", "--value t --unit ms --per n")
            .rows("wall_us") == "3000 5000");
  // A list beside a time is a metric.
  CHECK(IngestedFile("{\"took_ms\":5,\"itl_ms\":[1,2]}\n{\"took_ms\":6,\"itl_ms\":[3]}\n")
            .rows("wall_us") == "5000 6000");
}

TEST_CASE("--per divides a total by its iterations") {
  const IngestedFile file("total_ns,n\n50000,1000\n100,8\n", "--per n");
  CHECK(file.rows("wall_us") == "0.0125 0.05");
  CHECK_CONTAINS(file.receipt(), "each value is a mean over n");
  CHECK_CONTAINS(IngestedFile("total_ns,n\n5,1\n5,0\n", "--per n").refusal(),
                 "in:3: n '0' is not a number above 0");
  CHECK_CONTAINS(IngestedFile("total_ns,n\n5,1\n", "--per m").refusal(),
                 "--per 'm' is not a field");
  CHECK_CONTAINS(IngestedFile("{\"ms\":4,\"n\":2}\n{\"ms\":4}\n", "--per n").refusal(),
                 "in:2: the record has no n");
}

TEST_CASE("--start and --end are exact to the nanosecond") {
  const auto latency = [](const std::string& start, const std::string& end,
                          const std::string& unit = "") {
    const std::string options = "--start a --end b " + unit;
    std::string from_table =
        IngestedFile("a,b\n" + start + "," + end + "\n", options).rows("wall_us");
    const std::string quote = start.find(':') == std::string::npos ? "" : "\"";
    CHECK(IngestedFile("{\"a\":" + quote + start + quote + ",\"b\":" + quote + end + quote + "}\n",
                       options)
              .rows("wall_us") == from_table);
    return from_table;
  };
  CHECK(latency("1790000000000000001", "1790000000000000004") == "0.003");
  CHECK(latency("1790000000.123456789", "1790000000.123456799") == "0.01");
  CHECK(latency("2026-03-01T09:30:00.000000001Z", "2026-03-01T10:30:00.000000101+01:00") == "0.1");
  CHECK(latency("0.1", "0.3", "--unit s") == "200000");
  CHECK(IngestedFile("a,b\n1790000000,1790000002\n", "--start a --end b").rows("ts, wall_us") ==
        "1790000000|2000000");
}

TEST_CASE("--start and --end refuse what is no interval") {
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n", "--start a --end b").refusal(), "pass --unit");
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n3,2\n", "--start a --end b --unit s").refusal(),
                 "in:3: b '2' lies before its start");
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n", "--start a").refusal(),
                 "--start and --end go together");
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n", "--start a --end b --value a").refusal(),
                 "take the place of --value");
}

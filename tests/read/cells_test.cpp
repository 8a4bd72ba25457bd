// A cell means the same to --value, --metric, --by and --label, and keeps its identity in `extra`.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

TEST_CASE_FIXTURE(ToolFiles, "--by makes the groups that --label makes") {
  CHECK(printed("report $M/by-version.csv --label py").size() == 3);
  write("versions.jsonl", R"({"latency_ms":1,"py":3.10}
{"latency_ms":100,"py":3.1}
{"latency_ms":5,"py":"3.20"}
)");
  CHECK(printed("report versions.jsonl --by py").size() ==
        printed("report versions.jsonl --label py").size());
  ingest("$M/by-version.csv");
  for (const std::string run : {"by-version", "$M/by-version.csv"}) {
    std::string groups;
    for (const TsvRow& row : printed("report --by py " + run)) {
      groups += row.at("py") + "=" + row.at("p50_us") + " ";
    }
    CHECK(groups == "3.1=100000 3.10=1000 3.20=5000 ");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a list is no decimal, and says nothing of the decimal mark") {
  ingest("$M/list-as-decimal.csv");
  CHECK(samples("extra -> 'gpus'") == "\"0,1\"\n\"2,3\"");
  ingest("$M/list-blocks-ingest.csv");
  CHECK(samples("wall_us, extra ->> 'gpus'") == "1234|0,1\n2500|0,1\n12045|2,3");
}

TEST_CASE_FIXTURE(ToolFiles, "a number with an exponent is a number in extra, and a hash is not") {
  ingest("$M/exponent-as-text.csv");
  CHECK(samples("wall_us", "extra ->> 'queue_s' < 0.0001") == "2000");
  ingest_text("latency_ms,commit,zip\n1,12e345,007\n");
  CHECK(samples("extra") == R"({"commit":"12e345","zip":"007"})");
}

TEST_CASE_FIXTURE(ToolFiles, "in a single column, a quoted number is a time and n/a is none") {
  ingest("$ROOT/tests/fuzz/seeds/formats/values.txt --unit ms --skip-bad");
  CHECK(samples("wall_us", "wall_us NOT NULL") == "1500\n2000");
  CHECK(totals("count(*)") == "3");
}

TEST_CASE_FIXTURE(ToolFiles, "two columns of one name both reach extra") {
  ingest_text("latency_ms,host,host\n1,a,b\n");
  CHECK(samples("extra") == R"({"host":"a","host#2":"b"})");
}

TEST_CASE_FIXTURE(ToolFiles, "--metric refuses what --value refuses, and says where") {
  for (const std::string option : {"--value", "--metric"}) {
    CHECK_CONTAINS(error(with_folders("report $M/metric-ambiguous.csv " + option + " ttft_ms")),
                   "metric-ambiguous.csv:2: '1.234' is ambiguous");
    CHECK_CONTAINS(error(with_folders("report $M/metric-nan.csv " + option + " ttft_ms")),
                   "metric-nan.csv:3: ttft_ms 'NaN'");
  }
  for (const std::string run : {"metric-ambiguous", "metric-nan"}) {
    ingest("$M/" + run + ".csv");
    CHECK_CONTAINS(error("latdb report --metric ttft_ms"), run + ".csv");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a status that names the series still tells of failure") {
  ingest("$M/status-as-name.jsonl --name-field status");
  CHECK(samples("name, failed") == "200|0\n500|1");
  ingest("$M/status-as-name.jsonl --label status");
  CHECK(samples("failed") == "0\n1");
}

TEST_CASE_FIXTURE(ToolFiles, "by the documented recipe, an error and a timeout miss an objective") {
  const std::string page = read_file(source_path("docs/sql.md"));
  const std::size_t start = page.find("avg(", page.find("met an objective"));
  std::string share = page.substr(start, page.find(" AS met", start) - start);
  share.replace(share.find("5000"), 4, "50000");
  ingest("$M/slo.csv");
  CHECK(query("SELECT " + share + " FROM samples") == "0.5");
}

TEST_CASE("a last line of HAProxy that is cut within its request makes no series") {
  const std::string start =
      "10.0.0.1:1024 [01/Mar/2026:09:30:00.472] web app/s1 0/0/0/9/9 200 104 - - ---- 1/1/0/0/0 "
      "0/0 \"";
  for (const auto& [last, samples] : {std::pair{"G", "1"},
                                      {"GET /it", "1"},
                                      {"GET /items HT", "2"},
                                      {"GET /items HTTP/1.1\"", "2"}}) {
    const Sandbox box;
    box.write("h.log", fmt::format("{0}GET /items HTTP/1.1\"\n{0}{1}", start, last));
    box.ok("latdb ingest h.log");
    CHECK(box.query("SELECT name, count(*) FROM samples GROUP BY name") ==
          std::string("/items|") + samples);
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a hole of NUL bytes is noted") {
  CHECK_CONTAINS(ingest("$M/nul-hole.csv"), "4,096 NUL bytes");
}

}  // namespace

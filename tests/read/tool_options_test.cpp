// What holds for every tool's output.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct ToolExample {
  std::string file;
  std::string field;       // No time, and no part of the series.
  std::string first_time;  // As a pattern for sed.
};

const std::vector<ToolExample>& tool_examples() {
  static const std::vector<ToolExample> examples{
      {"$T/gbench.json", "iterations", R"(7\.65699[0-9]*e-04)"},
      {"$T/hyperfine.json", "exit_code", R"(  0\.001082115)"},
      {"$T/go.txt", "iterations", "17691"},
      {"$T/pytest.json", "iterations", R"(  2\.1050004761491437e-07)"},
      {"$T/jmh.json", "fork", R"(81\.5)"},
      {"$T/clang.json", "tid", "497377"},
      {"$T/k6.json", "scenario", R"(2\.897353)"},
      {"$T/k6.csv", "scenario", R"(2\.897353)"},
      {"$C/hey/base.csv", "status-code", R"(0\.0065)"},
      {"$T/jmeter.jtl", "responseCode", "1197"},
      {"$T/vegeta.json", "code", "2150321"},
      {"$T/off_lat.1.log", "block_size", "182522"},
      {"$C/nginx/base.kv.log", "status", R"(0\.007)"}};
  return examples;
}

}  // namespace

TEST_CASE_FIXTURE(ToolFiles, "any field of a tool can name or label the series") {
  for (const ToolExample& tool : tool_examples()) {
    CAPTURE(tool.file);
    const std::string path = "'$.\"" + tool.field + "\"'";
    ingest(tool.file);
    const std::string values = query("SELECT DISTINCT CAST(extra->>" + path +
                                     " AS TEXT) FROM samples WHERE wall_us NOT NULL ORDER BY 1");
    REQUIRE_FALSE(values.empty());
    ingest(tool.file + " --name-field " + tool.field + " --label " + tool.field);
    CHECK(query("SELECT DISTINCT name FROM samples WHERE wall_us NOT NULL AND name = labels->>" +
                path + " ORDER BY 1") == values);
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a reading option that cannot apply to a tool is refused") {
  for (const ToolExample& tool : tool_examples()) {
    CAPTURE(tool.file);
    for (const std::string option : {"--value", "--name-field", "--label"}) {
      CHECK_CONTAINS(refusal(tool.file + " " + option + " absent"), "'absent'");
    }
    CHECK_CONTAINS(refusal(tool.file + " --unit ms --value " + tool.field), "'" + tool.field + "'");
    // Old versions of fio, and servers that imitate nginx, have other units.
    if (!tool.file.ends_with(".log"))
      CHECK_CONTAINS(refusal(tool.file + " --unit ps"), "contradicts");
  }
  CHECK_CONTAINS(refusal("$T/k6.csv --from k6-csv --columns a,b"), "do not apply");
}

TEST_CASE_FIXTURE(ToolFiles, "an unusable time stops the ingest, unless --skip-bad counts it") {
  for (const ToolExample& tool : tool_examples()) {
    CAPTURE(tool.file);
    ingest(tool.file);
    const int all = std::stoi(query("SELECT count(*) FROM samples"));
    const std::string copy = tool.file.substr(tool.file.rfind('/') + 1);
    for (const std::string bad : {"NaN", "-5.5"}) {
      ok("T=$DATA/tools C=$DATA/corpus; sed '0,/" + tool.first_time + "/s//" + bad + "/' " +
         tool.file + " > " + copy);
      CHECK_CONTAINS(refusal(copy),
                     "'" + bad + "' is " + (bad == "NaN" ? "not a number" : "negative"));
    }
    CHECK_CONTAINS(ingest(copy + " --skip-bad"), "1 bad record skipped");
    CHECK(std::stoi(query("SELECT count(*) FROM samples")) == all - 1);
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a tool's summary says how to record samples") {
  const std::pair<std::string, std::string> recorded[] = {
      {"fio.txt", "--write_lat_log"},
      {"gbench.csv", "--benchmark_out=FILE"},
      {"gbench.txt", "--benchmark_out=FILE"},
      {"gbench.json", "leaving out --benchmark_report_aggregates_only"},
      {"hey.txt", "hey -o csv"},
      {"hyperfine.csv", "--export-json"},
      {"hyperfine.txt", "--export-json"},
      {"k6.txt", "--out json"},
      {"pytest.json", "--benchmark-save-data"},
      {"pytest.txt", "--benchmark-json"}};
  for (const auto& [file, advice] : recorded)
    CHECK_CONTAINS(refusal("$T/summaries/" + file), advice);

  const std::pair<std::string, std::string> written[] = {
      {R"({"latencies":{"mean":5,"99th":9},"bytes_in":{"total":0},"duration":7})", "vegeta encode"},
      {"Benchmark     Mode  Cnt  Score   Error  Units\nCodec.encode  avgt  5  8.1 ± 0.2  ns/op\n",
       "-rf json"},
      {R"([{"benchmark":"a","mode":"avgt","primaryMetric":{"score":8,"scoreUnit":"ns/op"}}])",
       "-rf json"},
      {"Duration: 2s, Total samples = 1s\nShowing nodes accounting for 1s\n flat flat%\n",
       "pprof's report"},
      {"# Samples: 207  of event 'cpu-clock'\n# Event count (approx.): 207\n", "perf script"},
      {"Label,# Samples,Average,Min,Max\nHome,10,291,100,400\n", "jmeter -n"},
      {R"(<testResults version="1.2"><httpSample t="291"/></testResults>)", "output_format=csv"}};
  for (const auto& [text, advice] : written) CHECK_CONTAINS(refusal_of_text(text), advice);
}

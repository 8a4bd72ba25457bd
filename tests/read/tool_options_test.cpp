// What holds for every tool's output.

#include <doctest/doctest.h>

#include <cmath>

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

// The figures were worked out from the files by a separate script.
TEST_CASE_FIXTURE(ToolFiles, "options choose a tool's time and series, and lose no sample") {
  struct Case {
    std::string arguments;
    std::string names;
    std::string label;
    std::string label_values;
    int times;
    double total_ns;
  };
  const std::string routes = "checkout health item legacy search";
  const Case cases[] = {
      {"$C/fio/base_oltp_lat.1.log --label prefix --unit us", "read write", "prefix", "base_oltp",
       1000, 48'052'888'000},
      {"$C/fio/base_oltp_clat.1.log --name-field block_size", "4096", "log", "clat", 1000,
       47'860'956},
      {"$C/gbench/base.json --value cpu_time --name-field family",
       "BM_Commit BM_LegacyCodec BM_NeedsDevice BM_Sort BM_Sum", "", "", 150, 104'609'054.25},
      {"$C/gobench/base.txt --name-field family --label cpu",
       "BenchmarkEncode BenchmarkHash BenchmarkLegacy BenchmarkQueue", "cpu", "AMD EPYC", 60,
       581'842.9},
      {"$C/hey/base.csv --value Response-delay --label status-code --name page", "page",
       "status-code", "200 503", 400, 1'873'500'000},
      {"$C/k6/base.json.gz --value iteration_duration --label scenario", "iteration_duration",
       "scenario", "default", 60, 1'480'429'490},
      {"$C/k6/base.json.gz --value http_req_waiting --name-field path", routes, "method", "GET",
       300, 1'367'543'182},
      {"$C/k6/base.csv.gz --value http_req_waiting --label status", routes, "status", "200 500",
       300, 1'367'543'182},
      {"$C/pytest-benchmark/base.json --name-field name --label group",
       "test_dump[1000] test_dump[100] test_lookup test_split", "group", "", 500, 125'893'480.7},
      {"$C/trace/base.json --label tid --name spans", "spans", "tid", "15744", 329, 129'584'000},
      {"$T/jmh.json --label fork", "demo.Codec.encode demo.Store.encode", "fork", "1 2", 106,
       183'000'328},
      {"$T/vegeta.json --name-field attack --label code", "build-7", "code", "0 200 500", 3,
       30'005'150'321}};
  const auto distinct = [this](const std::string& column) {
    return query("SELECT group_concat(it, ' ') FROM (SELECT DISTINCT " + column +
                 " AS it FROM samples ORDER BY 1)");
  };
  for (const Case& wanted : cases) {
    CAPTURE(wanted.arguments);
    ingest(wanted.arguments);
    CHECK(distinct("name") == wanted.names);
    if (!wanted.label.empty())
      CHECK(distinct("labels ->> '$.\"" + wanted.label + "\"'") == wanted.label_values);
    CHECK(std::stoi(totals("count(wall_us)")) == wanted.times);
    CHECK(std::abs(std::stod(totals("total(wall_us) * 1000")) - wanted.total_ns) < 0.01);
  }
}

TEST_CASE_FIXTURE(ToolFiles, "--from reads a tool's file as a generic one") {
  CHECK_CONTAINS(refusal("$T/jmeter.jtl --from csv --unit ms"), "the latency: elapsed, Latency");
  CHECK_CONTAINS(ingest("$T/jmeter.jtl --from csv --unit ms --value elapsed"), "format csv");
  CHECK(totals("count(*), sum(wall_us), sum(failed)") == "6|6592000|4");
  CHECK_CONTAINS(ingest("$T/vegeta.json --from jsonl --unit ns"), "format jsonl");
  CHECK(totals("count(*), sum(wall_us), sum(failed)") == "4|30005240.321|3");
  CHECK_CONTAINS(ingest("$T/k6.json --from jsonl --value data.value --unit ms --name-field metric"),
                 "'0' (18)");
  CHECK(totals("count(*), count(DISTINCT name), round(sum(wall_us), 3)") == "61|16|1414340.754");
  ingest("$R/caddy.log --from jsonl --unit s --name latency");
  CHECK(totals("count(*), group_concat(DISTINCT name || labels)") == "13|latency{}");
  ingest("$R/llama-bench.jsonl --from jsonl --value avg_ns --label n_prompt");
  CHECK(samples("labels ->> 'n_prompt', wall_us") ==
        "0|2610.445\n16|3220.028\n32|3942.828\n64|7556.56");
  ingest("$F/benchmarkdotnet.json --from json --value Statistics.Mean --unit ns");
  CHECK(samples("name, wall_us") == "latency|0.0215");
}

TEST_CASE_FIXTURE(ToolFiles, "a unit that the format has anyway changes nothing") {
  write("vllm.json", R"({"avg_latency":1.5,"latencies":[1,2]})");
  write("envoy.json", R"({"method":"GET","path":"/a","response_flags":"-","duration":7})"
                      "\n");
  const auto everything = [this](const std::string& arguments) {
    const std::string receipt = ingest(arguments);
    return receipt + samples("name, seq_len, labels, ts, wall_us, failed, extra");
  };
  const std::pair<std::string, std::string> cases[] = {
      {"$R/caddy.log", "--unit s"},
      {"$R/nginx-json.log", "--unit s"},
      {"$R/nginx-json.log --name-field request", "--unit s"},
      {"$R/nginx-json.log --value upstream_response_time", "--unit s"},
      {"$R/nginx-kv.log", "--unit s"},
      {"envoy.json", "--unit ms"},
      {"$R/zipkin.json", "--unit us"},
      {"$R/playwright.har", "--unit ms"},
      {"$R/playwright.har --value wait", "--unit ms"},
      {"vllm.json", "--unit s"},
      {"$R/llama-bench.jsonl", "--value samples_ns --unit ns"},
      {"$F/benchmarkdotnet.json", "--value OriginalValues --unit ns"}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    const std::string plain = everything(each.first);
    CHECK(everything(each.first + " " + each.second) == plain);
  }
  ingest("$R/nginx-json.log --unit s --name-field request");
  CHECK(totals("count(*), count(DISTINCT name), sum(wall_us)") == "14|12|914000");
}

TEST_CASE_FIXTURE(ToolFiles, "a unit that contradicts a format file is taken, with a note") {
  CHECK_CONTAINS(ingest("$R/caddy.log --unit ms"), "--unit ms overrides the format's s");
  CHECK(samples("wall_us", "name = '/'") == "7.87465");
  CHECK_CONTAINS(ingest("$R/nginx-json.log --value upstream_response_time --unit ms"),
                 "--unit ms overrides the format's s");
  CHECK(samples("wall_us, extra ->> 'request_time_us'", "name = 'GET /'") == "12|13");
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
  for (const auto& [arguments, cause] :
       {std::pair{"$C/gbench/base.json --value iterations", "'iterations' is not a time"},
        {"$C/gbench/base.json --unit s", "--unit s contradicts"},
        {"$C/gobench/base.txt --value B/op", "'B/op' is not a time"},
        {"$C/hyperfine/base.json --label nothing", "'nothing'"},
        {"$C/k6/base.csv.gz --value vus", "'vus'"},
        {"$T/clang.json --name-field detail", "'detail'"},
        {"$R/llama-bench.jsonl --value avg_ns --label n_prompt", "'avg_ns'"},
        {"$R/llama-bench.jsonl --value samples_ns --unit ms", "--unit ms contradicts"},
        {"$F/benchmarkdotnet.json --value Statistics.Mean --unit ns", "'Statistics.Mean'"},
        {"$F/benchmarkdotnet.json --value OriginalValues --unit ms", "--unit ms contradicts"}}) {
    CHECK_CONTAINS(refusal(arguments), cause);
  }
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
      {"Label,# Samples,Average,Min,Max\nHome,10,291,100,400\n", "jmeter -n"}};
  for (const auto& [text, advice] : written) CHECK_CONTAINS(refusal_of_text(text), advice);
}

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(ToolFiles, "gbench: named arguments become labels, and aggregates no samples") {
  const std::string receipt = ingest("$T/gbench.json");  // One of its counters is a bare NaN.
  CHECK_CONTAINS(receipt, "6 samples in 3 series");
  CHECK_CONTAINS(receipt, "each value is a mean over a repetition's iterations");
  CHECK(query("SELECT name, seq_len, labels, round(min_us, 6) FROM latency_report ORDER BY 1") ==
        R"(BM_Attn/seq_len:128/heads:8|128|{"heads":"8"}|0.681784
BM_Attn/seq_len:256/heads:8|256|{"heads":"8"}|1.317452
BM_Lock/iterations:1000/real_time/threads:2||{"threads":"2"}|0.002512)");
  CHECK(query("SELECT context->>'host', context->>'date' FROM sources") ==
        "bench-host|2026-12-25T13:04:38+00:00");
}

TEST_CASE_FIXTURE(ToolFiles, "gbench: CPU time and counters are reached by the tool's names") {
  const std::string lock = "BM_Lock/iterations:1000/real_time/threads:2";
  const std::string attention = "BM_Attn/seq_len:128/heads:8";
  ingest("$T/gbench.json");
  CHECK(least("cpu_time", lock) == doctest::Approx(0.004854));
  CHECK(least("cpu_time", attention) == doctest::Approx(0.6817982));
  CHECK(least("real_time", attention) == doctest::Approx(0.6817836));
  CHECK(least("p99_ms", attention) == 2500);
  CHECK(least("tail", attention) == 7);

  ingest("$T/gbench.json --value cpu_time");
  CHECK(least("wall_us", lock) == doctest::Approx(0.004854));
  CHECK_CONTAINS(refusal("$T/gbench.json --value tail"), "has no unit");
  ingest("$T/gbench.json --value tail --unit ms");
  CHECK(samples("DISTINCT wall_us") == "7000");
}

TEST_CASE_FIXTURE(ToolFiles, "gbench: old versions, skips and chatter around the document") {
  const std::string receipt = ingest_text(R"([INFO] starting
{"benchmarks": [
 {"name": "BM_a", "iterations": 9, "real_time": 1500, "cpu_time": 1400, "time_unit": "ns"},
 {"name": "BM_a_mean", "iterations": 9, "real_time": 1500, "cpu_time": 1400, "time_unit": "ns"},
 {"name": "BM_b_mean", "run_type": "iteration", "real_time": 2, "cpu_time": 2, "time_unit": "s"},
 {"name": "BM_c", "run_type": "iteration", "skipped": true, "real_time": 0, "cpu_time": 0}]}
done
)");
  CHECK(samples("name, wall_us") == "BM_a|1.5\nBM_b_mean|2000000");
  CHECK_CONTAINS(receipt, "'BM_c' skipped itself");
  CHECK_CONTAINS(receipt, "2 lines skipped (the first is line 1)");
}

TEST_CASE_FIXTURE(ToolFiles, "hyperfine: parameters tell series apart, and exit codes failures") {
  ingest("$T/hyperfine.json");
  CHECK(query("SELECT name, seq_len, n, n_failed FROM latency_report ORDER BY 1, 2") ==
        "false|1|3|3\nfalse|2|3|3\ntrue 1|1|3|0\ntrue 2|2|3|0");
  CHECK(least("user", "true 1") == doctest::Approx(658.6667));
  ingest("$C/hyperfine/base.json --value user");
  CHECK(totals("count(*), count(DISTINCT name), round(sum(wall_us))") == "480|12|1975376.0");

  ingest_text(R"({"results": [
    {"command": "a", "times": [1, 2], "exit_codes": [0, null], "memory_usage_byte": [10, 20]},
    {"command": "a", "times": [3]}]})");
  CHECK(samples("labels, wall_us, failed, extra->>'memory_usage_byte'") ==
        "{\"occurrence\":\"2\"}|3000000|0|\n{}|1000000|0|10\n{}|2000000|1|20");
}

TEST_CASE_FIXTURE(ToolFiles, "go: packages stay apart and failures are marked, in every layout") {
  for (const std::string file : {"go.txt", "go-verbose.txt", "go-events.json"}) {
    CAPTURE(file);
    CHECK_CONTAINS(ingest("$T/" + file), "each value is a mean over a line's iterations");
    CHECK(query("SELECT name, seq_len, labels->>'kind', labels->>'pkg', n, n_failed "
                "FROM latency_report ORDER BY name, labels") ==
          R"(BenchmarkAttn/seq_len=128/kind=a-b-2|128|a-b|example.com/m/a|2|0
BenchmarkAttn/seq_len=256/kind=a-b-2|256|a-b|example.com/m/a|0|1
BenchmarkBroken-2|||example.com/m/a|0|1
BenchmarkLate-2|||example.com/m/a|0|2
BenchmarkNoisy-2|||example.com/m/a|2|0
BenchmarkPanics-2|||example.com/m/b|0|1
BenchmarkSame-2|||example.com/m/a|2|0
BenchmarkSame-2|||example.com/m/b|2|0)");
  }
}

TEST_CASE_FIXTURE(ToolFiles,
                  "go: other metrics keep their names, and only times can be the value") {
  write("go", "BenchmarkA-8 10 2000 ns/op 5.5 MB/s 9000 p99-ns 250 ns/item 64 B/op\n");
  ingest("go");
  CHECK(least("p99-ns", "BenchmarkA-8") == 9);
  CHECK(least("ns/item", "BenchmarkA-8") == 0.25);
  CHECK(least("B/op", "BenchmarkA-8") == 64);
  CHECK(least("MB/s", "BenchmarkA-8") == 5.5);
  ingest("go --value p99-ns");
  CHECK(samples("wall_us") == "9");
  CHECK(least("ns/op", "BenchmarkA-8") == 2);
  CHECK_CONTAINS(refusal("go --value B/op --unit ns"), "is not a time");
  CHECK_CONTAINS(refusal("go --value MB/s"), "report --metric 'MB/s'");
}

TEST_CASE_FIXTURE(ToolFiles, "go: a setting that changes is not pooled silently") {
  const std::string log = "cpu: old\nBenchmarkA 1 5000 ns/op\ncpu: new\nBenchmarkA 1 3000 ns/op\n";
  CHECK_CONTAINS(ingest_text(log), "--label cpu keeps its results apart");
  ingest_text(log, "--label cpu");
  CHECK(samples("labels->>'cpu', wall_us") == "new|3\nold|5");
}

TEST_CASE_FIXTURE(ToolFiles, "go: a last line that is cut short is no sample") {
  for (const std::string end : {"BenchmarkA 10 30", "BenchmarkA 10 3000 ns/op 6", "BenchmarkA"}) {
    CHECK_CONTAINS(ingest_text("BenchmarkA 10 5000 ns/op 64 B/op\n" + end), "line 2 is cut short");
    CHECK(samples("wall_us") == "5");
  }
}

TEST_CASE_FIXTURE(ToolFiles,
                  "pytest-benchmark: plain parameters become labels, and objects do not") {
  CHECK_CONTAINS(ingest("$T/pytest.json"), "means over a round");
  CHECK(samples("DISTINCT name, seq_len, labels, extra") ==
        R"(t_test.py::test_attn[128-<lambda>]|128|{}|{"iterations":2,"tokens":5})");
  CHECK(query("SELECT context->>'host', context->>'commit' FROM sources") ==
        "bench-host|unversioned");
  ingest("$C/pytest-benchmark/base.json");
  CHECK(samples("DISTINCT labels", "name LIKE '%dump[100]'") == R"({"rows":"100"})");
}

TEST_CASE_FIXTURE(ToolFiles, "JMH: modes stay apart, throughput is inverted, histograms unfold") {
  const std::string receipt = ingest("$T/jmh.json");
  CHECK_CONTAINS(receipt, "each value is a mean over an iteration");
  CHECK_CONTAINS(receipt, "throughput was turned into time per operation");
  // Four threads that together do 2000 operations a second take 2 ms for each.
  CHECK(query("SELECT name, seq_len, labels, n, min_us, p99_us, max_us FROM latency_report "
              "ORDER BY name, labels") ==
        R"(demo.Codec.encode|128|{"kind":"json","mode":"avgt"}|4|0.08|0.084|0.084
demo.Codec.encode||{"mode":"thrpt","threads":"4"}|2|2000|4000|4000
demo.Store.encode||{"mode":"sample"}|100|1500|2000|9000)");
  CHECK(samples("extra", "wall_us = 0.0825") ==
        R"({"fork":2,"gc.alloc.rate.norm":64.0,"gc.time_us":3000})");
  CHECK(least("gc.alloc.rate.norm", "demo.Codec.encode") == 48);
  CHECK(least("gc.time", "demo.Codec.encode") == 1000);
  CHECK(least("ops/s", "demo.Codec.encode") == 1000);
}

TEST_CASE_FIXTURE(ToolFiles, "JMH: a count past the limit is refused") {
  CHECK_CONTAINS(refusal_of_text(R"([{"benchmark": "a", "mode": "sample", "primaryMetric":
      {"scoreUnit": "ns/op", "rawDataHistogram": [[[[1, 1000000000000]]]]}}])"),
                 "limit of 100,000,000");
}

TEST_CASE_FIXTURE(ToolFiles, "trace: clang's totals are no samples") {
  CHECK_CONTAINS(ingest("$T/clang.json"), "4 totals that clang added left out");
  CHECK(samples("name, wall_us") ==
        "Backend|65750\nExecuteCompiler|587943\nFrontend|12657\nFrontend|497377");
}

TEST_CASE_FIXTURE(ToolFiles,
                  "trace: PyTorch's steps are one series, and its categories stay apart") {
  ingest_text(R"({"schemaVersion": 1, "deviceProperties": [{"id": 0}], "displayTimeUnit": "ms",
   "baseTimeNanoseconds": 1700000000000000000, "traceEvents": [
    {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 7, "tid": 7, "ts": 2000000, "dur": 10.5},
    {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#2", "pid": 7, "tid": 8, "ts": 3000000, "dur": 11},
    {"ph": "X", "cat": "gpu_user_annotation", "name": "ProfilerStep#1", "pid": 0, "tid": "stream 7", "ts": 4000000, "dur": 4},
    {"ph": "X", "cat": "python_function", "name": "<built-in method add of Tensor object at 0x7f3a10>",
     "pid": 7, "tid": 7, "ts": 5000000, "dur": 1, "args": {"seq_len": 64, "flops": NaN}},
    {"ph": "f", "cat": "ac2g", "name": "ac2g", "id": 1, "pid": 0, "tid": 7, "ts": 1}]})");
  CHECK(samples("name, labels->>'cat', seq_len, wall_us, ts") ==
        R"(<built-in method add of Tensor object>|python_function|64|1|1700000005
ProfilerStep|gpu_user_annotation||4|1700000004
ProfilerStep|user_annotation||10.5|1700000002
ProfilerStep|user_annotation||11|1700000003)");
}

TEST_CASE_FIXTURE(ToolFiles, "trace: spans pair by thread or by id, and the array may stay open") {
  const std::string events = R"([
    {"ph": "E", "pid": 1, "tid": 1, "ts": 0},
    {"ph": "B", "name": "outer", "pid": 1, "tid": 1, "ts": 100000000.1, "args": {"a": 1, "b": 1}},
    {"ph": "B", "name": "other", "pid": 1, "tid": 2, "ts": 100000001},
    {"ph": "B", "name": "inner", "pid": 1, "tid": 1, "ts": 100000002},
    {"ph": "E", "pid": 1, "tid": 1, "ts": 100000005},
    {"ph": "E", "pid": 1, "tid": 1, "ts": 100000007.3, "args": {"b": 2}},
    {"ph": "b", "name": "get", "id": 1, "pid": 1, "tid": 1, "ts": 10},
    {"ph": "b", "name": "get", "id": 2, "pid": 1, "tid": 1, "ts": 20},
    {"ph": "b", "name": "get", "id": 1, "pid": 2, "tid": 1, "ts": 30},
    {"ph": "e", "name": "get", "id": 1, "pid": 1, "tid": 3, "ts": 50},
    {"ph": "e", "name": "get", "id": 2, "pid": 1, "tid": 1, "ts": 90},
    {"ph": "e", "name": "get", "id": 1, "pid": 2, "tid": 1, "ts": 130})";
  for (const std::string end : {"]", "", ",\n", R"(, {"ph": "X", "na)"}) {
    CAPTURE(end);
    CHECK_CONTAINS(ingest_text(events + end), "2 spans without a beginning or an end left out");
    CHECK(samples("name, wall_us, extra->>'a', extra->>'b'") ==
          "get|40||\nget|70||\nget|100||\ninner|3||\nouter|7.2|1|2");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "Criterion: a sample is a batch's time over its iterations") {
  ingest("$F/criterion-raw.csv");
  CHECK(totals("DISTINCT name, wall_us") == "sort/quick/1024|0.05");
  ingest("$F/criterion-sample.json");
  CHECK(samples("wall_us") == "0.05\n0.05\n0.05");
  printed("diff $F/criterion-raw.csv $F/criterion-raw-slower.csv --gate -p 0.5", 1);
  ingest_text("group,function,value,sample_time_nanos,iteration_count\nfib,,,90,2\n");
  CHECK(samples("name, wall_us") == "fib|0.045");
  ingest_text("iteration_count,unit,sample_measured_value,value,function,group\n2,ns,90,7,,fib\n");
  CHECK(samples("name, wall_us") == "fib/7|0.045");
  CHECK_CONTAINS(
      refusal_of_text(
          "group,function,value,sample_measured_value,unit,iteration_count\nfib,,,90,cycles,2\n"),
      "has no unit");
}

TEST_CASE_FIXTURE(ToolFiles, "Criterion: a folder gives each benchmark's latest run once") {
  ingest("$R/criterion");
  CHECK(query("SELECT name, n FROM latency_report ORDER BY 1") ==
        "io/sleep/2ms|10\nsum/iter/100|10");
  // As Criterion printed it.
  CHECK(totals("round(avg(wall_us), 1)", "name LIKE 'io%'") == "2183.3");
  CHECK(totals("round(avg(wall_us), 4)", "name LIKE 'sum%'") == "0.9031");
  for (const auto& [folder, name] :
       {std::pair("io_sleep/2ms/", "io%"), std::pair("sum/iter/100/", "sum%")}) {
    ingest("$R/criterion");
    const std::string from_folder =
        samples("name, wall_us", std::string("name LIKE '") + name + "'");
    for (const char* const path : {"base", "base/raw.csv", "new/sample.json", "new/raw.csv"}) {
      ingest(std::string("$R/criterion/") + folder + path);
      CHECK(samples("name, wall_us") == from_folder);
    }
  }
  ok(R"(mkdir -p c/a/new; echo '{"full_id":"a"}' > c/a/new/benchmark.json; echo '[[2],[9]]' > c/a/new/sample.json)");
  ingest("c");
  CHECK(samples("name, wall_us") == "a|0.0045");
  write("c/a/new/sample.json", "{\"iters\":[1],");
  CHECK_CONTAINS(refusal("c"), "c/a/new/sample.json:1: invalid JSON");
}

TEST_CASE_FIXTURE(ToolFiles, "BenchmarkDotNet") {
  ingest("$F/benchmarkdotnet.json");
  CHECK(samples("name, wall_us") == "Parse|0.0205\nParse|0.0215\nParse|0.0225");
  ingest_text(R"json({"Title":"t","Benchmarks":[
    {"DisplayInfo":"T.A: Job-XKQWPA(Runtime=.NET 8.0) [N=1, S=a]","Namespace":"N","Type":"T","Method":"A","MethodTitle":"A","Parameters":"N=1&S=a","Statistics":{"OriginalValues":[5]}},
    {"DisplayInfo":"T.B: DefaultJob","Type":"T","Method":"B","MethodTitle":"B","Parameters":"","Statistics":null},
    {"Method":"C","Statistics":{"N":1},"Measurements":[{"IterationStage":"Actual","Operations":4,"Nanoseconds":99},{"IterationStage":"Result","Operations":4,"Nanoseconds":80}]}]})json");
  CHECK(samples("name, labels, wall_us, failed") ==
        "C|{}|0.02|0\nN.T.A|{\"N\":\"1\",\"S\":\"a\",\"job\":\"Runtime=.NET "
        "8.0\"}|0.005|0\nT.B|{}||1");
}

TEST_CASE_FIXTURE(ToolFiles, "hyperfine 2 has the series and fields of version 1") {
  ingest("$F/hyperfine-2.json");
  CHECK(samples("name, labels, wall_us, failed, extra ->> 'user_us'") ==
        "nap|{\"t\":\"0.1\"}|101000|0|1000\nnap|{\"t\":\"0.1\"}|102000|1|1000");
}

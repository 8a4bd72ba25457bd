// Tools' summaries, and their other outputs that latdb does not read. They are refused with the
// command that records samples, since a general reader would take the means in them for samples.

#include "src/read/sniff/summaries.hpp"

#include <algorithm>
#include <array>

#include "src/read/format.hpp"

namespace latdb {
namespace {

struct ToolSummary {
  std::string_view what;
  std::string_view advice;
  std::array<std::string_view, 3> marks;  // The opening has all of these.
};

constexpr std::string_view for_gbench =
    "--benchmark_repetitions=10 --benchmark_out=FILE --benchmark_out_format=json";
constexpr std::string_view for_hyperfine = "hyperfine --export-json FILE";
constexpr std::string_view for_k6 = "k6 run --out json=FILE";
constexpr std::string_view for_fio = "fio --write_lat_log=PREFIX";
constexpr std::string_view for_vegeta = "vegeta encode results.bin > FILE";
constexpr std::string_view for_jmh = "-rf json -rff FILE";
constexpr std::string_view for_jmeter =
    "jmeter -n -t PLAN -l FILE -Jjmeter.save.saveservice.output_format=csv";

constexpr std::string_view for_locust =
    "a listener on events.request that writes each request's response_time";
constexpr std::string_view for_any_load =
    "a tool that keeps each request, such as k6, hey or vegeta";
constexpr std::string_view for_any_server = "a log that has a line for each request";
constexpr std::string_view for_junit =
    R"re(latdb ingest --regex '<testcase [^>]*\btime="(?P<latency_s>[^"]*)"', which reads no failures)re";
constexpr std::string_view for_batches = "a table of each time divided by its iterations";

constexpr ToolSummary tool_summaries[] = {
    {"Google Benchmark's console output", for_gbench, {"Benchmark  ", " CPU ", " Iterations"}},
    {"Google Benchmark's CSV", for_gbench, {"name,iterations,real_time,cpu_time,time_unit"}},
    {"hyperfine's summary", for_hyperfine, {"Time (mean \u00b1 \u03c3):"}},
    {"hyperfine's summary", for_hyperfine, {"command,mean,stddev,median,user,system"}},
    {"hyperfine's summary", for_hyperfine, {"| Command | Mean [", "| Relative |"}},
    {"benchstat's summary", "go test -bench . -count 10 > FILE", {" sec/op ", "\u2502", "\u00b1"}},
    {"pytest-benchmark's summary", "pytest --benchmark-json=FILE", {"Name (time in ", " Min "}},
    {"k6's summary", for_k6, {"\"metrics\"", "\"iteration_duration\"", "\"med\""}},
    {"k6's summary", for_k6, {"\"metrics\"", "\"http_req_duration\"", "\"avg\""}},
    {"k6's summary", for_k6, {"iteration_duration...", "avg=", "med="}},
    {"k6's summary", for_k6, {"http_req_duration...", "avg=", "med="}},
    {"hey's summary", "hey -o csv URL > FILE", {"Slowest:", "Fastest:", "Requests/sec:"}},
    {"fio's summary", for_fio, {"\"fio version\""}},
    {"fio's summary", for_fio, {"(groupid=", "IOPS=", " lat ("}},
    {"fio's summary", for_fio, {"3;fio-"}},
    {"vegeta's report", for_vegeta, {"\"latencies\"", "\"99th\"", "\"bytes_in\""}},
    {"vegeta's report", for_vegeta, {"Requests ", "[total, rate", "Latencies "}},
    {"vegeta's binary encoding", for_vegeta, {"\006Result\001", "\007Latency\001", "\010BytesOut"}},
    {"JMH's summary", for_jmh, {"\"Benchmark\",\"Mode\",\"Threads\",\"Samples\",\"Score\""}},
    {"JMH's console output", for_jmh, {"# JMH version: "}},
    {"JMH's summary", for_jmh, {"Benchmark  ", " Mode  Cnt ", " Units"}},
    {"JMeter's XML", for_jmeter, {"<testResults version="}},
    {"JMeter's summary", for_jmeter, {"Label,# Samples,Average"}},
    {"JMeter's summary", for_jmeter, {"\"sampleCount\"", "\"meanResTime\""}},
    {"JMeter's summary", for_jmeter, {"summary = ", " Avg: ", " Err: "}},
    {"Locust's summary", for_locust, {"Request Count", "Failure Count", "Median Response Time"}},
    {"Locust's summary", for_locust, {"# reqs", "# fails", " req/s"}},
    {"wrk's summary", for_any_load, {"Thread Stats", "+/- Stdev", "Requests/sec:"}},
    {"ApacheBench's summary",
     "ab -g FILE, and read it with --value ttime --unit ms",
     {"Concurrency Level:", "Time per request:"}},
    {"a Prometheus histogram, which only counts the times below a few bounds",
     for_any_server,
     {"_bucket{", "le=\""}},
    {"Prometheus metrics, which are totals and statistics", for_any_server, {"# HELP ", "# TYPE "}},
    {"a V8 CPU profile",
     "node --perf-basic-prof under perf record -g, then perf script > FILE",
     {"\"nodes\"", "\"callFrame\""}},
    {"an LLM serving benchmark's result, whose duration is that of the whole run",
     for_any_server,
     {"\"num_prompts\"", "\"completed\"", "\"duration\""}},
    {"an LLM serving benchmark's summary",
     for_any_server,
     {"Successful requests:", "Benchmark duration (s):"}},
    {"Criterion's output, whose times are totals over batches of iterations",
     for_batches,
     {"sample_measured_value", "iteration_count"}},
    {"Criterion's output, whose times are totals over batches of iterations",
     for_batches,
     {"\"sampling_mode\"", "\"iters\""}},
    {"an HdrHistogram log, whose columns describe whole intervals",
     for_any_load,
     {"Interval_Compressed_Histogram"}},
    {"an HdrHistogram's table of percentiles", for_any_load, {" Percentile ", " TotalCount "}},
    {"JUnit XML, in which a suite's time sums up its tests'",
     for_junit,
     {"<testsuite", "<testcase "}},
    {"pprof's report",
     "runtime/pprof, and ingest the profile itself",
     {"Showing nodes accounting for", "flat%"}},
    {"perf's report", "perf record -g, then perf script > FILE", {"# Samples: ", "# Event count"}},
};

const ToolSummary* find_tool_summary(const Input& input) {
  // Further in, a summary more likely ends a log of the user's own records.
  constexpr std::size_t opening_bytes = std::size_t{16} << 10;
  const std::string_view opening = input.window().substr(0, opening_bytes);
  const auto is_there = [&](std::string_view mark) {
    return opening.find(mark) != std::string_view::npos;
  };
  for (const ToolSummary& summary : tool_summaries) {
    if (std::all_of(summary.marks.begin(), summary.marks.end(), is_there)) return &summary;
  }
  return nullptr;
}

void refuse_tool_summary(Reading& reading) {
  const ToolSummary& summary = *find_tool_summary(reading.input);
  // Only what a tool prints to a console may be mixed with other output.
  const std::string_view text = trim(reading.input.window());
  const bool is_whole_file =
      text.find_first_of("{<#") == 0 || text.starts_with("[{") ||
      text.substr(0, text.find('\n')).find(summary.marks.front()) != std::string_view::npos;
  throw Error("{}: no samples: this is {}. Record raw samples with: {}{}", reading.input.name(),
              summary.what, summary.advice,
              is_whole_file
                  ? ""
                  : "\nIf the file also has records of your own, name their format with --from");
}

}  // namespace

extern const Format tool_summary_format{
    "", [](const Input& input, const ReadOptions&) { return find_tool_summary(input) != nullptr; },
    refuse_tool_summary};

std::string_view why_tool_leaves_empty(std::string_view path) {
  if (path.find("_slat.") == std::string_view::npos) return {};
  return ", as fio's slat logs are with a synchronous I/O engine; ingest the _lat or _clat logs";
}

}  // namespace latdb

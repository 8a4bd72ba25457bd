// Benchmarks of language models.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct InferenceFiles : ToolFiles {
  // "n|p50|max" of the first series.
  std::string metric(const std::string& arguments) const {
    const TsvRow row = printed("report " + arguments).at(0);
    return row.at("n") + "|" + row.at("p50_us") + "|" + row.at("max_us");
  }
};

}  // namespace

TEST_CASE_FIXTURE(InferenceFiles,
                  "vLLM: failures have no time, and each gap between tokens counts") {
  ingest("$F/vllm-detailed.json");
  CHECK(samples("name, seq_len, wall_us, failed", "NOT failed") ==
        "demo/model|8|230000|0\ndemo/model|8|470000|0");
  CHECK(totals("count(*), count(wall_us), min(extra ->> 'error')", "failed") == "3|0|refused");
  for (const char* const step :
       {"true", "latdb pack vllm-detailed", "latdb unpack vllm-detailed"}) {
    ok(step);
    for (const std::string run : {"", "$F/vllm-detailed.json"}) {
      CHECK(metric(run + " --metric ttft") == "2|200000|400000");
      CHECK(metric(run + " --metric tpot") == "2|15000|35000");
      CHECK(metric(run + " --metric itl") == "4|20000|40000");
      CHECK(metric(run + " --metric itl --where 'ttft>300ms'") == "2|30000|40000");
    }
    ok("latdb check");
  }
  CHECK(metric("$F/vllm-detailed.json --value ttft") == "2|200000|400000");
}

TEST_CASE_FIXTURE(InferenceFiles, "vLLM: --value with one of its arrays keeps a plain series") {
  ingest("$F/vllm-detailed.json --value ttfts --unit s");
  CHECK(totals("DISTINCT name, seq_len, labels, count(wall_us), min(wall_us), sum(failed)") ==
        "latency||{}|2|200000|3");
}

TEST_CASE_FIXTURE(InferenceFiles, "vLLM: the examples' times are their requests', not the run's") {
  ingest("$ROOT/examples/vllm-base.json");
  CHECK(totals("count(*), sum(wall_us)") == "300|26837500");
  ingest("$ROOT/examples/vllm-head.json");
  CHECK(totals("count(*), sum(wall_us)") == "300|33054600");
}

TEST_CASE_FIXTURE(InferenceFiles, "SGLang: a line for each run, told apart by its load") {
  const std::string run =
      R"(,"backend":"sglang","duration":9,"completed":1,"total_output_tokens_retokenized":3,)"
      R"("input_lens":[5,5],"output_lens":[3,0],"ttfts":[0.1,0.0],"itls":[[0.1,0.1],[]],"errors":["",""]})"
      "\n";
  CHECK_CONTAINS(ingest_text("{\"request_rate\":Infinity" + run + "{\"request_rate\":4.0" + run),
                 "format sglang");
  CHECK(samples("name, labels, wall_us, failed") ==
        "sglang|{\"request_rate\":\"4\"}||1\nsglang|{\"request_rate\":\"4\"}|300000|0\nsglang|{}||"
        "1\nsglang|{}|300000|0");
}

TEST_CASE_FIXTURE(InferenceFiles, "a serving benchmark without its details is refused") {
  CHECK_CONTAINS(refusal_of_text(R"({"num_prompts":5,"duration":12.5,"completed":5})"),
                 "--save-detailed");
  CHECK_CONTAINS(
      refusal_of_text(R"({"sharegpt_output_len":null,"random_range_ratio":0,"duration":1.5})"),
      "--output-details");
  const std::string start = R"({"duration":1,"completed":2,"input_lens":[1,2],"itls":[[],[]],)";
  CHECK_CONTAINS(refusal_of_text(start + "\"ttfts\":[0.1]}\n"),
                 "input:1: input_lens has 2 elements, and ttfts has 1");
  CHECK_CONTAINS(refusal_of_text(start + "\"ttfts\":[0.1,-1]}\n"), "a time of request 2");
  ingest_text(R"({"avg_latency":1.5,"latencies":[1,2],"percentiles":{"50":1.5}})");
  CHECK(samples("wall_us") == "1000000\n2000000");
}

TEST_CASE_FIXTURE(InferenceFiles, "GenAI-Perf") {
  ingest("$F/genai-profile_export.json");
  CHECK(totals("count(*), min(wall_us), max(wall_us), min(ts), labels") ==
        R"(4|140000|140000|1790000000|{"concurrency":"10"})");
  CHECK(metric("--metric ttft") == "4|100000|100000");
  CHECK(metric("--metric tpot") == "4|20000|20000");
  CHECK(metric("--metric itl") == "8|20000|20000");
}

TEST_CASE_FIXTURE(InferenceFiles, "GenAI-Perf: only an event with output is a token") {
  ingest_text(R"({"experiments":[{"experiment":{"mode":"request_rate","value":2},"requests":[
    {"timestamp":0,"request_inputs":{"payload":"{\"model\":\"m\"}"},"response_timestamps":[1000,2000,3000,8000,9000,9500],"response_outputs":[
      {"response":"data: {\"choices\":[{\"delta\":{\"role\":\"assistant\"}}]}\n\n"},
      {"response":"data: {\"choices\":[{\"delta\":{\"con"}, {"response":"tent\":\"a\"}}]}\n\n"},
      {"response":"data: {\"choices\":[{\"delta\":{\"content\":\"b c\"}}]}\n\n"},
      {"response":"data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":3}}\n\n"},
      {"response":"data: [DONE]\n\n"}]},
    {"timestamp":0,"request_inputs":{"payload":"{\"model\":\"m\"}"},"response_timestamps":[5],"response_outputs":[{"response":"{\"error\":\"full\"}"}]}]}]})");
  CHECK(samples("name, seq_len, wall_us, failed, extra") ==
        R"(m|||1|{"error":"{\"error\":\"full\"}"})"
        "\n"
        R"(m|7|8|0|{"ttft_us":2,"tpot_us":3,"itl_us":[6],"output_tokens":3})");
}

TEST_CASE_FIXTURE(InferenceFiles, "llama-bench") {
  ingest("$F/llama-bench.json");
  CHECK(query("SELECT name, seq_len, labels, n, p50_us FROM latency_report ORDER BY 2") ==
        "demo 1B|0|{\"n_gen\":\"128\"}|3|2000000\ndemo 1B|512|{\"n_gen\":\"0\"}|3|110000");
  CHECK(least("tpot", "demo 1B") == 1'900'000.0 / 128);
  ingest("$R/llama-bench.jsonl");
  // The file's avg_ns.
  CHECK(query("SELECT CAST(mean_us * 1000 AS INTEGER) FROM latency_report WHERE seq_len IN (32, "
              "16) ORDER BY seq_len") == "3220028\n3942828");
  ingest_text(
      R"([{"model_type":"m","n_batch":8,"n_threads":1,"n_prompt":4,"n_gen":0,"samples_ns":[5]},
                  {"model_type":"m","n_batch":8,"n_threads":2,"n_prompt":4,"n_gen":0,"samples_ns":[3]}])");
  CHECK(samples("labels") ==
        "{\"n_gen\":\"0\",\"n_threads\":\"1\"}\n{\"n_gen\":\"0\",\"n_threads\":\"2\"}");
}

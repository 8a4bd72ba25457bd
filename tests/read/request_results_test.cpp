// The results of Gatling, ab, JMeter as XML, AIPerf and guidellm.

#include "tests/read/application_files.hpp"

using namespace latdb::testing;
using namespace std::string_literals;

TEST_CASE_FIXTURE(ApplicationFiles, "Gatling's text log, in each of its layouts") {
  const std::string run = "RUN\tShop\tshop\t1772359200000\t \t3.9.5\n";
  for (const char* const request :
       {"REQUEST\tcart\tpay\t1772359200000\t1772359200250\tOK\t \n",
        "REQUEST\t4\tcart\tpay\t1772359200000\t1772359200250\tOK\n",
        "REQUEST\tBuyers\t4\tcart\tpay\t1772359200000\t1772359200250\tOK\t \n",
        "Buyers\t1-4\tREQUEST\tcart\tpay\t1772359200000\t1772359200001\t1772359200200\t"
        "1772359200250\tOK\t \n"}) {
    ingest_text(run + request);
    CHECK(samples("name, labels, ts, wall_us, failed") ==
          R"(pay|{"group":"cart"}|1772359200|250000|0)");
  }
  check_appending(
      run +
      "USER\tBuyers\tSTART\t1772359200000\n"
      "REQUEST\t\ta\t1772359200000\t1772359200040\tKO\tstatus.find.is(200), found 500\n"
      "REQUEST\t\ta\t1772359200000\t1772359200001\tKO\tj.n.ConnectException: Connection refused\n"
      "REQUEST\t\ta\t1772359200000\t1772359260000\tKO\tRequest timeout after 60000 ms\n"
      "GROUP\tcart\t1772359200000\t1772359260000\t60041\tKO\n");
  CHECK(samples("wall_us, failed") == "|1\n40000|1\n60000000|1");
  CHECK_CONTAINS(refusal_of_text("\0\0\0\0\0063.13.5\0\0\0\0\4Shop\0\0\0\1\x9c\xa8\xd3\x9d\0"s),
                 "Gatling's binary simulation.log");
}

TEST_CASE_FIXTURE(ApplicationFiles, "the rows of ab -g, which it sorts by time, have no order") {
  for (const char* const options : {"", "--value ttime --unit ms"}) {
    CHECK_CONTAINS(ingest_file("ab.tsv", options), "which requests failed");
    CHECK(totals("count(*), min(ts), sum(wall_us), sum(extra ->> 'ctime_us')") ==
          "12|1798766287|15000|1000");
  }
  CHECK_CONTAINS(refusal("$DATA/applications/ab.tsv --warmup 2"), "would leave out the fastest");
}

TEST_CASE_FIXTURE(ApplicationFiles, "JMeter's XML gives the samples of its CSV") {
  ingest_file("jmeter-xml.jtl");
  CHECK(samples("name, ts, wall_us, extra ->> 'Latency_us'") ==
        "a|1780000000|5000|1000\na|1780000000|7000|1000");
  const std::string opening = "<testResults version=\"1.2\">\n";
  ingest_text(opening + R"(<sample t="30" s="true" lb="visit" rc="200">
  <httpSample t="10" s="true" lb="step" rc="302"/><httpSample t="20" s="true" lb="step" rc="200"/>
</sample>
<httpSample t="9" s="false" lb="a" rc="200">
  <assertionResult><failure>true</failure><failureMessage>no title</failureMessage></assertionResult>
</httpSample>
<httpSample t="1" s="false" lb="a" rc="Non HTTP response code: java.net.ConnectException"/>
</testResults>)");
  CHECK(samples("name, wall_us, failed, extra ->> 'failureMessage'") ==
        "a||1|\na|9000|1|no title\nvisit|30000|0|");
  CHECK_CONTAINS(refusal_of_text(opening + R"(<sample t="9" sc="3" lb="a"/></testResults>)"),
                 "input:2: the element sums several samples");
  CHECK_CONTAINS(refusal_of_text(opening + "<sample t=\"9\" lb=\"a\"/>\n"), "invalid XML");
}

TEST_CASE_FIXTURE(ApplicationFiles, "AIPerf") {
  ingest_file("aiperf.jsonl");
  CHECK(samples("seq_len, ts, wall_us, failed, extra ->> 'ttft_us', extra ->> 'itl_us'") ==
        "64|1790000002||1||\n64|1790000000|300500|0|40500|[5000,6000]\n"
        "64|1790000001|310500|0|40500|[5000,6000]\n64|1790000003|320500|0|40500|[5000,6000]");
  CHECK(least("tpot", "latency") == (300500 - 40500) / 2);
  check_appending(text_of("aiperf.jsonl"));

  const auto request = [](const std::string& phase, const std::string& latency) {
    return R"({"metadata":{"request_start_ns":1,"benchmark_phase":")" + phase +
           R"("},"metrics":{"request_latency":)" + latency + "}}\n";
  };
  ingest_text(request("warmup", R"({"value":9,"unit":"sec"})") +
              request("profiling", R"({"value":2,"unit":"sec"})"));
  CHECK(samples("wall_us") == "2000000");
  CHECK_CONTAINS(refusal_of_text(request("profiling", R"({"value":2})")), "input:1: a time is");
}

TEST_CASE_FIXTURE(ApplicationFiles, "guidellm") {
  const std::string receipt = ingest_text(R"({"metadata":{"version":1},"benchmarks":[
{"config":{"strategy":{"type_":"constant","rate":2.0,"max_concurrency":null},"backend":{"model":"m"}},
 "requests":{"successful":[
  {"request_start_time":1790000001,"request_end_time":1790000009,"request_latency":8,"prompt_tokens":256},
  {"request_start_time":1790000011,"request_end_time":1790000011.5,"request_latency":0.5,
   "prompt_tokens":256,"output_tokens":10,"time_to_first_token_ms":50,
   "time_per_output_token_ms":50.5,"inter_token_latency_ms":49.5}],
  "errored":[{"request_start_time":1790000012,"request_latency":0.001,"prompt_tokens":256,"info":{"error":"503"}}],
  "incomplete":[{"request_start_time":1790000019,"request_latency":1,"prompt_tokens":256}]},
 "start_time":1790000010,"end_time":1790000020},
{"args":{"strategy":{"type_":"concurrent","streams":4}},"worker":{"backend_model":"old"},
 "request_totals":{"successful":46},
 "requests":{"successful":[{"start_time":1790000030,"request_latency":0.25,"prompt_tokens":8}]}}]})");
  CHECK(
      samples(
          "name, seq_len, labels, ts, wall_us, failed, extra ->> 'ttft_us', extra ->> 'tpot_us'") ==
      R"(m|256|{"request_rate":"2"}|1790000012||1||
m|256|{"request_rate":"2"}|1790000011|500000|0|50000|49500
old|8|{"max_concurrency":"4"}|1790000030|250000|0||)");
  for (const char* const note : {"warm-up", "cut off", "only a sample"})
    CHECK_CONTAINS(receipt, note);
}

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

// A line in the combined format, and then `rest`.
std::string access(const std::string& rest, const std::string& request = "GET /a HTTP/1.1") {
  return "10.0.0.1 - - [01/Jan/2026:01:00:00 +0100] \"" + request +
         R"(" 200 13 "-" "curl/8.0 rt=9.000 1.000")" + rest + "\n";
}

}  // namespace

TEST_CASE_FIXTURE(ToolFiles, "k6: URLs become routes, and a broken connection has no time") {
  for (const std::string file : {"k6.json", "k6.csv"}) {
    CAPTURE(file);
    CHECK_CONTAINS(ingest("$T/" + file + " --name-field path"), "iteration_duration, queue_wait");
    CHECK(samples("name, labels, wall_us, failed, extra->>'build', CAST(ts AS INT)") ==
          R"(/fail|{"method":"GET"}|3248.22|1|7|1798204080
/items/:id|{"method":"GET"}|2846.568|0|7|1798204080
/items/:id|{"method":"GET"}|2897.353|0|7|1798204080
/items/:id|{"method":"POST"}|3124.248|0|7|1798204080
/reset|{"method":"GET"}||1|7|1798204080
/slow|{"method":"GET"}|100732.941|1|7|1798204080)");
    CHECK(least("http_req_waiting", "/fail") == 3179.221);
    ingest("$T/" + file + " --value http_req_waiting");
    CHECK(samples("wall_us", "name = 'http://127.0.0.1:18473/fail'") == "3179.221");
    CHECK_CONTAINS(refusal("$T/" + file + " --value data_sent --unit ms"), "is not a time");
    CHECK_CONTAINS(refusal("$T/" + file + " --value cart_size"), "has no unit");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "k6: only the JSON says that a custom trend is a time") {
  ingest("$T/k6.json --value queue_wait");
  CHECK(samples("name, wall_us") == "queue_wait|12500");
  CHECK_CONTAINS(refusal("$T/k6.csv --value queue_wait"), "pass --unit");
  ingest("$T/k6.csv --value queue_wait --unit ms");
  CHECK(samples("name, wall_us") == "queue_wait|12500");
}

TEST_CASE_FIXTURE(ToolFiles, "k6: in gRPC the status 0 is success") {
  const auto call = [](const std::string& status) {
    return R"({"type":"Point","metric":"grpc_req_duration","data":{"value":2,"tags":)"
           R"({"name":"/shop.Cart/Add","service":"shop.Cart","status":")" +
           status + "\"}}}\n";
  };
  ingest_text(call("0") + call("0") + call("14"));
  CHECK(query("SELECT name, n, n_failed FROM latency_report") == "/shop.Cart/Add|3|1");
}

TEST_CASE_FIXTURE(ToolFiles, "records that jq has rearranged give the same samples") {
  const std::string record = R"({
  "code": 200, "timestamp": "2026-01-01T00:00:00Z", "latency": 5000, "bytes_out": 0,
  "bytes_in": 0, "error": ""
})";
  for (const std::string& text : {record + "\n" + record, "[" + record + "," + record + "]"}) {
    CHECK_CONTAINS(ingest_text(text), "format vegeta");
    CHECK(samples("name, wall_us") == "latency|5\nlatency|5");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "hey: a table from a spreadsheet gives the same samples") {
  ingest_text(
      "Load test;;\n\nResponse Time;DNS+Dialup;DNS;Request Write;Response Delay;Response Read;"
      "Status Code;Offset\n0,0065;0,0007;0;0;0,0048;0;200;0,1\n;;;;;;;\n"
      "1,250;0,0002;0;0;1,2;0;503;0,2\n1,2565;;;;;;;0,3\n");
  CHECK(samples("wall_us, failed, extra->>'offset_s'") == "6500|0|0.1\n1250000|1|0.2");
  CHECK(least("Response-delay", "latency") == 4800);
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter: elapsed is the latency, and success marks failures") {
  ingest("$T/jmeter.jtl");
  CHECK(samples("name, wall_us, failed") == R"(GET /items/:id|40000|0
GET /items/:id|60000|1
Home|291000|0
Home|1197000|1
Pay||1
Pay|5003000|1)");
  CHECK(samples("ts", "wall_us = 291000") == "1767225600.123");
  CHECK(least("Latency", "Home") == 156000);
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter: a request that timed out has no time to its first byte") {
  ingest("$T/jmeter.jtl --value Latency --label success");
  CHECK(samples("name, labels ->> 'success', wall_us") == R"(GET /items/:id|false|59000
GET /items/:id|true|38000
Home|false|156000
Home|true|268000
Pay|false|
Pay|false|)");
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter: other save settings") {
  ingest_text("1767225600123,291,Home,200,OK,Users 1-1,text,true,2525,268\n");
  CHECK(samples("name, wall_us") == "Home|291000");
  ingest_text("timeStamp|elapsed|label|responseCode\n2026/01/01 00:00:01.500|7|Home|404\n");
  CHECK(samples("wall_us, failed, ts") == "7000|1|1767225601.5");
  CHECK_CONTAINS(refusal_of_text("elapsed,label,responseCode,SampleCount\n900,Home,200,100\n"),
                 "input:2: the row sums several samples");
}

TEST_CASE_FIXTURE(ToolFiles, "vegeta: the attack's name stays out of the series") {
  ingest("$T/vegeta.json");
  CHECK(samples("name, labels, wall_us, failed, ts, extra->>'attack'") ==
        R"(http://shop.test/items/:id|{"method":"GET"}|2150.321|0|1767225600.25|build-7
http://shop.test/items/:id|{"method":"GET"}|3000|1|1767225600.5|build-7
http://shop.test/slow|{"method":"GET"}|30000000|1|1767225601|build-7
http://shop.test/timeout|{"method":"POST"}||1|1767225600.75|build-7)");
  ingest_text("1767225600500000000,200,2150321,0,2,,b2s=,,0,GET,http://u:secret@shop.test/7,\n");
  CHECK(samples("name, wall_us, ts") == "http://shop.test/:id|2150.321|1767225600.5");
}

TEST_CASE_FIXTURE(ToolFiles, "fio: offsets, dates, window means and old units") {
  ingest("$T/off_lat.1.log");
  CHECK(samples("wall_us, ts, extra->>'offset'", "name = 'write'") ==
        "18.044|1798204076.784|491520");
  CHECK_CONTAINS(ingest("$T/avg_lat.1.log"), "each value is a mean over a log_avg_msec window");
  write("a_clat.3.log", "100, 2000, 9000, 2, 0, 0\n");
  ingest("a_clat.3.log --label prefix");
  CHECK(samples("name, labels, wall_us, extra->>'max_us'") ==
        R"(trim|{"job":"3","log":"clat","prefix":"a"}|2|9)");
  write("old_lat.log", "1, 250, 0, 4096\n");
  ingest("old_lat.log --unit us");
  CHECK(samples("labels, wall_us") == R"({"log":"lat"}|250)");
}

TEST_CASE_FIXTURE(ToolFiles, "fio: bandwidth and IOPS are never read as times") {
  CHECK_CONTAINS(refusal("$T/avg_bw.1.log"), "bandwidth log");
  CHECK_CONTAINS(refusal("$T/off_iops.1.log"), "IOPS log");
  CHECK_CONTAINS(refusal("- < $T/avg_bw.1.log"), "pass --from fio");
  CHECK_CONTAINS(refusal("- < $T/off_iops.1.log"), "pass --from fio");
  CHECK_CONTAINS(ingest("- < $T/off_lat.1.log"), "taken for total latency");
}

TEST_CASE_FIXTURE(ToolFiles, "a user's own table is not taken for fio's log") {
  write("api_lat.log", "id;wall_us;core;size\n0;120;1;4096\n");
  CHECK_CONTAINS(ingest("api_lat.log"), "format csv");
  CHECK_CONTAINS(ingest_text("id, wall_us, core, size\n0, 120, 1, 4096\n1, 1, 1, 512\n2, 1, 1, "
                             "512\n3, 1, 1, 512\n4, 1, 1, 512\n"),
                 "format csv");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: routes, methods and dates") {
  ingest_text(
      access(" 0.001", "GET /u/12/cart/3f2b8c1e-0a4d-4e6f-9b7a-1c2d3e4f5a6b?x=/1 HTTP/2.0") +
      access(" 0.002", "POST /v2/a1/ HTTP/1.1") + access(" 0.003", R"(\x16\x03\x01)") +
      access(" 0.004", "GET /v2/a1/ HTTP/1.1"));
  CHECK(samples("name, labels->>'method', wall_us, ts") == R"((bad request)||3000|1767225600
/u/:id/cart/:id|GET|1000|1767225600
/v2/a1/|GET|4000|1767225600
/v2/a1/|POST|2000|1767225600)");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: the request's time is found in the usual log formats") {
  for (const std::string rest :
       {" 0.250", R"( "0.250")", R"( "1.2.3.4, 5.6.7.8" 0.250)", " 0.250 0.240 .", " 0.240 0.250",
        " 0.100, 0.140 0.250", " 1767225600.123 0.250", " rt=0.25 urt=0.240",
        " request_time: 0.250", " 512 0.250 [shop-80] [] 10.0.0.2:80 13 0.240 200 7f3a",
        " 250.000 ms", " 250ms", " took=250ms", " duration_ms=250"}) {
    CAPTURE(rest);
    CHECK_CONTAINS(ingest_text(access(rest)), "format nginx");
    CHECK(samples("wall_us") == "250000");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: a time in an unknown unit is not guessed at") {
  CHECK_CONTAINS(refusal_of_text(access("")), "Add $request_time");
  for (const std::string rest : {" 250", " rt=250", " duration=250.000"}) {
    CAPTURE(rest);
    CHECK_CONTAINS(refusal_of_text(access(rest)), "pass --unit");
    ingest_text(access(rest), "--unit us");
    CHECK(samples("wall_us") == "250");
  }
  CHECK_CONTAINS(refusal_of_text(access(" db_ms=1 app_ms=2")), "Choose among app_ms, db_ms");
  CHECK_CONTAINS(refusal_of_text(access(" 0.250") + access(" 512 0.250")), "input:2: '512' stands");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: upstream times add up over attempts, and may be absent") {
  const std::string log =
      access(R"( rt=0.009 urt="0.002, 0.004 : 0.001")") + access(R"( rt=0.000 urt="-")");
  ingest_text(log);
  CHECK(least("urt", "/a") == 7000);
  ingest_text(log, "--value urt");
  CHECK(samples("wall_us, extra->>'rt_us'") == "|0\n7000|9000");
  ingest("$C/nginx/base.kv.log --value urt");
  CHECK(totals("count(*), count(wall_us), sum(wall_us)") == "500|400|2359000");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: --name-field url keeps the ids and queries") {
  ingest("$C/nginx/base.access.log --label status --name-field url");
  CHECK(totals("count(*), count(DISTINCT name), count(DISTINCT name || labels), sum(wall_us)") ==
        "500|104|105|2354000");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx: a last line that is cut short is no sample") {
  const std::string line = access(" 12.345");
  for (const std::size_t lost : {2U, 5U, 6U, 7U, 20U, 60U}) {
    CHECK_CONTAINS(ingest_text(line + line.substr(0, line.size() - lost)), "line 2 is cut short");
    CHECK(samples("wall_us") == "12345000");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter: a spreadsheet's totals and units are no requests") {
  ingest_text(
      "timeStamp,elapsed,label,responseCode,success\nms,ms,-,-,-\n1767225600123,7,Home,200,true\n"
      "Total,9356,,1600,\n");
  CHECK(samples("name, wall_us") == "Home|7000");
  ingest_text("label,elapsed,responseCode\n#1 Login,10,200\nTotal,5,200\n");
  CHECK(samples("name, wall_us") == "#1 Login|10000\nTotal|5000");
}

TEST_CASE_FIXTURE(ToolFiles, "hey: a spreadsheet's error is no comment") {
  CHECK_CONTAINS(refusal_of_text("response-time,DNS+dialup,Response-delay\n1,0,0\n#N/A,0,0\n"),
                 "input:3: ");
}

// The logs of web servers, frameworks and their databases.

#include "tests/read/application_files.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* iis_with_two_headers =
    R"(#Software: Microsoft Internet Information Services 10.0
#Version: 1.0
#Fields: date time cs-method cs-uri-stem cs-uri-query sc-status time-taken
2026-03-01 10:00:00 GET /a/7 key=k7Zq81xPw0 200 15
2026-03-01 10:00:01 GET /a/8 - 200 16
#Software: Microsoft Internet Information Services 10.0
#Date: 2026-03-01 11:00:00
#Fields: time-taken sc-status cs-uri-stem cs-method time date
250 503 /b POST 11:00:00 2026-03-01
260 200 /b POST 11:00:01 2026-03-01
)";

constexpr const char* ltsv_of_nginx =
    "time:[01/Mar/2026:19:00:00 +0900]\tmethod:GET\turi:/a/7?x=1\tstatus:200\treqtime:0.012\t"
    "apptime:0.004, 0.006\n"
    "time:[01/Mar/2026:19:00:01 +0900]\tmethod:GET\turi:/b\tstatus:502\treqtime:1.500\tapptime:-\n";

}  // namespace

TEST_CASE_FIXTURE(ApplicationFiles,
                  "each server's log of the same requests gives the same series") {
  for (const char* const file :
       {"traefik-common.log", "traefik-json.log", "gin.log", "uwsgi.log", "uwsgi-micros.log",
        "morgan-dev.log", "morgan-tiny.log", "morgan-short.log"}) {
    CAPTURE(file);
    ingest_file(file);
    CHECK(query("SELECT name, labels ->> 'method', count(*), max(extra ->> 'status') FROM samples "
                "WHERE name != '/slow' AND name != '/boom' GROUP BY 1, 2") ==
          "(not found)|GET|1|404\n/orders|POST|1|201\n/users/:id|GET|3|200");
    CHECK(samples("failed", "name = '/boom'") == "1");
    CHECK(totals("count(*), max(wall_us) BETWEEN 300000 AND 310000", "name = '/slow'") == "2|1");
    CHECK(totals("count(*)", "extra ->> 'url' = '/users/22?tab=a%20b'") == "1");
    check_appending(text_of(file), 3);
  }
}

TEST_CASE_FIXTURE(ApplicationFiles, "a W3C log is read by its #Fields, in its writer's unit") {
  ingest_file("query-as-latency.log");
  CHECK(samples("name, ts, wall_us") ==
        "/a|1772359200|15000\n/a|1772359202|17000\n/clip|1772359201|31000\n/clip|1772359203|46000");

  ingest_text(iis_with_two_headers);
  CHECK(samples("name, labels ->> 'method', ts, wall_us, failed, extra ->> 'url'") ==
        "/a/:id|GET|1772359200|15000|0|/a/7?key=***\n/a/:id|GET|1772359201|16000|0|/a/8\n"
        "/b|POST|1772362800|250000|1|/b\n/b|POST|1772362801|260000|0|/b");
  check_appending(iis_with_two_headers);

  const std::string cloudfront =
      "#Version: 1.0\n#Fields: date time x-edge-location cs-method cs-uri-stem sc-status "
      "time-taken time-to-first-byte\n2026-03-01\t10:00:00\tFRA1\tGET\t/a\t200\t0.120\t0.100\n"
      "2026-03-01\t10:00:00\tFRA1\tGET\t/a\t000\t30.001\t-\n";
  ingest_text(cloudfront);
  CHECK(samples("wall_us, failed, extra ->> 'time-to-first-byte_us'") ==
        "120000|0|100000\n30001000|1|");
  CHECK_CONTAINS(refusal_of_text(iis_with_two_headers + cloudfront),
                 "input:12: another program's log starts here");
  ingest_text(
      R"({"date":"2026-03-01","time":"10:00:00","x-edge-location":"FRA1","cs-uri-stem":"/a",)"
      R"("sc-status":"200","time-taken":"0.120"})"
      "\n");
  CHECK(samples("name, ts, wall_us") == "/a|1772359200|120000");

  const std::string unknown =
      "#Software: Proxy 2\n#Fields: cs(User-Agent) cs-uri time-taken\n\"a b\" http://h/a 12\n";
  CHECK_CONTAINS(refusal_of_text(unknown), "pass --unit");
  ingest_text(unknown, "--unit ms");
  CHECK(samples("name, wall_us, instr(extra, ':\"a b\"') > 0") == "/a|12000|1");
  CHECK_CONTAINS(refusal_of_text(unknown + "c /a 1 2\n", "--unit ms"),
                 "input:4: #Fields names 3 fields, and the line has 4");
}

TEST_CASE_FIXTURE(ApplicationFiles, "long W3C and LTSV logs keep each line under its own fields") {
  ok("(echo '#Software: Microsoft Internet Information Services 10.0';"
     " echo '#Fields: cs-uri-stem sc-bytes time-taken'; seq 30000 | sed 's,.*,/a & 1,';"
     " echo '#Fields: cs-uri-stem time-taken sc-bytes'; seq 30000 | sed 's,.*,/b 2 &,') > w3c.log");
  ingest("w3c.log");
  CHECK(query("SELECT name, count(*), sum(wall_us) FROM samples GROUP BY 1") ==
        "/a|30000|30000000\n/b|30000|60000000");
  ok(R"(seq 30000 | sed 's,.*,op:get\ttook_us:&,' > ltsv.log)");
  ingest("ltsv.log");
  CHECK(totals("count(*), sum(wall_us)") == "30000|450015000");
}

TEST_CASE_FIXTURE(ApplicationFiles, "LTSV, with any labels or with alp's") {
  CHECK_CONTAINS(ingest_text("op:get\tlatency_ms:1.5\tnote:a=b, c\nlatency_ms:2\top:put\n"),
                 "format ltsv,");
  CHECK(samples("name, wall_us, extra ->> 'note'") == "get|1500|a=b, c\nput|2000|");
  CHECK_CONTAINS(refusal_of_text("op:get\ttook_ms:1\nop:get\ttook_ms:1\t5\n"),
                 "input:2: the value after 'took_ms' has no label");

  ingest_text(ltsv_of_nginx);
  CHECK(samples("name, labels ->> 'method', ts, wall_us, failed, "
                "extra ->> 'upstream_response_time_us'") ==
        "/a/:id|GET|1772359200|12000|0|10000\n/b|GET|1772359201|1500000|1|");
  check_appending(ltsv_of_nginx);
  ingest_text("uri:/a\tapptime:0.057\nuri:/a\tapptime:-\treqtime:0.100\n");
  CHECK(samples("wall_us") == "57000\n100000");
  ingest_text("uri:/a\treqtime:0\treqtime_microsec:1500\tapptime:1500\n");
  CHECK(samples("wall_us") == "1500");
  CHECK_CONTAINS(refusal_of_text("uri:/a\tapptime:1500\n"), "pass --unit");
  CHECK_CONTAINS(refusal_of_text("uri:/a\treqtime:2\n"), "pass --unit");
}

TEST_CASE_FIXTURE(ApplicationFiles, "Traefik") {
  ingest_file("status-unseen.log");
  CHECK(samples("name, wall_us, failed") == "/a|900|1\n/a|1500|0");
  ingest_text(R"({"level":"error","error":"no route to host","message":"502"})"
              "\n" +
              text_of("traefik-json.log"));
  CHECK(totals("count(*), count(ts), sum(failed)") == "8|8|3");
  CHECK(samples("wall_us, extra ->> 'upstream', extra ->> 'router'", "name = '/boom'") ==
        "395.523|127.0.0.1:3999|down@file");
  ingest_file("traefik-common.log");
  CHECK(samples("ts, wall_us, failed, extra ->> 'upstream'", "name = '/slow'") ==
        "1798766280|100000|1|http://127.0.0.1:3000\n1798766280|305000|0|http://127.0.0.1:3000");
}

TEST_CASE_FIXTURE(ApplicationFiles, "Cloudflare's times never come from whole seconds") {
  const auto request = [](const std::string& start, const std::string& end,
                          const std::string& more = "") {
    return R"({"ClientRequestMethod":"GET","ClientRequestURI":"/a/7?x=1","EdgeResponseStatus":522,)"
           R"("OriginIP":"192.0.2.1","EdgeEndTimestamp":)" +
           end + R"(,"EdgeStartTimestamp":)" + start + more + "}\n";
  };
  const std::string first_byte = R"(,"EdgeTimeToFirstByteMs":20)";
  for (const std::string& line :
       {request("1772359200000000000", "1772359200028000000", first_byte),
        request(R"("2026-03-01T10:00:00Z")", R"("2026-03-01T10:00:00.028Z")")}) {
    ingest_text(line);
    CHECK(samples("name, ts, wall_us, failed, extra ->> 'upstream'") ==
          "/a/:id|1772359200|28000|1|192.0.2.1");
  }
  CHECK_CONTAINS(ingest_text(request("1772359200", "1772359201", first_byte)), "first byte");
  CHECK(samples("ts, wall_us") == "1772359200|20000");
  CHECK_CONTAINS(refusal_of_text(request(R"("2026-03-01T10:00:00Z")", R"("2026-03-01T10:00:01Z")")),
                 "timestamp_format unixnano");
}

TEST_CASE_FIXTURE(ApplicationFiles, "Gin, morgan and uWSGI") {
  ingest_file("gin.log");
  CHECK(samples("ts, wall_us", "extra ->> 'status' = 404") == "1798766612|0.712");
  ingest_text(
      "[GIN] 2026/03/01 - 10:00:00 | 200 |          1m2s |  ::1 | GET      \"/a b\"\n"
      "[GIN] 2026/03/01 - 10:00:00 | 200 |         1.5ms |  ::1 | GET      /old\n");
  CHECK(samples("name, wall_us") == "/a b|62000000\n/old|1500");

  ingest_file("morgan-short.log");
  CHECK(samples("wall_us, failed, extra ->> 'client'", "name = '/slow'") ==
        "|1|127.0.0.1\n304521|0|127.0.0.1");
  ingest_text("2026-03-01T10:00:00.500Z info: GET /a 304 2.500 ms - -\n");
  CHECK(samples("name, ts, wall_us, failed") == "/a|1772359200.5|2500|0");

  ingest_text(
      "[pid: 7|app: -1|req: -1/1] ::1 () {24 vars in 258 bytes} [Sun Mar  1 10:00:00 2026] "
      "GET /f => generated 9 bytes in 4 msecs via sendfile() (HTTP/1.1 200) 1 headers\n");
  CHECK(samples("name, ts, wall_us") == "/f|1772359200|4000");
}

TEST_CASE_FIXTURE(ApplicationFiles, "pino-http") {
  const auto line = [](const std::string& status, const std::string& end) {
    return R"({"level":30,"time":1772359200500,"req":{"method":"GET","url":"/a/1","headers":{"host":"h"}},)"
           R"("res":{"statusCode":)" +
           status + R"(},"responseTime":13,"msg":"request )" + end + "\"}\n";
  };
  ingest_text(line("200", "completed") + line("404", "completed") + line("null", "aborted") +
              line("200", "aborted"));
  CHECK(samples("name, labels ->> 'method', ts, wall_us, failed") ==
        "/a/:id|GET|1772359200.5|13000|0\n/a/:id|GET|1772359200.5|13000|1\n"
        "/a/:id|GET|1772359200.5|13000|1\n/a/:id|GET|1772359200.5|13000|1");
}

TEST_CASE_FIXTURE(ApplicationFiles, "a framework's log yields only to a latency on as many lines") {
  CHECK_CONTAINS(ingest_text("loaded elapsed=3s\n" + text_of("gin.log")), "format gin");
  CHECK_CONTAINS(ingest_text("loaded elapsed=3s\n" + text_of("rails-pids.log")), "format rails");
  for (const char* const request :
       {"GET /a 200 1.500 ms - 2\n", "Started GET \"/a\" for ::1 at 2026-03-01 10:00:00 +0000\n"}) {
    ingest_text(std::string(request) + "op=get latency_ms=7\n" + request + "op=get latency_ms=8\n");
    CHECK(samples("name, wall_us") == "get|7000\nget|8000");
  }
}

TEST_CASE_FIXTURE(ApplicationFiles,
                  "a format's lines inside another's text do not claim the file") {
  for (const char* const line :
       {"GET /a 200 1.500 ms - 2", "Completed 200 OK in 5ms (Views: 1.0ms | ActiveRecord: 1.0ms)",
        "64 bytes from ::1: icmp_seq=1 ttl=64 time=0.044 ms", "#Fields: date time-taken"}) {
    CAPTURE(line);
    CHECK_CONTAINS(ingest_text(R"({"op":"get","took_ms":3,"seen":")" + std::string(line) + "\"}\n"),
                   "format jsonl");
  }
  CHECK_CONTAINS(ingest_text(R"({"took_ms":3,"proxy":{"Duration":1,"DownstreamStatus":200}})"
                             "\n"),
                 "format jsonl");
}

TEST_CASE_FIXTURE(ApplicationFiles, "Lambda's reports") {
  const std::string text =
      "START RequestId: a Version: $LATEST\n"
      "INIT_REPORT Init Duration: 9000.00 ms\tPhase: init\tStatus: timeout\n"
      "2026-03-01T10:00:00.500Z REPORT RequestId: a\tDuration: 12.34 ms\tBilled Duration: 13 ms\t"
      "Memory Size: 128 MB\tMax Memory Used: 64 MB\tInit Duration: 240.10 ms\t\n"
      "REPORT RequestId: b\tDuration: 3000.00 ms\tBilled Duration: 3000 ms\tMemory Size: 128 MB\t"
      "Max Memory Used: 64 MB\tStatus: timeout\n";
  const std::string json =
      R"({"time":"2026-03-01T10:00:00Z","type":"platform.start","record":{"requestId":"a"}}
{"time":"2026-03-01T10:00:00.500Z","type":"platform.report","record":{"requestId":"a","status":"success","metrics":{"durationMs":12.34,"initDurationMs":240.1}}}
{"type":"platform.runtimeDone","record":{"requestId":"b","status":"timeout","metrics":{"durationMs":2999}}}
{"type":"platform.report","record":{"requestId":"b","status":"timeout","metrics":{"durationMs":3000}}}
)";
  for (const std::string& log : {text, json}) {
    ingest_text(log);
    CHECK(samples("name, ts, wall_us, failed, extra ->> 'init_ms', extra ->> 'request_id'") ==
          "invocation|1772359200.5|12340|0|240.1|a\ninvocation||3000000|1||b");
    check_appending(log);
  }
}

TEST_CASE_FIXTURE(ApplicationFiles, "MongoDB's slow queries, without their data") {
  ingest_file("mongod.log");
  CHECK(totals("count(*), count(ts), sum(wall_us), sum(extra LIKE '%SECRET%')") ==
        "12|12|114000|0");
  CHECK(samples("name, wall_us, failed, extra ->> 'plan'", "labels ->> 'operation' = 'find'") ==
        "shop.users|0|0|COLLSCAN\nshop.users|1000|0|COLLSCAN\nshop.users|52000|1|COLLSCAN");
  check_appending(text_of("mongod.log"), 2);
  CHECK_CONTAINS(refusal_of_text(split(text_of("mongod.log"), '\n').front() + "\n"), "slowms");

  ingest_text(
      "2026-03-01T11:00:00.000+0100 I  COMMAND  [conn5] command shop.users appName: \"sh\" "
      "command: find { find: \"users\" } planSummary: COLLSCAN protocol:op_msg 120ms\n");
  CHECK(samples("name, labels, ts, wall_us") ==
        R"(shop.users|{"command":"find"}|1772359200|120000)");
}

TEST_CASE_FIXTURE(ApplicationFiles, "a format of JSON does not depend on the order of keys") {
  CHECK_CONTAINS(ingest_file("caddy-key-order.jsonl"), "format caddy");
  CHECK(totals("name, count(*), CAST(min(wall_us) AS INT)") == "/a|3|25563");

  const std::pair<const char*, const char*> reordered[] = {
      {"har", R"({"_by":1,"log":{"entries":[{"time":5,"timings":{},"request":{"url":"/a"}}]}})"},
      {"vllm-latency", R"({"percentiles":{"50":0.005},"latencies":[0.005],"avg_latency":0.005})"},
      {"traefik", R"({"RequestPath":"/a","Duration":5000000,"DownstreamStatus":200})"},
      {"rails", R"({"duration":5,"action":"a","controller":"c","format":"html","path":"/a"})"},
      {"mongodb",
       R"({"attr":{"command":{"$db":"d","find":"c"},"durationMillis":5,"ns":"d.c","type":"command"},)"
       R"("c":"COMMAND","ctx":"conn1","msg":"Slow query","s":"I","t":{"$date":"2026-03-01T10:00:00Z"}})"}};
  for (const auto& [format, line] : reordered) {
    CHECK_CONTAINS(ingest_text(std::string(line) + "\n"), "format " + std::string(format));
    CHECK(samples("wall_us") == "5000");
  }
  CHECK(samples("labels") == R"({"operation":"find"})");
  CHECK_CONTAINS(
      refusal_of_text(
          R"({"median_abs_dev":{},"mean":{"point_estimate":1,"confidence_interval":{}}})"),
      "Criterion's summary");
}

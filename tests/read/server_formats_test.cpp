// Proxies, databases and runtimes. tests/data/recorded/README.md says where the figures are from.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(ToolFiles, "nginx as JSON or key=value") {
  ingest("$F/nginx-json.log");
  CHECK(samples("name, labels ->> 'method', ts, wall_us, extra ->> 'upstream_addr'") ==
        "/api/search|GET|1798228970|30000|127.0.0.1:18301\n/api/"
        "search|GET|1798228970|172000|127.0.0.1:18302\n"
        "/api/users/:id|GET|1798228970|149000|127.0.0.1:18302");
  // These hold the same requests.
  for (const char* const file : {"$R/nginx-json.log", "$R/nginx-kv.log", "$R/nginx-ingress.log"}) {
    CAPTURE(file);
    ingest(file);
    CHECK(totals("count(*), count(ts), sum(failed)") == "14|14|5");
    CHECK(samples("wall_us, extra ->> 'upstream_response_time_us', extra ->> 'upstream_addr'",
                  "name LIKE '%/retry'") == "22000|22000|127.0.0.1:18082, 127.0.0.1:18081");
  }
  // Another program's field of that name may be in any unit.
  CHECK_CONTAINS(refusal_of_text("{\"uri\":\"/a\",\"request_time\":12}\n"), "pass --unit");
}

TEST_CASE_FIXTURE(ToolFiles, "Caddy") {
  ingest("$R/caddy.log");
  // 404, 500, 502, and 0 for a request that the client gave up.
  CHECK(totals("count(*), sum(failed)") == "13|4");
  CHECK(samples("labels, ts, wall_us", "name = '/'") ==
        R"({"method":"GET"}|1798312740.427|7874.65)");
  const std::string request =
      R"("request":{"method":"GET","uri":"/a"},"duration":0.5,"status":502})"
      "\n";
  ingest_text(R"({"logger":"http.log.error",)" + request + R"({"logger":"http.log.access",)" +
              request + "2026/03/03 10:00:00.000\tERROR\thttp.log.access\thandled request\t{" +
              request);
  CHECK(samples("name, wall_us, failed") == "/a|500000|1\n/a|500000|1");
  CHECK_CONTAINS(
      refusal_of_text(R"({"logger":"http.log.access","request":{"uri":"/"},"duration":7874650})"
                      "\n"),
      "pass --unit");
}

TEST_CASE_FIXTURE(ToolFiles, "Envoy and Istio") {
  ingest("$F/envoy.log");
  CHECK(samples("name, ts, wall_us, extra ->> 'upstream'") ==
        "/a|1772532000.1|15000|192.0.2.5:80\n/a|1772532001.1|250000|192.0.2.5:80");
  ingest_text(
      R"([2026-03-03T10:00:00.100Z] "GET /r/7 HTTP/1.1" 200 DI via_upstream - "-" 0 442 12 11 "-" "p 1 2 3 4 " "id" "r:80" "10.0.0.5:80" outbound|80||r a b c - default
[2026-03-03T10:00:01.100Z] "GET /r/8 HTTP/2" 0 DC downstream_remote_disconnect - "-" 0 0 900 - "-" "p" "id" "r:80" "-" outbound|80||r a b c - default
)");
  CHECK(samples("name, wall_us, failed, extra ->> 'upstream_service_time_us'") ==
        "/r/:id|12000|0|11000\n/r/:id|900000|1|");
  ingest_text(
      R"({"start_time":"2026-03-03T10:00:00Z","method":"GET","path":"/a?b","response_code":503,"response_flags":"UF,URX","duration":7,"upstream_host":"h:1"})"
      "\n");
  CHECK(samples("name, ts, wall_us, failed, extra ->> 'upstream'") == "/a|1772532000|7000|1|h:1");
}

TEST_CASE_FIXTURE(ToolFiles, "HAProxy") {
  ingest("$R/haproxy-http.log");
  CHECK(totals("count(*), count(ts), sum(failed)") == "14|14|6");
  CHECK(samples("wall_us, extra ->> 'upstream', extra ->> 'connect_ms', extra ->> 'response_ms'",
                "name = '/retry'") == "34000|flaky/s2|18|");
  CHECK_CONTAINS(ingest("$R/haproxy-tcp.log"), "the life of a TCP connection");
  CHECK(totals("DISTINCT name, count(*), max(wall_us)") == "tcp-in|14|408000");
  CHECK_CONTAINS(ingest_text("1.2.3.4:5 [03/Mar/2026:10:00:00.100] f~ b/s 1/0/2/3/+9 200 +5 - - "
                             "---- 1/1/0/0/0 0/0 {a \"b\"} \"GET https://h/x HTTP/2.0\"\n"),
                 "logasap");
  CHECK(samples("name, wall_us") == "/x|9000");
}

TEST_CASE_FIXTURE(ToolFiles,
                  "a load balancer's three times add up, unless the target gave no answer") {
  ingest("$F/alb.log");
  CHECK(
      samples("name, ts, wall_us, extra ->> 'upstream', extra ->> 'request_processing_time_us'") ==
      "/a|1772532000.1|41000|192.0.2.5:80|1000");
  ingest_text(
      "2026-03-03T10:00:00.1Z lb 1.2.3.4:5 6.7.8.9:80 0.000041 -1 -1 504 0 0 0 \"GET http://h:80/b "
      "HTTP/1.1\" \"p\" - -\n");
  CHECK(samples("name, wall_us, failed") == "/b||1");
}

TEST_CASE_FIXTURE(ToolFiles, "PostgreSQL's three logs give the same samples") {
  CHECK_CONTAINS(ingest("$F/postgres-slow.log"), "holds only slow statements");
  CHECK(samples("name, ts, wall_us, extra ->> 'database'") ==
        "SELECT * FROM t WHERE id = ?|1772532000.1|12500|shop\nSELECT * FROM t WHERE "
        "id = ?|1772532001.1|830000|shop");
  ingest("$R/postgresql.log");
  CHECK(totals("count(wall_us), sum(failed), count(ts)") == "28|2|30");
  CHECK(samples("wall_us", "name = 'SELECT * FROM users WHERE id = ?'") == "56\n507");
  CHECK(totals("count(*), count(DISTINCT name)", "name LIKE '% IN %'") == "2|1");
  CHECK(samples("wall_us", "name LIKE 'SELECT name, score FROM users WHERE name = ?%'") == "361");
  CHECK(totals("count(*)", "name LIKE '%Brien%' OR name LIKE '%999%' OR name LIKE '%dollar%'") ==
        "0");
  CHECK(totals("group_concat(DISTINCT labels ->> 'phase')", "1") == "parse,bind,execute");
  const std::string from_text = samples("name, labels, ts, wall_us");
  for (const char* const file : {"$R/postgresql.csv", "$R/postgresql.json"}) {
    ingest(file);
    CHECK(samples("name, labels, ts, wall_us") == from_text);
  }
  // A spreadsheet keeps the quotes only around the messages that have a comma.
  ok(R"re(sed -E 's/,"(duration[^",]*)",/,\1,/' $DATA/recorded/postgresql.csv > saved.csv)re");
  CHECK_CONTAINS(refusal("saved.csv"), "saved again without the quotes");
}

TEST_CASE_FIXTURE(ToolFiles, "auto_explain's durations count only where there are no others") {
  const std::string explained =
      "2026-03-03 10:00:00 +01 [1] LOG:  duration: 5.0 ms  plan:\n\tQuery Text: SELECT a\n\tFROM "
      "t\n\tSeq Scan on t  (cost=0.00..1.00 rows=1)\n";
  ingest_text(explained);
  CHECK(samples("name, ts, wall_us") == "SELECT a FROM t|1772528400|5000");
  ingest_text(explained +
              "2026-03-03 10:00:00 +01 [1] LOG:  duration: 6.0 ms  statement: SELECT a FROM t\n");
  CHECK(samples("name, wall_us") == "SELECT a FROM t|6000");
}

TEST_CASE_FIXTURE(ToolFiles, "MySQL's and MariaDB's slow logs") {
  CHECK_CONTAINS(ingest("$F/mysql-slow.log"), "holds only slow statements");
  CHECK(samples("name, ts, wall_us, extra ->> 'rows_examined'") ==
        "SELECT count(*) FROM t|1772532000|1250000|5000");
  for (const auto& [file, counts] :
       {std::pair("$R/mysql.log", "25|25|1"), std::pair("$R/mariadb.log", "19|19|0")}) {
    ingest(file);
    CHECK(totals("count(*), count(ts), sum(failed)") == counts);
    CHECK(totals("count(*), count(DISTINCT name)", "name LIKE '% IN %'") == "2|1");
    CHECK(totals("count(*)",
                 "name LIKE '%Brien%' OR name LIKE '%Time:%' OR name LIKE '%comment%'") == "0");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "pgbench") {
  ingest("$F/pgbench_log.1");
  CHECK(samples("wall_us, printf('%.6f', ts)") ==
        "2241|1772532000.995598\n2465|1772532000.998079\n9513|1772532001.000608");
  ingest("$R/pgbench-rate.log");
  CHECK(totals("count(wall_us), sum(failed), round(avg(wall_us))") == "69|31|10417.0");
  CHECK(ingest("$R/pgbench-retries.log").find("stall") == std::string::npos);
  CHECK(totals("count(wall_us), sum(failed)") == "34|26");
  CHECK_CONTAINS(refusal("$R/pgbench-aggregate.log"), "without --aggregate-interval");
}

TEST_CASE_FIXTURE(ToolFiles, "YCSB") {
  ingest("$F/ycsb-raw.txt");
  CHECK(samples("name, wall_us") == "READ|410\nREAD|520\nUPDATE|900");
  ingest_text(
      "READ-FAILED latency raw data: op, timestamp(ms), latency(us)\nREAD-FAILED,1772532000000,7\n"
      "READ-NOT_FOUND,1772532000000,8\nREAD-MODIFY-WRITE,1772532000000,9\n[READ], p99, 5\n");
  CHECK(samples("name, ts, wall_us, failed") ==
        "READ|1772532000|7|1\nREAD|1772532000|8|1\nREAD-MODIFY-WRITE|1772532000|9|0");
}

TEST_CASE_FIXTURE(ToolFiles, "GC pauses are as many and as long as the JVM counts") {
  ingest("$F/g1.log");
  CHECK(samples("name, wall_us") == "Pause Young|3200\nPause Young|4100\nPause Young|7500");
  struct Collector {
    const char* file;
    const char* pauses;
    int count;
    double total_ms;  // The JVM cuts off the fraction, and times a little less than it logs.
  };
  for (const Collector& collector : {Collector{"gc-17-g1.log", "Pause Young", 83, 489},
                                     {"gc-17-parallel.log", "Pause Full", 3, 35},
                                     {"gc-17-shenandoah.log", "%", 25, 0},
                                     {"gc-25-zgc.log", "%", 26, 0},
                                     {"gc-8-cms.log", "GC", 8, 103},
                                     {"gc-8-g1.log", "GC pause", 11, 152},
                                     {"gc-8-parallel.log", "GC", 7, 79}}) {
    CAPTURE(collector.file);
    ingest(std::string("$R/") + collector.file);
    const std::string chosen = std::string("name LIKE '") + collector.pauses + "'";
    CHECK(std::stoi(totals("count(*)", chosen)) == collector.count);
    CHECK(std::abs(std::stod(totals("sum(wall_us) / 1e3", chosen)) - collector.total_ms) <
          2 + collector.total_ms / 20);
  }
  ingest_text("[1,5s][info][gc] GC(0) Pause Remark 2M->2M(4M) 7,965ms\n");
  CHECK(samples("wall_us") == "7965");
  ingest_text(
      "1.0: [GC pause (young)\nDesired survivor size 1 bytes\n, 0.0250 secs]\n1.1: [GC "
      "concurrent-mark-end, 0.9000 secs]\n");
  CHECK(samples("wall_us") == "25000");
  CHECK_CONTAINS(refusal_of_text("[0.1s][info][gc] Using The Z Garbage Collector\n[0.2s][info][gc] "
                                 "GC(0) Garbage Collection (Warmup) 9M(1%)->2M(1%)\n"),
                 "gc+phases");
}

TEST_CASE_FIXTURE(ToolFiles, "strace's calls are those of its own summary") {
  ingest("$F/strace-T.log");
  CHECK(samples("name, wall_us") ==
        "clock_nanosleep|1000100\nopenat|20\npoll|250000\npselect6|300");
  ingest("$R/strace-f-C.txt");
  CHECK(totals("count(*), sum(failed)") == "61|4");
  // Each line is cut to whole microseconds.
  CHECK(totals("count(*), sum(failed), abs(sum(wall_us) - 70001) < count(*)",
               "name = 'clock_nanosleep'") == "6|1|1");
  ingest("$R/strace-stderr.txt");
  CHECK(totals("count(*), count(ts), sum(name = 'clone')") == "61|61|2");
  CHECK_CONTAINS(refusal("$R/strace-without-times.txt"), "strace -T");
}

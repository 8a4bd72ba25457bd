#include <doctest/doctest.h>
#include <fmt/format.h>

#include <functional>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

std::string in_json_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    quoted += c >= 0 && c < ' '       ? fmt::format("\\u{:04x}", static_cast<int>(c))
              : c == '"' || c == '\\' ? std::string{'\\', c}
                                      : std::string{c};
  }
  return quoted + '"';
}

std::string with_each_replaced(std::string text, char old, std::string_view replacement) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
    text.replace(at, 1, replacement);
  return text;
}

struct TestWrapper {
  std::string name;
  std::function<std::string(const std::string&)> wrap;  // One line, to lines with their ends.
  std::string before{};
  std::string after{};
  bool can_grow = true;
};

const std::string wrapper_time = "2026-03-01T10:00:00.123456789Z";

std::string in_docker(const std::string& text) {
  return fmt::format(R"({{"log":{},"stream":"stdout","time":"{}"}})"
                     "\n",
                     in_json_quotes(text), wrapper_time);
}

// Where a runtime might cut a long line: not within a character.
std::size_t middle_of(const std::string& line) {
  std::size_t middle = line.size() / 2;
  while (middle > 0 && (line[middle] & 0xc0) == 0x80) --middle;
  return middle;
}

std::vector<TestWrapper> test_wrappers() {
  const auto after = [](const std::string& prefix) {
    return [prefix](const std::string& line) { return prefix + line + '\n'; };
  };
  const auto event = [](const std::string& line) {
    return fmt::format(
        R"({{"timestamp": 1772359200123, "message": {}, "ingestionTime": 1772359200999}})",
        in_json_quotes(line));
  };
  return {
      {"Docker", [](const std::string& line) { return in_docker(line + '\n'); }},
      {"Docker in parts",
       [](const std::string& line) {
         return in_docker(line.substr(0, middle_of(line))) +
                in_docker(line.substr(middle_of(line)) + '\n');
       }},
      {"CRI", after(wrapper_time + " stdout F ")},
      {"CRI in parts",
       [](const std::string& line) {
         return fmt::format("{0} stderr P {1}\n{0} stderr F {2}\n", wrapper_time,
                            line.substr(0, middle_of(line)), line.substr(middle_of(line)));
       }},
      {"kubectl", after("[pod/web-7d4b9/app] ")},
      {"kubectl with dates", after("[pod/web-7d4b9/app] " + wrapper_time + ' ')},
      {"dates", after(wrapper_time + ' ')},
      {"Compose", after("\x1b[36mweb-1  |\x1b[0m "), "Attaching to web-1\n"},
      {"journald",
       [](const std::string& line) {
         return fmt::format(
             R"({{"__REALTIME_TIMESTAMP":"1772359200123456","_PID":"7","_HOSTNAME":"h","MESSAGE":{}}})"
             "\n",
             in_json_quotes(line));
       }},
      {"syslog",
       [](const std::string& line) {
         return "Mar  1 10:00:00 web1 app[7]: " + with_each_replaced(line, '\t', "#011") + '\n';
       }},
      {"rsyslog", after("2026-03-01T11:00:00.123456+01:00 web1 app: ")},
      {"RFC 5424", after(R"(<134>1 2026-03-01T10:00:00.123Z web1 app 7 - [a@1 b="\]"] )")},
      {"CloudWatch in S3", after("2026-03-01T10:00:00.123Z ")},
      {"aws logs tail", after("2026-03-01T10:00:00.123000+00:00 ecs/web/1f ")},
      {"CloudWatch as lines", [=](const std::string& line) { return event(line) + '\n'; }},
      {"CloudWatch as JSON", [=](const std::string& line) { return "    " + event(line) + ",\n"; },
       "{\n  \"events\": [\n", "    " + event("") + "\n  ],\n  \"nextToken\": \"f/{1\"\n}\n",
       false},
      {"CloudWatch as CSV",
       [](const std::string& line) {
         return "1772359200123,\"" + with_each_replaced(line, '"', "\"\"") + "\n\"\n";
       },
       "timestamp,message\n", "", false}};
}

std::string wrapped_in(const TestWrapper& wrapper, const std::string& text) {
  std::vector<std::string> lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  std::string wrapped = wrapper.before;
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
    wrapped += wrapper.wrap(line);
  }
  return wrapped + wrapper.after;
}

struct Wrapped : ToolFiles {
  // Every file is a run of its own. This lists the runs whose samples are not those of `bare`, but
  // for the fields that wrappers add, and a date where it has none.
  std::string runs_unlike_bare() const {
    return query(R"(
      WITH own AS MATERIALIZED (
        SELECT run, name, seq_len, labels, wall_us, failed, ts,
          (SELECT group_concat(fullkey || atom) FROM json_tree(extra) WHERE key NOT GLOB 'wrapper_*'
           AND key NOT IN ('host', 'pod', 'container', 'app', 'stream', 'log_time')) AS fields,
          row_number() OVER (PARTITION BY run, name, seq_len, labels ORDER BY id) AS place FROM samples)
      SELECT name FROM runs WHERE samples <> (SELECT samples FROM runs WHERE name = 'bare')
        OR samples <> (SELECT count(*) FROM own JOIN own AS bare USING (name, labels, place)
          WHERE own.run = runs.name AND bare.run = 'bare' AND own.ts IS ifnull(bare.ts, own.ts)
            AND (own.seq_len, own.wall_us, own.failed, own.fields) IS (bare.seq_len, bare.wall_us, bare.failed, bare.fields)))");
  }

  void check_in_every_wrapper(const std::string& text, const std::string& options = "") const {
    write("bare", text);
    std::string files = "bare";
    for (const TestWrapper& wrapper : test_wrappers()) {
      write(wrapper.name, wrapped_in(wrapper, text));
      files += ' ' + shell_quote(wrapper.name);
    }
    ingest(files + ' ' + options);
    CHECK(query("SELECT count(*), count(DISTINCT format) FROM sources") ==
          fmt::format("{}|1", test_wrappers().size() + 1));
    CHECK(runs_unlike_bare() == "");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Wrapped, "the tools' logs give the same samples in every wrapper") {
  for (const std::string file : {"recorded/caddy.log",
                                 "recorded/gc-17-g1.log",
                                 "recorded/gc-8-parallel.log",
                                 "recorded/haproxy-http.log",
                                 "recorded/mariadb.log",
                                 "recorded/nginx-ingress.log",
                                 "recorded/nginx-json.log",
                                 "recorded/nginx-kv.log",
                                 "recorded/pgbench-rate.log",
                                 "recorded/postgresql.csv",
                                 "recorded/postgresql.json",
                                 "recorded/postgresql.log",
                                 "recorded/llama-bench.jsonl",
                                 "formats/alb.log",
                                 "formats/envoy.log",
                                 "formats/strace-T.log",
                                 "formats/ycsb-raw.txt",
                                 "logs/scanner.log",
                                 "tools/go.txt",
                                 "tools/jmeter.jtl",
                                 "tools/k6.json",
                                 "tools/vegeta.json"}) {
    CAPTURE(file);
    check_in_every_wrapper(read_file(data_path(file)));
  }
}

TEST_CASE_FIXTURE(Wrapped, "applications' logs give the same samples in every wrapper") {
  for (const std::string& file : split(
           "ab.tsv aiperf.jsonl gin.log mongod.log morgan-dev.log ping-D.log query-as-latency.log "
           "rails-lograge.log rails-tagged.log traefik-common.log traefik-json.log uwsgi.log",
           ' ')) {
    CAPTURE(file);
    check_in_every_wrapper(read_file(data_path("applications/" + file)));
  }
  for (
      const std::string text :
      {"time:2026-03-01T10:00:00Z\tmethod:GET\turi:/a/1\tstatus:200\treqtime:0.012\n",
       "REPORT RequestId: 3f2a9c1e-0000-4000-8000-000000000000\tDuration: 12.50 ms\tBilled "
       "Duration: 13 ms\tMemory Size: 128 MB\tMax Memory Used: 40 MB\t\n",
       "RUN\tShop\tshop\t1772359200000\t "
       "\t3.9.5\nREQUEST\t\thome\t1772359200100\t1772359200150\tOK\t \n",
       R"({"ClientRequestMethod":"GET","ClientRequestURI":"/a","EdgeResponseStatus":200,"EdgeStartTimestamp":1772359200000000000,"EdgeEndTimestamp":1772359200012000000})"
       "\n"}) {
    CAPTURE(text);
    check_in_every_wrapper(text);
  }
}

TEST_CASE_FIXTURE(Wrapped, "the generic formats give the same samples in every wrapper") {
  for (const std::string text :
       {"op,latency_ms,note\nget,1,\"a\nb\"\nput,2,é\n", "op\tlatency_ms\nget\t1\nput\t2\n",
        "op | latency_ms\nget | 1\nput | 2\n",
        ("{\"op\":\"get\",\"ms\":1,\"host\":\"own\"}\nstarting\n"
         "{\"op\":\"put\",\"ms\":2,\"time\":\"2026-01-01T00:00:00Z\"}\n"),
        "2026-01-01 09:00:00 INFO op=get took=1ms\nop=put took=2ms\n", "1ms\n2ms\n"}) {
    CAPTURE(text);
    check_in_every_wrapper(text);
  }
  check_in_every_wrapper("served /a in 3ms\nidle\nserved /b in 1.5s\n",
                         R"(--regex '^served (?P<name>\S+) in (?P<latency>\S+)$')");
  check_in_every_wrapper("get 1\nput 2\n", "--columns op,latency_ms");
}

TEST_CASE_FIXTURE(Wrapped, "a wrapped log that is appended in any pieces gives each line once") {
  const std::string log = read_file(data_path("logs/scanner.log")).substr(0, 4 * 83 + 3);
  for (const TestWrapper& wrapper : test_wrappers()) {
    CAPTURE(wrapper.name);
    write("whole", wrapped_in(wrapper, log));
    if (!wrapper.can_grow) {
      CHECK_CONTAINS(refusal("--append whole"), "is read whole");
      continue;
    }
    ok(R"(rm -f latency.db; for size in $(seq 170 75 $(wc -c <whole)) 9999; do head -c $size whole >log
          latdb ingest --append log || [ $size -lt 400 ]; done)");
    CHECK(totals("count(*), count(DISTINCT ts), sum(wall_us)") == "4|4|40000");
  }
}

TEST_CASE_FIXTURE(Wrapped,
                  "small logs of containers and of the journal are read as they were written") {
  CHECK_CONTAINS(ingest("$DATA/logs/cri-partial.log"), "format key-value inside CRI");
  CHECK(samples("wall_us, ts - 1772359200") == "5000|0\n6000|1\n7000|2\n9000000|4");
  ingest("$DATA/logs/cri-nginx.log");
  CHECK(samples("extra ->> 'client', extra ->> 'stream'") == "203.0.113.7|stdout");
  ingest("$DATA/logs/cri-postgres.log");
  CHECK(samples("name, wall_us") == "SELECT a FROM small|1500\nSELECT b FROM big|900500");
  ingest("$DATA/logs/docker-postgres.log");
  CHECK(samples("name, wall_us") ==
        "SELECT a FROM t WHERE id = ?|1500\nSELECT a FROM t WHERE id = ?|2500");
  for (const std::string file : {"docker-nginx.log", "journal-nginx.log"}) {
    ingest("$DATA/logs/" + file);
    CHECK(samples("name, wall_us") == "/a|10000\n/a|20000\n/a|900000");
  }
  ingest("$DATA/logs/wrapped-line.log");
  CHECK(samples("name, wall_us, ts") == "a|5000|1772359200\na|6000|1772359200\na|7000|1772359200");
}

TEST_CASE_FIXTURE(Wrapped, "each record has the fields of its own wrapper, in a large log too") {
  ok(R"(awk 'BEGIN { for (i = 0; i < 30000; i++) printf "[pod/p%d/app] 2026-03-01T10:00:%02d.000000000Z " \
        "{\"op\":\"a\",\"ms\":%d,\"container\":\"own\"}\n", i % 7, i % 60, i }' >log)");
  ingest("log --label pod");
  CHECK(totals("count(*), sum(labels ->> 'pod' = 'p' || (wall_us / 1000 % 7)), sum(ts - 1772359200 "
               "= wall_us / 1000 % 60)") == "30000|30000|30000");
  CHECK(totals("DISTINCT extra") == R"({"wrapper_container":"app","container":"own"})");
}

TEST_CASE_FIXTURE(Wrapped, "the parts of a line are joined within their stream") {
  const auto cri = [](const std::string& rest) { return wrapper_time + ' ' + rest + '\n'; };
  ingest_text(cri("stdout P op=a took_ms=1") + cri("stderr F op=b took_ms=7") + cri("stdout P 2") +
              cri("stdout F 3"));
  CHECK(samples("name, wall_us") == "a|123000\nb|7000");
  CHECK_CONTAINS(ingest_text(cri("stdout F op=a took_ms=1") + cri("stdout P op=a took_ms=2")),
                 "line 2 is cut short");
  CHECK(samples("wall_us") == "1000");
}

TEST_CASE_FIXTURE(Wrapped, "messages name the line of the wrapped file") {
  const std::string good = in_docker("op=a took_ms=1\nop=a took_ms=2\nop=a took_ms=3\n");
  CHECK_CONTAINS(refusal_of_text(good + in_docker("op=a took_ms=x\n")), "input:2: ");
  const std::string cut = R"({"log":"op=a took_ms=4)";
  CHECK_CONTAINS(refusal_of_text(good + cut + '\n' + good),
                 "input:2: the line is no whole record of Docker");
  CHECK_CONTAINS(ingest_text(good + cut), "line 2 is cut short");
  CHECK(totals("sum(wall_us)") == "6000");
}

TEST_CASE_FIXTURE(Wrapped, "what only resembles a wrapper is left alone") {
  ingest_text("host   | latency_ms\nweb-1  | 5\nweb-2  | 6\n");
  CHECK(samples("wall_us, extra") == "5000|{\"host\":\"web-1\"}\n6000|{\"host\":\"web-2\"}");
  ingest_text("2026-03-01T10:00:00+01:00 INFO request: op=a took=1ms\n");
  CHECK(samples("name, extra") == "a|");
  ingest_text(R"({"__REALTIME_TIMESTAMP":"1772359200123456","MESSAGE":"done","DURATION_MS":"7"})"
              "\n");
  CHECK(samples("wall_us") == "7000");
  ingest_text("Mar  1 10:00:00 web1 app[7]: took 3ms\n",
              R"(--regex '(?P<name>\w+) app\S+ took (?P<latency>\S+)')");
  CHECK(samples("name, wall_us") == "web1|3000");
}

TEST_CASE_FIXTURE(Wrapped, "what collectors do to a line is undone") {
  ingest_text(
      "Mar  1 10:00:00 db postgres[7]: [3-1] LOG:  duration: 1.5 ms  statement: SELECT a\n"
      "Mar  1 10:00:00 db postgres[7]: [3-2] #011FROM t\n"
      "Mar  1 10:00:00 db postgres[7]: [4-1] LOG:  duration: 2 ms  statement: SELECT b#012#011FROM "
      "u\n");
  CHECK(samples("name, extra ->> 'host'") == "SELECT a FROM t|db\nSELECT b FROM u|db");
  // journald's bytes of "\e[1mms=5".
  ingest_text(
      R"({"__REALTIME_TIMESTAMP":"1772359200000000","MESSAGE":[27,91,49,109,109,115,61,53]})"
      "\n");
  CHECK(samples("wall_us, ts") == "5000|1772359200");
  ingest_text(R"({"log":"op=a ms=1","stream":"stdout","kubernetes":{"pod_name":"p"}})"
              "\n"
              R"({"log":"op=a ms=2","stream":"stdout","kubernetes":{"pod_name":"q"}})"
              "\n");
  CHECK(samples("wall_us, extra ->> 'pod'") == "1000|p\n2000|q");
}

TEST_CASE_FIXTURE(Wrapped, "among several programs, the one that logs times decides the format") {
  std::string log =
      "db-1   | 2026-03-01 10:00:00.000 UTC [1] LOG:  duration: 900.0 ms  statement: VACUUM\n"
      "cron-1 | starting\n";
  for (int i = 0; i < 30; ++i) {
    log += fmt::format(
        "web-{}  | 192.0.2.1 - - [01/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 9 \"-\" "
        "\"c\" "
        "rt=0.010\n",
        1 + i % 2);
  }
  CHECK_CONTAINS(ingest_text(log), "format nginx inside Compose");
  CHECK(totals("count(*), sum(wall_us)") == "30|300000");

  for (int i = 0; i < 5; ++i) log += "api-1  | {\"msg\":\"job\",\"duration_ms\":7}\n";
  const std::string refusal = refusal_of_text(log);
  CHECK_CONTAINS(refusal, "--from jsonl reads 'api-1'\n  --from nginx reads 'web-1' and 1 more");
  ingest_text(log, "--from jsonl");
  CHECK(totals("count(*), sum(wall_us)") == "5|35000");
}

TEST_CASE_FIXTURE(Wrapped, "a database's line does not take over an application's JSON") {
  const std::string statement =
      "2026-03-01 10:00:00.000 UTC [1] LOG:  duration: 900.0 ms  statement: VACUUM\n";
  std::string log = statement + "{ code: 'ECONNRESET', errno: -104 }\n";
  for (int i = 0; i < 50; ++i) log += "{\"path\":\"/a\",\"duration_ms\":2}\n";
  check_in_every_wrapper(log);
  CHECK(query("SELECT n, mean_us FROM latency_report WHERE run = 'bare'") == "50|2000.0");
  CHECK_CONTAINS(refusal_of_text(log + statement + statement),
                 "\n  --from jsonl\n  --from postgres");

  log = statement + statement;
  for (int i = 0; i < 50; ++i) log += "{\"path\":\"/a\",\"latency\":2}\n";
  CHECK_CONTAINS(refusal_of_text(log), "--unit");
}

TEST_CASE_FIXTURE(Wrapped, "syslog's colour codes go, and Lambda's first words are no host") {
  ingest_text(
      "Mar  1 10:00:00 web1 app[7]: #033[0mGET /a#033 #033[32m200#033[0m 2.500 ms - 12#033[0m\n");
  CHECK(samples("name, wall_us") == "/a|2500");
  ingest_text(
      "2026-03-01T10:00:00.123+01:00 REPORT RequestId: 8f\tDuration: 2.00 ms\tBilled Duration: 3 "
      "ms\t"
      "Memory Size: 128 MB\tMax Memory Used: 70 MB\t\n");
  CHECK(samples("wall_us") == "2000");
}

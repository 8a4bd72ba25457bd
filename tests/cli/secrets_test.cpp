// Every secret in these files starts with SECRET.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

void check_no_secret(const Sandbox& box, const std::string& command) {
  const Outcome outcome = box.run(command);
  CAPTURE(command);
  REQUIRE_MESSAGE(outcome.status < 2, outcome.err);
  const std::string text = outcome.out + outcome.err;
  const std::size_t at = std::min(text.find("SECRET"), text.size());
  CHECK_MESSAGE(at == text.size(), text.substr(at - std::min<std::size_t>(at, 100), 200));
}

void check_nothing_published(const Sandbox& box, const std::string& run) {
  check_no_secret(box, "latdb html -o - " + run);
  for (const char* const command : {"report", "hist", "explain"})
    check_no_secret(box, fmt::format("latdb {} {} --format markdown", command, run));
  for (const char* const options :
       {"", "--format json", "--format csv --show slowest", "--format tsv --show times"})
    check_no_secret(box, fmt::format("latdb explain {} {}", run, options));
}

// `line` with a latency in ms for {0}, often enough to be parsed in chunks.
std::string repeated_line(const std::string& line) {
  std::string text;
  for (int i = 1; i <= 1500; ++i) text += fmt::format(fmt::runtime(line + '\n'), i);
  return text;
}

}  // namespace

TEST_CASE("credentials reach the database only with --keep-secrets, from every syntax") {
  const std::pair<std::string, std::string> files[] = {
      {repeated_line(R"({{"latency_ms":{0},"h":{{"X-Api-Key":"SECRET{0}"}}}})"), ""},
      {repeated_line(R"({{"latency_ms":{0},"h":{{"Cookie":["SECRET"]}}}})"), ""},
      {repeated_line(R"({{"latency_ms":{0},"h":[{{"name":"Cookie","value":"SECRET"}}]}})"), ""},
      {repeated_line("took={0}ms op=get accessToken=SECRET{0}"), "--label accessToken"},
      {repeated_line("took={0}ms password=SECRET"), "--name-field password"},
      {"op,latency_ms\n" + repeated_line("get,{0}") + "/a?token=SECRET,1\n", ""},
      {"url,latency_ms\n" + repeated_line("/a,{0}") + "http://u:SECRET@h/,1\n", ""},
      {"status,latency_ms\nGET /a?token=SECRET: reset,1\n", ""},
      {"in 3ms by SECRET\n", R"(--regex 'in (?P<latency>\S+) by (?P<api_key>\S+)')"},
      {"<r><c ms='1' password='SECRET'/></r>", "--records c"},
      {"latency_ms\n1\n", "--set password=SECRET"},
      {R"({"api_key":"SECRET","runs":[{"ms":1}]})", "--records runs"},
      {R"({"results":[{"command":"curl -u a:SECRET x","times":[1]}]})", ""},
      {R"({"log":{"creator":{},"entries":[{"time":2,"request":{"url":"http://a/#token=SECRET"}}]}})",
       ""},
      {R"({"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"a","startTimeUnixNano":"1",)"
       R"("endTimeUnixNano":"9","attributes":[{"key":"http.request.header.authorization",)"
       R"("value":{"stringValue":"SECRET"}}]}]}]}]})",
       ""}};
  for (const auto& [content, options] : files) {
    const std::string opening = content.substr(0, 100);
    CAPTURE(opening);
    const Sandbox box;
    box.write("in", content);
    check_no_secret(box, "latdb ingest in --show-plan " + options);
    CHECK_CONTAINS(box.run("latdb ingest in " + options).err, "were masked in");
    check_no_secret(box, "sqlite3 latency.db .dump");
    CHECK_CONTAINS(box.ok("latdb ingest in --run kept --keep-secrets " + options +
                          "; sqlite3 latency.db .dump"),
                   "SECRET");
  }
}

TEST_CASE("logs with secrets give pages, Markdown and explanations without, however stored") {
  const Sandbox box;
  box.ok(R"(cp "$DATA"/records/secret* .)");
  check_no_secret(box,
                  "latdb diff secret-base.log.gz secret-head.log.gz --html r.html; cat r.html");
  for (const std::string name : {"secret.jsonl", "secret-pg.log", "secret-head.log"}) {
    check_nothing_published(box, name + ".gz");
    check_no_secret(box, fmt::format("latdb ingest {0}.gz --run {0}; latdb export {0}", name));
    box.ok(fmt::format("latdb ingest {0}.gz --run kept-{0} --keep-secrets", name));
    check_nothing_published(box, "kept-" + name);
  }
  check_nothing_published(box, "kept-secret.jsonl --by headers.authorization");
  check_nothing_published(box, "kept-secret-head.log --by url");
  check_nothing_published(box, "kept-secret-pg.log --by statement");
  check_nothing_published(box,
                          "kept-secret.jsonl --where 'headers.authorization=Bearer SECRETAUTH3'");
  check_no_secret(box, "latdb sql 'SELECT * FROM samples' --format markdown");
  check_no_secret(box, R"(latdb sql "SELECT extra ->> 'password' FROM samples" --format markdown)");
  check_no_secret(box, "echo \"SELECT * FROM findings('kept-secret.jsonl');\" | latdb sql -");
}

TEST_CASE("series that differ only in what is masked stay apart where they are published") {
  const Sandbox box;
  const std::string lines = repeated_line(
      "/s?q=SECRETA,x,{0}\n/s?q=SECRETB,x,1{0}\nSELECT a FROM t WHERE b = 'SECRET',SECRET c,{0}");
  box.write("base.csv", "op,password,latency_us\n" + lines);
  box.write("head.csv", "op,password,latency_ms\n" + lines);
  box.ok(
      "for run in base head; do latdb ingest $run.csv --label password --keep-secrets "
      "--tag api_key='a SECRET'; done");
  check_nothing_published(box, "head");
  check_no_secret(box, "latdb diff base head --format markdown --html r.html; cat r.html");
  check_no_secret(box, "latdb trend --format markdown; latdb runs --format markdown");
  CHECK_CONTAINS(box.read("r.html"), R"("/s?q=*** password=***")");
  CHECK_CONTAINS(box.read("r.html"), R"x("/s?q=*** password=*** (2)")x");
  CHECK_CONTAINS(box.ok("latdb report head --format markdown"), R"(/s?q=\*\*\* (2))");
  CHECK_CONTAINS(box.ok("latdb report head"), "/s?q=SECRETB");
}

TEST_CASE("benchmarks that differ only in a credential stay apart, and requests to a URL do not") {
  const Sandbox box;
  box.write("a.json", R"({"results":[{"command":"hash --password short","times":[1]},
                                     {"command":"hash --password very-long","times":[2]}]})");
  box.write("b.csv", "route,latency_s\n/a?token=x1,3\n/a?token=x2,4\n");
  CHECK_CONTAINS(box.run("latdb ingest a.json b.csv").err, "share a series");
  CHECK(box.query("SELECT name FROM samples ORDER BY wall_us") ==
        "hash --password ***\nhash --password *** (2)\n/a?token=***\n/a?token=***");
}

TEST_CASE("a language model's fields are stored and explained as they are") {
  const Sandbox box;
  const std::string extra =
      R"({"tokens":4096,"max_tokens":8192,"time_to_first_token":1250,"token":128000,)"
      R"("cache_key":"9f86d081884c7d659a2f","key_size":2048})";
  box.write("one.jsonl", R"({"latency_ms":1,)" + extra.substr(1) + '\n');
  box.ok("latdb ingest one.jsonl");
  CHECK(box.query("SELECT extra FROM samples") == extra);
  std::string text = "latency_ms,max_tokens\n";
  for (int i = 0; i < 5000; ++i) text += i % 200 == 0 ? "900,8192\n" : "5,1024\n";
  box.write("many.csv", text);
  CHECK_CONTAINS(box.ok("latdb explain many.csv"), "max_tokens=8192");
}

TEST_CASE("an export reads back with the secrets that it has") {
  const Sandbox box;
  box.write("in.csv", "latency_ms,password\n1,SECRET\n");
  box.ok(
      "latdb --db a.db ingest in.csv --keep-secrets; latdb --db a.db export in > out; "
      "latdb ingest out");
  CHECK(box.query("SELECT extra FROM samples") == R"({"password":"SECRET"})");
}

TEST_CASE("a credential is masked in a tag, and where an access log parts it from its scheme") {
  const Sandbox box;
  box.write("a.log",
            R"(10.0.0.1 - - [14/Mar/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl" )"
            "rt=0.1 authorization=Bearer SECRET1\n");
  box.ok(
      "latdb ingest a.log --tag dsn=postgres://app:SECRET2@db/shop; "
      "latdb race 'echo 1ms' 'echo 2ms' --rounds 2 --base-tag password=SECRET3");
  CHECK(box.run("grep SECRET latency.db").status == 1);
  CHECK(box.query("SELECT tags FROM runs WHERE name = 'a'") ==
        R"({"dsn":"postgres://app:***@db/shop"})");
}

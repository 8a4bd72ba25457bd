// --set.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

TEST_CASE("--set gives a field to every record, also past the opening and in chunks") {
  const std::pair<std::string, std::string> layouts[] = {
      {"op,latency_ms,n\n", "get,{0},{0}\n"},
      {"latency_ms\top\n", "{0}\tget\n"},
      {"", "{{\"op\":\"get\",\"latency_ms\":{0}}}\n"},
      {"", "op=get took={0}ms\n"},
      {"latency_ms\n", "{0}\n"}};
  for (const auto& [header, line] : layouts) {
    std::string text = header;
    for (int i = 1; i <= 3000; ++i) text += fmt::format(fmt::runtime(line), i);
    const Sandbox box;
    box.write("in", text);
    box.ok("latdb ingest in --set host=web1 --set zone=a,b --label zone");
    CHECK(box.query("SELECT count(*), sum(wall_us), extra ->> 'host', labels FROM samples "
                    "GROUP BY 3, 4") == R"(3000|4501500000|web1|{"zone":"a,b"})");
  }
}

TEST_CASE("--set reaches tools' readers and format files that keep only some fields") {
  const char* const files[] = {
      R"({"results":[{"command":"ls","times":[0.002],"exit_codes":[0]}]})",
      "1.2.3.4 - - [01/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 1 \"-\" \"c\" rt=0.002\n",
      R"({"log":{"creator":{},"entries":[{"time":2,"request":{"url":"http://a/"}}]}})",
      R"({"name":"decode","latency_ms":[2]})"};
  for (const char* const file : files)
    CHECK(IngestedFile(file, "--set host=web1").rows("wall_us, extra ->> 'host'") == "2000|web1");
}

TEST_CASE("a field of --set is used by its name, but never guessed to be the latency") {
  CHECK(IngestedFile("db_ms\n2\n", "--set op=get --set seq_len=128 --set duration=60s")
            .rows("name, seq_len, wall_us, extra") == R"(get|128|2000|{"duration":"60s"})");
}

TEST_CASE("a value of --set keeps its spelling in a file with decimal commas") {
  CHECK(IngestedFile("op;latency_ms\nget;1,5\n", "--set a=1.234 --set b=3.10 --set c=1,5")
            .rows("wall_us, extra") == R"(1500|{"a":1.234,"b":"3.10","c":"1,5"})");
}

TEST_CASE("--set refuses a field that a sample has, and not one that only chatter has") {
  CHECK_CONTAINS(IngestedFile("Host,latency_ms\na,1\n", "--set host=b").refusal(),
                 "in:2: the record has a field 'Host' of its own");
  CHECK_CONTAINS(
      IngestedFile(R"({"latency_ms":1,"host":{"ip":"x"}})", "--set host=b --skip-bad").refusal(),
      "'host.ip'");
  CHECK(IngestedFile("msg=connected host=db\nop=get took=1ms\nop=get took=2ms\n", "--set host=b")
            .rows("extra ->> 'host'") == "b b");
  for (const char* const wrong : {"--set host", "--set host=", "--set =a"})
    CHECK_CONTAINS(IngestedFile("latency_ms\n1\n", wrong).refusal(), "--set takes KEY=VALUE");
  CHECK_CONTAINS(IngestedFile("latency_ms\n1\n", "--set a=1 --set a=2").refusal(), "twice");
  CHECK_CONTAINS(IngestedFile("main;work 3\nmain;rest 1\n", "--set a=1").receipt(),
                 "--set has no effect");
}

TEST_CASE("appended lines get the field of --set, and slices find it") {
  const Sandbox box;
  box.ok(R"(printf 'op=get took=1ms\n' > a.log; printf 'op=get took=5ms\n' > b.log
    latdb ingest a.log --append --run fleet --set host=a
    latdb ingest b.log --append --run fleet --set host=b
    printf 'op=get took=2ms\n' >> a.log
    latdb ingest a.log --append --run fleet --set host=a)");
  std::string counts;
  for (const TsvRow& row : parse_tsv(box.ok("latdb report fleet --by host --format tsv")))
    counts += row.at("host") + row.at("n");
  CHECK(counts == "a2b1");
  CHECK(parse_tsv(box.ok("latdb report fleet --where host=b --format tsv")).at(0).at("max_us") ==
        "5000");
}

#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

TEST_CASE("each generic format is detected and gives the same samples") {
  const std::pair<const char*, const char*> files[] = {
      {"csv", "op,latency_ms\nget,1.5\nput,2\n"},
      {"tsv", "op\tlatency_ms\nget\t1.5\nput\t2\n"},
      {"table", "op   latency_ms\nget  1.5\nput  2\n"},
      {"table", "| op | latency (ms) |\n|---|--:|\n| get | 1.5 |\n| put | 2 |\n"},
      {"jsonl", R"({"op":"get","latency_ms":1.5})"
                "\n"
                R"({"latency_ms":"2","op":"put"})"},
      {"jsonl",
       "09:30:00,123 INFO "
       R"({"op":"get","took":"1.5ms"})"
       "\nbye\n"
       R"({"op":"put","took":"2ms"})"},
      {"json", R"([{"op":"get","latency_ms":1.5},{"op":"put","latency_ms":2}])"},
      {"json", R"({"duration_s":30,"data":{"all":[{"op":"get","ms":1.5},{"op":"put","ms":2}]}})"},
      {"json", "{\n\"op\":\"get\",\"ms\":1.5\n}\n{\n\"op\":\"put\",\"ms\":2\n}\n"},
      {"json", "starting\n[\n{\"op\":\"get\",\"ms\":1.5},\n{\"op\":\"put\",\"ms\":2}\n]\ndone\n"},
      {"key-value", "up, port=80\nINFO op=get took=1.5ms\nINFO (op=\"put\", took = 2 ms)\n"}};
  for (const auto& [format, content] : files) {
    const IngestedFile file(content);
    INFO(file.receipt());
    CHECK_CONTAINS(file.receipt(), std::string("format ") + format + ",");
    CHECK(file.rows() == "get|1500 put|2000");
  }
}

TEST_CASE("the standard columns need no options") {
  const IngestedFile file("sample_id, wall_time_us, kernel_time_us, seq_len\n7, 1204, 950, 128\n");
  CHECK(file.rows("name, sample_id, wall_us, kernel_us, seq_len, extra") ==
        "latency|7|1204|950|128|");
}

TEST_CASE("a field's name gives its unit however it is spelled") {
  const std::pair<std::string, const char*> names[] = {{"wall_us", "8.2"},
                                                       {"latency_ms", "8200"},
                                                       {"durationNs", "0.0082"},
                                                       {"elapsed (s)", "8200000"},
                                                       {"Wall Time [µs]", "8.2"},
                                                       {"LATENCYMS", "8200"},
                                                       {"time in seconds", "8200000"},
                                                       {"db.duration_millis", "8200"}};
  for (const auto& [name, microseconds] : names) {
    const std::string csv = "id," + name + "\n1,8.2\n";
    CHECK_MESSAGE(IngestedFile(csv).rows("wall_us") == microseconds, csv);
  }
}

TEST_CASE("a unit may be in the value, in a column, in a row or in --unit") {
  CHECK(IngestedFile("350ps\n3µs\n12.5 ms\n1m30.5s\n1:00:00\n").rows("wall_us") ==
        "0.00035 3 12500 90500000 3600000000");
  CHECK(IngestedFile("latency,unit\n2,ms\n3,s\n").rows("wall_us") == "2000 3000000");
  CHECK(IngestedFile("op,latency\n,ms\nget,2\n").rows() == "get|2000");
  CHECK(IngestedFile("8.2\n", "--unit s").rows("typeof(wall_us), wall_us") == "integer|8200000");
  const IngestedFile overridden("id,wall_us\n1,2\n", "--unit ms");
  CHECK(overridden.rows("wall_us") == "2000");
  CHECK_CONTAINS(overridden.receipt(), "--unit ms overrides");
}

TEST_CASE("neither the unit nor the latency field is guessed") {
  CHECK_CONTAINS(IngestedFile("op,latency\nget,1\n", "--skip-bad").refusal(),
                 "in:2: latency '1' has no unit; pass --unit");
  CHECK_CONTAINS(IngestedFile("queue_ms,db_ms\n1,2\n").refusal(),
                 "queue_ms, db_ms. Choose one with --value");
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n").refusal(), "The fields are a, b");
  CHECK_CONTAINS(IngestedFile("a,b\n1,2\n", "--value c").refusal(), "there is no field 'c'");
  CHECK(IngestedFile("queue_ms,db_ms\n1,2\n", "--value db_ms").rows("wall_us, extra") ==
        R"(2000|{"queue_ms":1})");
  CHECK(IngestedFile("timeout_ms,db_ms\n9,2\n").rows("wall_us") == "2000");
}

TEST_CASE("options choose the series, and other fields never make one") {
  const std::string log =
      "op=get host=a id=1 ms=1\nop=get host=b id=2 ms=2\nop=put host=b id=3 ms=3\n";
  CHECK(IngestedFile(log).rows("name, labels") == "get|{} get|{} put|{}");
  CHECK(IngestedFile(log, "--name all").rows("name") == "all all all");
  CHECK(IngestedFile(log, "--name-field host").rows("name") == "a b b");
  CHECK(IngestedFile(log, "--label host --warmup 0").rows("labels") ==
        R"({"host":"a"} {"host":"b"} {"host":"b"})");
  CHECK(IngestedFile(log, "--warmup 1").rows() == "get|2000");
  CHECK_CONTAINS(IngestedFile(log, "--warmup 2").refusal(), "--warmup left out all 3");
  CHECK_CONTAINS(IngestedFile(log, "--label hots").refusal(), "op, host, id, ms");
}

TEST_CASE("nested fields go by dotted path and stay nested in extra") {
  const IngestedFile file(R"({"req":{"ms":3,"path":"/a","tags":[1]},"db":{"ms":1,"x":NaN}})",
                          "--value req.ms --name-field req.path");
  CHECK(file.rows("name, wall_us, extra") ==
        R"(/a|3000|{"req":{"path":"/a","tags":[1]},"db":{"ms":1,"x":"NaN"}})");
}

TEST_CASE("failures are marked and keep their time") {
  const IngestedFile file(
      "ms=1 status=200\nms=2 status=503\nms=3 status=\"404 Not Found\"\nms=4 ok=FALSE\n"
      "ms=5 error=\"reset\"\nms=6 exit_code=1\nms=7 error=0.003\nms=8 result=512\nms=9 "
      "err=<nil>\n");
  CHECK(file.rows("failed") == "0 1 1 1 1 1 0 0 0");
}

TEST_CASE("--columns names the columns, with any delimiter and over any header") {
  for (const char* content : {"get 1.5\nput 2\n", "get,1.5\nput,2\n", "get;1,5\nput;2,0\n",
                              "a title\nwhat howlong\nget 1.5\nput 2\n"}) {
    CHECK(IngestedFile(content, "--columns op,latency_ms").rows() == "get|1500 put|2000");
  }
  CHECK(IngestedFile("x 5 y\n", "--columns _,wall_us").rows("wall_us, extra") ==
        R"(5|{"column1":"x","column3":"y"})");
}

TEST_CASE("--regex reads lines through its named groups") {
  const std::string log = "served /a in 3ms\nidle\nserved /b in 1.5s\n";
  const IngestedFile file(log, R"(--regex 'served (?<name>\S+) in (?P<latency>\S+)')");
  CHECK(file.rows() == "/a|3000 /b|1500000");
  CHECK_CONTAINS(file.receipt(), "1 line skipped (line 2)");
  CHECK_CONTAINS(IngestedFile(log, "--regex '(?P<ms>never)'").refusal(), "matches no line");
  CHECK_CONTAINS(IngestedFile(log, "--regex '('").refusal(), "--regex is not valid");
}

TEST_CASE("--from overrides detection") {
  CHECK(IngestedFile("a,wall_us\n1,2\nwall_us=5\n", "--from key-value").rows("wall_us") == "5");
  CHECK(IngestedFile("wall_us\n5\n", "--from csv").rows("wall_us") == "5");
  CHECK_CONTAINS(IngestedFile("1ms\n", "--from yaml").refusal(), "the formats are");
}

TEST_CASE("an unusable value stops the ingest at its line, unless --skip-bad") {
  for (const std::string value : {"abc", "-1", "NaN", "1e999"}) {
    for (const std::string& content :
         {"id,wall_us\n1,5\n2," + value + "\n3,6\n",
          "#\nwall_us=5\nwall_us=" + value + "\nwall_us=6\n", "wall_us\n5\n" + value + "\n6\n",
          "\n{\"wall_us\":5}\n{\"wall_us\":\"" + value + "\"}\n{\"wall_us\":6}\n"}) {
      CHECK_CONTAINS(IngestedFile(content).refusal(), "in:3: wall_us '" + value + "'");
      const IngestedFile skipping(content, "--skip-bad");
      CHECK(skipping.rows("wall_us") == "5 6");
      CHECK_CONTAINS(skipping.receipt(), "1 bad record skipped");
    }
  }
  CHECK_CONTAINS(IngestedFile("op,ms\nget,1\nget,1,5\n").refusal(),
                 "in:3: 3 fields where there should be 2");
  CHECK_CONTAINS(IngestedFile("op,ms\n\"get,1\nget,2\n\"put\",3\n").refusal(),
                 "in:2: a quote opens");
}

TEST_CASE("an empty cell or null is a sample without a time") {
  CHECK(IngestedFile("op,wall_us\na,\nb,5\n").rows() == "a| b|5");
  CHECK(IngestedFile(R"([{"op":"a","wall_us":null},{"op":"b","wall_us":5}])").rows() == "a| b|5");
}

TEST_CASE("a last line that is visibly cut short is skipped") {
  for (const char* content : {"wall_us,id\n5,1\n6", "{\"wall_us\":5}\n\n{\"wall_us\":6",
                              "took=5us\n\ntook=6m", "wall_us=5 op=a\n\nwall_us=6"}) {
    const IngestedFile file(content);
    CHECK(file.rows("wall_us") == "5");
    CHECK_CONTAINS(file.receipt(), "line 3 is cut short");
  }
  CHECK(IngestedFile("id,wall_us\n1,5\n2,6").rows("wall_us") == "5 6");
  CHECK_CONTAINS(IngestedFile("[{\"ms\":1},\n{\"ms\":").refusal(), "in:2: the JSON is cut short");
}

TEST_CASE("a file without samples says why") {
  CHECK_CONTAINS(IngestedFile(" \n").refusal(), "the file is empty");
  CHECK_CONTAINS(IngestedFile("op,wall_us\n").refusal(), "the file has no records");
  CHECK_CONTAINS(IngestedFile("Dear reader\n").refusal(), "the format is not recognised");
}

TEST_CASE("JSON Lines read the same whether or not a line is like the one before") {
  const IngestedFile file(R"({"op":"a","t":{"wall_us":1},"x":7})"
                          "\n"
                          R"({"op":"b","t":{"wall_us":2.5},"x":null})"
                          "\n"
                          R"({"op":"c\u0064","t":{"wall_us":3},"x":-2})"
                          "\n"
                          R"({"op":"e","t":{"wall_us":4e0},"x":2.0})"
                          "\n"
                          R"({"op":"f","t":{"wall_us":"5"},"x":[1]})"
                          "\n"
                          R"({"x":true,"op":"g","t":{"wall_us":6}})"
                          "\n"
                          R"({"op":"h","t":{"wall_us":9007199254740993},"x":2.0})"
                          "\n");
  CHECK(file.rows("name, wall_us, extra") ==
        R"(a|1|{"x":7} b|2.5|{"x":null} cd|3|{"x":-2} e|4|{"x":2.0} f|5|{"x":[1]} )"
        R"(g|6|{"x":true} h|9007199254740993|{"x":2.0})");
  for (const std::string broken : {R"({"wall_us":01})", R"({"wall_us":1.})", R"({"wall_us":1}})"}) {
    CHECK_CONTAINS(IngestedFile("{\"wall_us\":1}\n" + broken + "\n").refusal(),
                   "in:2: invalid JSON");
  }
}

TEST_CASE("an odd record among thousands of plain ones is read like any other") {
  std::string csv = "op,sample_id,wall_ns,kernel_ns,seq_len\n";
  for (int i = 0; i < 2000; ++i) csv += "get,7,1234,1000,8\n";
  const IngestedFile file(
      csv + ",x,2.5,,\nput,9,5000,1,16\nput,9,,,16\nget,7,1234,1000,8\nget,7,1234,1000,");
  CHECK(file.rows("DISTINCT name, sample_id, wall_us, kernel_us, seq_len") ==
        "put|9|||16 latency||0.0025|| get|7|1.234|1|8 put|9|5|0.001|16");
  CHECK_CONTAINS(file.receipt(), "line 2006 is cut short");
  CHECK_CONTAINS(IngestedFile(csv + "get,7,-1,1,8\n").refusal(),
                 "in:2002: wall_ns '-1' is negative");
}

TEST_CASE("one duration in a page of text is no sample") {
  CHECK_CONTAINS(IngestedFile("starting\nwarming up, grace=5s\ndone\n").refusal(),
                 "no field looks like a latency");
  CHECK(IngestedFile("starting\nttft=5s\nttft=6s\n").rows("wall_us") == "5000000 6000000");
}

TEST_CASE("a duration in a log may have several parts, or end a sentence") {
  CHECK(IngestedFile("took=1s 200ms op=a\ntook=1m 30s\ntook=2 min 1 s\ntook=3s 200 OK\n")
            .rows("wall_us") == "1200000 3000000 90000000 121000000");
  CHECK(IngestedFile("op=a. took=12ms.\nop=b (took=13 ms).\n").rows() == "a.|12000 b|13000");
}

TEST_CASE("--unit says so for every name that it overrides") {
  CHECK_CONTAINS(IngestedFile("latency_ms=1\nlatency_us=4000\n", "--unit ms").receipt(),
                 "--unit ms overrides the us in the name 'latency_us'");
}

TEST_CASE("words for no error and for failure are told apart") {
  for (const std::string pair : {"error=NaN", "error=<NA>", "error=\\N", "error=undefined",
                                 "error=success", "status=NOERROR", "result=not_found"}) {
    CHECK_MESSAGE(IngestedFile("ms=1 " + pair + "\n").rows("failed") == "0", pair);
  }
  for (const std::string pair :
       {"success=FAILED", "success=error", "ok=failed", "status=DEADLINE_EXCEEDED",
        "status=StatusCode.UNAVAILABLE", "status=timed_out", "status=NOT_FOUND",
        "http_status_code=500", "http_code=500"}) {
    CHECK_MESSAGE(IngestedFile("ms=1 " + pair + "\n").rows("failed") == "1", pair);
  }
}

TEST_CASE("a failure needs no name where the samples have none") {
  CHECK(
      IngestedFile("ms=1\nerror=timeout\nconfig=a.toml error=missing\n").rows("wall_us, failed") ==
      "|1 1000|0");
  const IngestedFile named("op=a ms=1\nerror=timeout\n");
  CHECK(named.rows() == "a|1000");
  CHECK_CONTAINS(named.receipt(), "lines with a failure but no ms and no name were skipped");
}

TEST_CASE("a last line without a line break is kept if its time and series are whole") {
  CHECK(IngestedFile("op,ms,error\na,1,boom\na,2,").rows() == "a|1000 a|2000");
  CHECK(IngestedFile("op=a took=1ms user=x\nop=a took=2ms").rows() == "a|1000 a|2000");
  for (const char* content : {"op=a ms=1 user=x\nop=a ms=2", "took=1ms op=a\ntook=2ms",
                              "ms=1 op=ab user=x\nms=2 op=a", "op,ms\na,1\na,", "ms,op\n1,a\n2,"}) {
    CHECK_MESSAGE(IngestedFile(content).rows("wall_us") == "1000", std::string(content));
  }
}

TEST_CASE("a code or a phrase for success is no failure") {
  CHECK(IngestedFile("ms,error_code\n1,200\n2,S_OK\n3,0x0\n4,500\n5,E_FAIL\n").rows("failed") ==
        "0 0 0 1 1");
  CHECK(IngestedFile("ms,status\n1,done without error\n2,server error\n").rows("failed") == "0 1");
}

TEST_CASE("a gRPC code other than 0 is a failure") {
  CHECK(IngestedFile("ms,grpc_code\n1,0\n2,14\n3,OK\n4,NotFound\n").rows("failed") == "0 1 0 1");
}

TEST_CASE("a list of values may repeat its title") {
  CHECK(IngestedFile("# read latency\n1ms\n2ms\n# read latency\n3ms\n").rows("wall_us") ==
        "1000 2000 3000");
  CHECK_CONTAINS(IngestedFile("# read latency\n1ms\n2ms\n# write latency\n3ms\n").refusal(),
                 "a list of something else");
}

TEST_CASE("a header that comes again late with another delimiter stops the ingest") {
  CHECK_CONTAINS(IngestedFile("op,ms\na,1\na,2\na,3\nop;ms\na;1,5\n").refusal(),
                 "another delimiter");
  std::string table = "op,ms\n";
  for (int i = 0; i < 1500; ++i) table += "a,1\n";
  CHECK_CONTAINS(IngestedFile(table + "op;ms\na;1,5\n").refusal(), "another delimiter");
}

TEST_CASE("an access log's time is not taken from the wrong place when its format changes") {
  const std::string request =
      R"(::1 - - [25/Dec/2026:11:35:40 +0000] "GET /a HTTP/1.1" 200 5 "-" "c" )";
  const std::string opening = request + "0.009\n";
  CHECK(IngestedFile(opening + request + "0.004 0.001\n").rows("wall_us") == "4000 9000");
  CHECK_CONTAINS(IngestedFile(opening + request + "0.001 0.004\n").refusal(), "another log_format");
}

TEST_CASE("a column that only rises is not preferred to another candidate") {
  CHECK_CONTAINS(IngestedFile("elapsed_s,request_ms\n0,5\n1,7\n2,6\n").refusal(),
                 "elapsed_s only rises, as a clock does, so request_ms could be the latency");
  CHECK_CONTAINS(IngestedFile("time_ms,value\n0,5\n1,7\n2,6\n").refusal(), "so value could be");
  CHECK(IngestedFile("elapsed_us,cpu_us\n1,1\n2,2\n4,3\n").rows("wall_us") == "1 2 4");
}

TEST_CASE("the receipt names a field that would part the series more finely") {
  const std::string log = "name=app route=/a ms=1\nname=app route=/b ms=2\n";
  CHECK_CONTAINS(IngestedFile(log).receipt(), "--name-field route");
  CHECK(IngestedFile("name=a route=/a ms=1\nname=b route=/b ms=2\n").receipt().find("note") ==
        std::string::npos);
}

TEST_CASE("the receipt names an option that has no effect") {
  CHECK_CONTAINS(IngestedFile("op,ms\na,1\n", "--event x").receipt(), "--event has no effect");
  const IngestedFile profile("main;a 3\n", "--warmup 1 --unit ms");
  CHECK_CONTAINS(profile.receipt(), "--warmup has no effect on the collapsed format");
  CHECK(profile.receipt().find("--unit has") == std::string::npos);
}

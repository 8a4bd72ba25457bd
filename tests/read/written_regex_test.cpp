// For a log that it does not know, latdb writes the --regex. These tests paste it into a shell.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct UnknownLog : ToolFiles {
  // The options that the refusal of `log` offers, as a user would copy them.
  std::vector<std::string> offers(const std::string& log) {
    message = refusal_of_text(log);
    std::vector<std::string> found;
    for (const std::string& line : split(message, '\n')) {
      if (line.starts_with("  --regex ")) found.push_back(line);
    }
    return found;
  }
  // Ingests `log` with its only offer, and gives `columns` in the order of the times.
  std::string pasted(const std::string& log, const std::string& columns = "wall_us",
                     const std::string& more = "") {
    const std::vector<std::string> found = offers(log);
    REQUIRE_MESSAGE(found.size() == 1, message);
    return read_with(found.front() + ' ' + more, columns);
  }
  std::string read_with(const std::string& option, const std::string& columns = "wall_us") const {
    ingest("input " + option);
    std::string rows = query("SELECT " + columns + " FROM samples ORDER BY wall_us");
    for (char& c : rows) c = c == '\n' ? ' ' : c;
    return rows;
  }
  static std::string recorded(const std::string& name) {
    return read_file(data_path("recorded/" + name));
  }

  std::string message;
};

TEST_CASE_FIXTURE(UnknownLog, "the option reads a request's date, method, path, status and time") {
  const std::string log =
      "2026-03-01 09:30:00.500 +02:00 [INF] HTTP GET /items responded 200 in 45.25 ms\n"
      "2026-03-01 09:30:01.000 +02:00 [INF] cache warmed\n"
      "2026-03-01 09:30:02.000 +02:00 [ERR] HTTP POST /cart responded 503 in 1.5 s\n";
  CHECK(pasted(log, "wall_us, failed, strftime('%H:%M:%f', ts, 'unixepoch'), extra ->> 'status'") ==
        "45250|0|07:30:00.500|200 1500000|1|07:30:02.000|503");
  CHECK_CONTAINS(message, "matches 2 of 3 lines, the first with '45.25 ms'");
  CHECK_CONTAINS(message, "(?P<method>");
  CHECK_CONTAINS(message, "(?P<path>");
}

TEST_CASE_FIXTURE(UnknownLog, "the option reads what real programs wrote") {
  const std::string sums = "count(*), sum(failed), sum(wall_us)";
  CHECK(pasted(recorded("gunicorn-custom.log"), sums + ", count(ts)") == "12|2|314000|12");
  // One of its times is written 1,203ms.
  CHECK(pasted(recorded("koa.log"), sums) == "12|2|1488000");
  CHECK(pasted(recorded("webpack.log")) == "92000 121000 123000");
}

TEST_CASE_FIXTURE(UnknownLog, "the option keeps failures that are worded otherwise") {
  CHECK(pasted("GET /a 200 completed in 3ms\nGET /a 200 completed in 4ms\n"
               "GET /a 500 failed after 30s\n",
               "wall_us, failed") == "3000|0 4000|0 30000000|1");
  CHECK(pasted("[info] Sent 200 OK in 617µs\n[info] Sent 500 Internal Server Error in 5ms\n",
               "wall_us, failed") == "617|0 5000|1");
}

TEST_CASE_FIXTURE(UnknownLog, "the option takes units that the opening lacks") {
  const std::string log = "job took 12ms\njob took 7ms\n";
  const std::string option = offers(log).at(0);
  write("input", log + "job took 1m2.5s\njob took 2m\njob took 1m 30s\njob took 800µs\n");
  CHECK(read_with(option) == "800 7000 12000 62500000 90000000 120000000");
  CHECK(pasted("backup done in 12 s\nbackup done in 9 s\nbackup done in 1 min 30 s\n") ==
        "9000000 12000000 90000000");
}

TEST_CASE_FIXTURE(UnknownLog, "the option reads other spellings of a duration") {
  CHECK(pasted("Anfrage dauerte 19,9 ms\nAnfrage dauerte 7,25 ms\n") == "7250 19900");
  CHECK(pasted("import took 0:01:30.5\nimport took 0:00:02\n") == "2000000 90500000");
  CHECK(pasted("step took 1.25e+02 s\nstep took 2.5e-03 s\nstep took 0.5 s\n") ==
        "2500 500000 125000000");
  CHECK(pasted("step 1 elapsed 0.5\nstep 2 elapsed 5e-05\nstep 3 elapsed 0.25\n", "wall_us",
               "--unit s") == "50 250000 500000");
}

TEST_CASE_FIXTURE(UnknownLog, "a count is not taken for a status") {
  CHECK(pasted(
            "sent 500 in 4ms\nsent 404 in 3ms\nsent 200 in 5ms\nsent 120 in 2ms\nsent 777 in 1ms\n",
            "count(*), sum(failed)") == "5|0");
}

TEST_CASE_FIXTURE(UnknownLog, "lines with a duration that the option leaves out are told of") {
  offers("GET /a 200 3ms\nGET /a 200 5ms\nGET /a - 30s\n");
  CHECK_CONTAINS(message, "leaves out 1 other line with a duration, such as 'GET /a - 30s'");
}

TEST_CASE_FIXTURE(UnknownLog, "the option makes a series of each operation") {
  for (const char* const log :
       {"job a finished in 2ms\njob b finished in 1ms\njob a finished in 4ms\njob b finished in "
        "3ms\n",
        "a: 2ms\nb: 1ms\na: 4ms\nb: 3ms\n",
        "[   2ms] a done\n[   1ms] b done\n[   4ms] a done\n[   3ms] b done\n",
        "INFO x : a(..) ran in 2ms\nINFO x : b(..) ran in 1ms\nINFO x : a(..) ran in 4ms\n"
        "INFO x : b(..) ran in 3ms\n"}) {
    CHECK(pasted(log, "name, wall_us") == "b|1000 a|2000 b|3000 a|4000");
  }
  CHECK(pasted("app - INFO - load user took 2 ms\napp - WARN - save the order took 3 ms\n"
               "app - WARN - load user took 9 ms\napp - INFO - send all mail took 1 ms\n",
               "name") == "send all mail load user save the order load user");
}

TEST_CASE_FIXTURE(UnknownLog, "a log that resembles another syntax gets the option too") {
  // The comma of the date parts no columns.
  CHECK(pasted("2026-03-01 09:30:00,250 INFO request time 12 ms\n"
               "2026-03-01 09:30:01,500 INFO request time 5 ms\n",
               "wall_us, ts") == "5000|1772357401.5 12000|1772357400.25");
  CHECK(pasted(R"({"level":"info","msg":"query took 3ms"})"
               "\n"
               R"({"level":"info","msg":"query took 1ms"})"
               "\n") == "1000 3000");
  CHECK(pasted("[debug] QUERY OK db=1.5ms queue=0.1ms\n[info] Sent 200 in 9ms\n"
               "[debug] QUERY OK db=2.5ms queue=0.2ms\n[info] Sent 200 in 4ms\n") == "4000 9000");
  const auto slow_search = [](const std::string& took) {
    return "[2026-03-01T09:30:00,933][WARN ][index.search.slowlog.query] [n1] [shop][0] took[" +
           took + R"(], took_millis[4], source[{"timeout":"30s","size":5}],)" + "\n";
  };
  CHECK(pasted(slow_search("4.5ms") + slow_search("1.2m") + slow_search("198micros")) ==
        "198 4500 72000000");
}

TEST_CASE_FIXTURE(UnknownLog, "of several durations in a line, none is chosen") {
  const std::vector<std::string> found =
      offers("page done in 63ms (render: 34ms)\npage done in 20ms (render: 11ms)\n");
  CHECK_CONTAINS(message, "several durations");
  REQUIRE(found.size() == 2);
  CHECK(read_with(found[0]) == "20000 63000");
  CHECK(read_with(found[1]) == "11000 34000");
}

TEST_CASE_FIXTURE(UnknownLog, "the unit of a bare number is asked for") {
  CHECK(pasted(recorded("daphne.log"), "count(*), sum(failed), sum(wall_us)", "--unit s") ==
        "12|2|360000");
  CHECK_CONTAINS(message, "has no unit: add --unit");
  CHECK_CONTAINS(refusal("input " + offers(recorded("daphne.log")).at(0)), "has no unit");
  CHECK(pasted("batch 1 elapsed_ms: 7\nbatch 2 elapsed_ms: 5\n") == "5000 7000");

  const std::vector<std::string> proxy = offers(
      "1772357400.375    204 10.0.0.1 TCP_MISS/200 14721 GET http://a.example/ - DIRECT/10.0.0.2\n"
      "1772357401.000   1390 10.0.0.1 TCP_MISS/503 4157 CONNECT b.example:443 - NONE/-\n");
  CHECK_CONTAINS(message, "cannot tell whether one is a time");
  CHECK(read_with(proxy.at(0) + " --unit ms", "wall_us, failed, ts") ==
        "204000|0|1772357400.375 1390000|1|1772357401");
}

TEST_CASE_FIXTURE(UnknownLog, "totals, statistics, settings and clocks get no option") {
  for (const char* const log :
       {"asset main.js\nwebpack 5.1 compiled successfully in 93 ms\n",
        ".....\n5 passed in 0.16s\n.....\n5 passed in 0.19s\n",
        ("Tests run: 6, Failures: 0, Time elapsed: 5.97 s\n"
         "Tests run: 2, Failures: 0, Time elapsed: 1.2 s\n"),
        "Results\nParsing: 12 ms\nLinking: 30 ms\nTotal: 42 ms\n",
        "Elapsed time:\t9.5 secs\nResponse time:\t0.04 secs\n",
        "50.000% <= 0.263 milliseconds\n75.000% <= 0.311 milliseconds\n",
        "progress: 1.0 s, 900.1 tps, lat 1.1 ms\nprogress: 2.0 s, 910.1 tps, lat 1.3 ms\n",
        "2000 requests completed in 0.08 seconds\n2000 requests completed in 0.13 seconds\n",
        ("Average: 0.02 secs\n50% in 0.01 secs\n90% in 0.05 secs\n"
         "DNS+dialup: 1 ms, 2 ms\nDNS-lookup: 3 ms, 4 ms\n"),
        "INFO avg 54 ms and max 498 ms\nINFO avg 31 ms and max 207 ms\n",
        "WARN refused; retrying in 4s\nWARN refused; retrying in 2s\n",
        "session 7 closed: timeout of 10000ms\nsession 9 closed: timeout of 5000ms\n",
        "polling with wait 500 ms\npolling with wait 500 ms\npolling with wait 500 ms\n",
        "[0.5s] step\n[1.7s] step\n[2.1s] step\n[3.4s] step\n[4.9s] step\n"}) {
    CHECK_MESSAGE(offers(log).empty(), message);
    CHECK_MESSAGE(message.find(" --") == std::string::npos, message);
  }
}

TEST_CASE_FIXTURE(UnknownLog, "redis-benchmark's running means are no samples") {
  const std::string progress =
      "SET: rps=84000.0 (overall: 83665.3) avg_msec=0.320 (overall: 0.320)\r"
      "SET: rps=85000.0 (overall: 84331.3) avg_msec=0.310 (overall: 0.315)\r"
      "SET: 84033.61 requests per second, p50=0.311 msec\n";
  CHECK(offers(progress).empty());
  CHECK_CONTAINS(message, "redis-benchmark's summary");
  CHECK(read_with("--from key-value") == "310 320");
}

TEST_CASE_FIXTURE(UnknownLog, "a setting that a long log repeats is not read") {
  std::string log;
  for (int i = 0; i < 150; ++i) log += "connecting, sleepTime=1000ms\na b\na b\na b\na b\na b\n";
  CHECK_CONTAINS(refusal_of_text(log), "as a setting does");
}

TEST_CASE_FIXTURE(UnknownLog, "the option is safe in a shell, and holds no credential") {
  CHECK(pasted("it's $(touch x) `took` '3ms'\nit's $(touch x) `took` '1ms'\n") == "1000 3000");
  CHECK(run("test -e x").status != 0);
  CHECK(pasted("login password=SECRETword took 3ms\nlogin password=SECRETword took 1ms\n") ==
        "1000 3000");
  CHECK(message.find("SECRET") == std::string::npos);
}

TEST_CASE_FIXTURE(UnknownLog, "--append gives the same option") {
  const std::string option = offers("job took 12ms\njob took 7ms\n").at(0);
  CHECK_CONTAINS(refusal("input --append"), option);
}

TEST_CASE_FIXTURE(UnknownLog, "a log's process number or settings are not offered as its latency") {
  CHECK(refusal_of_text(R"({"_PID":7,"text":"up"})"
                        "\n")
            .find("--value") == std::string::npos);
  CHECK(
      refusal_of_text("starting\nsoon\nnow\nhere\nbits=64, modified=0\nready\n").find("--value") ==
      std::string::npos);
}

}  // namespace

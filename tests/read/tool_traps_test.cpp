// What tools write that looks like something else: a 0 for no answer, a list for one time, events
// out of order.

#include <doctest/doctest.h>

#include <algorithm>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

std::string access_line(const std::string& ending) {
  return R"(192.0.2.1 - - [03/Mar/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 10 "-" "probe/1")" +
         ending + "\n";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST_CASE_FIXTURE(ToolFiles, "a k6 request with a service tag is still HTTP") {
  ingest("$M/k6-service-tag.json");
  CHECK(query("SELECT name, count(*), sum(failed), count(wall_us) FROM samples GROUP BY 1") ==
        "refused|3|3|0\nup|3|0|3");
}

TEST_CASE_FIXTURE(ToolFiles, "a k6 request that never connected has no time") {
  ingest("$M/k6-connect-timeout.json");
  CHECK(query("SELECT failed, count(*), count(wall_us) FROM samples GROUP BY 1") == "0|1|1\n1|3|0");
}

TEST_CASE_FIXTURE(ToolFiles, "k6's status 0 may have been saved again as 0.0") {
  ok("sed 's/,,0,,,/,,0.0,,,/' $DATA/tools/k6.csv > saved.csv; grep -q ',,0.0,,,' saved.csv");
  ingest("saved.csv");
  CHECK(samples("failed, wall_us", "name LIKE '%/reset'") == "1|");
}

TEST_CASE_FIXTURE(ToolFiles, "vegeta's rows may come through a spreadsheet") {
  const std::string row = "1767225600000000000,200,2000000,0,2,,b2s=,,0,GET,http://a/b,";
  std::string tabbed = row;
  std::ranges::replace(tabbed, ',', '\t');
  for (const std::string& text : {"Nightly,,,,,,,,,,,\n" + row, row + ",", tabbed}) {
    ingest_text(text + "\n");
    CHECK(samples("name, wall_us") == "http://a/b|2000");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "nginx's first time stands against a small lead and against lists") {
  ingest("$M/nginx-upstream-coarse.log");
  CHECK(samples("wall_us") == "1000\n3000");
  ingest("$M/nginx-upstream-list.log");
  CHECK(samples("wall_us") == "1000\n2000\n3000");
}

TEST_CASE_FIXTURE(ToolFiles, "nginx's times may start after a thousand lines") {
  const std::string log = repeated(access_line(""), 1200) + access_line(" 0.250");
  ingest_text(log);
  CHECK(samples("wall_us", "wall_us NOT NULL") == "250000");
}

TEST_CASE_FIXTURE(ToolFiles, "the attempts of an upstream add up, in any format") {
  ingest("$M/kv-upstream-list.log --value upstream_response_time --unit s");
  CHECK(samples("wall_us") == "18000\n308000\n529000");
  ingest("$M/retry.jsonl");
  CHECK(samples("wall_us, extra ->> 'upstream_response_time_us'") == "10000|4000\n5010000|5004000");
  const TsvRow row =
      printed("report $M/retry.jsonl --unit s --metric upstream_response_time").at(0);
  CHECK(row.at("min_us") == "4000");
  CHECK(row.at("p99_us") == "5004000");
}

TEST_CASE_FIXTURE(ToolFiles, "vegeta's CSV may hold large bodies") {
  for (const std::size_t size : {50'000, 1'500'000}) {
    ingest_text(repeated(
        "1767225600000000000,200,2000000,0,2,," + std::string(size, 'A') + ",,0,GET,http://a/b,\n",
        size > 50'000 ? 2 : 30));
    CHECK(query("SELECT DISTINCT name, wall_us FROM samples") == "http://a/b|2000");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a Go package that dies without naming a benchmark fails the gate") {
  const TsvRow row = printed("diff $M/go-base.txt $M/go-head-fatal.txt --gate", 1).at(0);
  CHECK(row.at("name") == "(execution failed)");
  CHECK(row.at("verdict") == "now_failing");
  printed("diff $M/go-base.txt $M/go-base.txt --gate -p 0.5");
}

TEST_CASE_FIXTURE(ToolFiles, "Go's output holds only failures if no benchmark got to run") {
  for (const std::string file : {"go-build-failed.txt", "go-build-failed.json"}) {
    ingest("$M/" + file);
    CHECK(samples("labels ->> 'pkg', failed, wall_us") == "ex.com/d/a|1|\nex.com/d/b|1|");
  }
  ingest_text(
      "goos: linux\n2026/01/01 10:00:00 no database\nexit status 1\nFAIL\tex.com/a\t0.4s\n");
  CHECK(samples("name, failed") == "(execution failed)|1");
}

TEST_CASE_FIXTURE(ToolFiles, "a JMH metric that some iterations lack is given to none") {
  CHECK_CONTAINS(ingest("$M/jmh-gc-time.json"), "'gc.time'");
  CHECK(samples("wall_us, extra LIKE '%gc.time%', extra ->> '$.\"gc.count\"'") ==
        "10|0|0.0\n10|0|0.0\n55|0|1.0");
}

TEST_CASE_FIXTURE(ToolFiles, "an old JMH's sample mode is said to hold only means") {
  const std::string receipt = ingest("$M/jmh-old-sample-mode.json");
  CHECK_CONTAINS(receipt, "kept only each iteration's mean");
  CHECK(receipt.find("-bm sample") == std::string::npos);
}

TEST_CASE_FIXTURE(ToolFiles, "a benchmark with only aggregates is named") {
  CHECK_CONTAINS(ingest("$M/gbench-one-aggregated.json"), "and so no samples: 'BM_B/repeats:3'");
}

TEST_CASE_FIXTURE(ToolFiles, "fio's second value is not taken for the direction") {
  ingest("$M/both_lat.1.log");
  CHECK(query("SELECT name, count(*) FROM samples GROUP BY 1") == "read|10\nwrite|6");
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter's success stands, and an empty transaction has no time") {
  ingest("$M/jmeter-ignore-status.jtl");
  CHECK(samples("failed, wall_us", "name = 'Probe'") == "0|95000");
  CHECK(samples("failed, wall_us", "name = 'Tx'") == "0|\n1|95000");
}

TEST_CASE_FIXTURE(ToolFiles, "JMeter's rows need no header, with tabs or with dates") {
  for (const std::string file : {"jmeter-noheader-tab.jtl", "jmeter-noheader-date.jtl"}) {
    ingest("$M/" + file);
    CHECK(samples("name, failed, wall_us") == "Cart|1|95000\nHome|0|291000\nHome|0|300000");
    CHECK(query("SELECT min(ts) FROM samples") == "1767225600.123");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "a trace's events pair by time, and a local id within its process") {
  ingest("$M/trace-async-end-first.json");
  CHECK(samples("wall_us") == "10\n10");
  ingest("$M/trace-local-id.json");
  CHECK(samples("wall_us") == "9000");
  ingest_text(R"([{"ph":"E","pid":1,"tid":1,"ts":30},{"ph":"B","name":"a","pid":1,"tid":1,"ts":10},
                  {"ph":"E","pid":1,"tid":1,"ts":95},{"ph":"B","name":"a","pid":1,"tid":1,"ts":90}])");
  CHECK(samples("wall_us") == "5\n20");
  ingest_text(R"([{"ph":"B","name":"a","pid":1,"tid":1,"ts":10},{"ph":"E","pid":1,"tid":1,"ts":95},
                  {"ph":"B","name":"a","pid":1,"tid":1,"ts":90}])");
  CHECK(samples("wall_us") == "5");
}

TEST_CASE_FIXTURE(ToolFiles, "a kernel's long name leaves the table readable") {
  for (const std::string& line :
       split(ok(with_folders("report $M/trace-long-kernel-name.json")), '\n')) {
    CHECK(line.size() < 250);
  }
}

TEST_CASE_FIXTURE(ToolFiles, "perf's addresses, instructions and times of day are no frames") {
  for (const std::string file : {"perf-addr.txt", "perf-insn.txt", "perf-tod.txt"}) {
    CHECK_CONTAINS(ingest("$M/" + file), "a profile of 1 stack ");
    CHECK_CONTAINS(ok(with_folders("profile report --format tsv $M/" + file)), "\nspin\t100.0\t");
  }
}

TEST_CASE_FIXTURE(ToolFiles, "pprof's drop_frames cuts a stack as pprof does") {
  CHECK_CONTAINS(ok(with_folders("profile report --format tsv $M/pprof-drop.pb")),
                 "\nmain\t100.0\t");
}

}  // namespace

// The options that show the plan, and that take the place of its guesses.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

TEST_CASE_FIXTURE(ToolFiles, "--show-plan says what each field becomes, and stores nothing") {
  write("in.csv", "op;wait_ms;latency_ms;status\nget;3;1,5;503\n");
  for (const std::string command : {"ingest", "report", "hist"}) {
    const std::string plan = ok("latdb " + command + " in.csv --show-plan | tr -s ' '");
    CHECK_CONTAINS(plan, "between ';'");
    CHECK_CONTAINS(plan, "op text name\n");
    CHECK_CONTAINS(plan, "latency_ms time ms wall_us\n");
    CHECK_CONTAINS(plan, "failed, extra\n");
    CHECK_CONTAINS(plan, "get 1.50 ms 1 ");
  }
  CHECK(ok("ls") == "in.csv\n");
}

TEST_CASE_FIXTURE(ToolFiles, "a source keeps the plan by which it was read") {
  ingest_text("op;latency_ms;host\nget;1,5;a\n");
  CHECK(query("SELECT plan ->> '$.style.delimiter', plan ->> '$.style.decimal_mark', "
              "plan ->> '$.fields.latency_ms.unit', plan ->> '$.fields.host.uses' FROM sources") ==
        ";|comma|ms|extra");
}

TEST_CASE_FIXTURE(ToolFiles, "--value, --warmup and --name take the place of a log's own choices") {
  const std::string figures =
      "group_concat(DISTINCT name), count(DISTINCT seq_len), count(*), sum(wall_us)";
  ingest("$ROOT/examples/run.log --value kernel_us --warmup 3");
  CHECK(totals(figures) == "decode|3|2391|9479841");
  ingest("$ROOT/examples/run.log --name all --label seq_len");
  CHECK(totals(figures) == "all|3|2400|12336049");
}

TEST_CASE_FIXTURE(ToolFiles, "--time-field chooses the field for ts") {
  const std::string table = "timestamp,sent,latency_ms\n2026-01-02T00:00:00Z,1767225600,1\n";
  ingest_text(table);
  CHECK(samples("ts + 0.0") == "1767312000.0");
  ingest_text(table, "--time-field sent");
  CHECK(samples("ts + 0.0, extra") == R"(1767225600.0|{"timestamp":"2026-01-02T00:00:00Z"})");
  CHECK_CONTAINS(refusal_of_text(table, "--time-field begun"), "begun");
}

TEST_CASE_FIXTURE(ToolFiles, "--date-order settles what the file does not show") {
  const std::string table = "date,latency_ms\n01/02/2026,1\n";
  CHECK_CONTAINS(ingest_text(table), "--date-order");
  CHECK(samples("ts IS NULL") == "1");
  ingest_text(table, "--date-order day-first");
  CHECK(samples("date(ts, 'unixepoch')") == "2026-02-01");
  ingest_text(table, "--date-order month-first");
  CHECK(samples("date(ts, 'unixepoch')") == "2026-01-02");
}

TEST_CASE_FIXTURE(
    ToolFiles, "statuses that no rule covers fail among HTTP's codes, and are listed elsewhere") {
  ingest("$M/status-words.csv");
  CHECK(totals("sum(failed)") == "16");
  ingest("$M/status-zero.csv");
  CHECK(samples("wall_us", "NOT failed") == "1000");
  const std::string words = ingest_text("latency_ms,status\n1,OOM\n2,ok\n3,OOM\n");
  CHECK_CONTAINS(words, "status 'OOM' (2)");
  CHECK_CONTAINS(words, "--failed");
  CHECK(query("SELECT value FROM sources, json_each(unknown_statuses)") == "2");
}

TEST_CASE_FIXTURE(ToolFiles, "a failure's 0 is no time, unless a server answered") {
  ingest_text("op,latency_ms,status\na,0,200\nb,0,503\nc,0,timeout\nd,5,timeout\ne,0,000\n");
  CHECK(samples("name, failed, wall_us") == "a|0|0\nb|1|0\nc|1|\nd|1|5000\ne|1|");
}

TEST_CASE_FIXTURE(ToolFiles, "diff warns of unknown statuses that only head has") {
  write("base.csv", "latency_ms,status\n10,ok\n10,ok\n");
  write("head.csv", "latency_ms,status\n10,ok\n1,ECONNRESET\n");
  ok("latdb ingest base.csv head.csv");
  CHECK_CONTAINS(run("latdb diff base head").err, "ECONNRESET");
  CHECK_CONTAINS(run("latdb diff base head --gate").err, "ECONNRESET");
  CHECK(run("latdb diff head base").err.find("ECONNRESET") == std::string::npos);
}

TEST_CASE_FIXTURE(ToolFiles, "--failed takes the place of the built-in rules and of a tool's") {
  const std::string table = "latency_us,status,cache\n1,404,hit\n2,ECONNRESET,hit\n3,200,lost\n";
  const std::string receipt = ingest_text(table, "--failed 'status=^E' --failed cache=lost");
  CHECK(samples("failed") == "0\n1\n1");
  CHECK(receipt.find("no rule covers") == std::string::npos);
  ingest("$M/jmeter-noheader-tab.jtl --failed label=Home");
  CHECK(samples("name, failed") == "Cart|0\nHome|1\nHome|1");
}

TEST_CASE_FIXTURE(ToolFiles, "--failed needs a field that exists and a pattern that compiles") {
  const std::string table = "latency_us,status\n1,200\n";
  CHECK_CONTAINS(refusal_of_text(table, "--failed state=x"), "state");
  CHECK_CONTAINS(refusal_of_text(table, "--failed status"), "FIELD=REGEX");
  CHECK_CONTAINS(refusal_of_text(table, "--failed 'status=('"), "--failed");
}

TEST_CASE_FIXTURE(ToolFiles, "--totals keeps or skips every row that is named like a total") {
  const std::string table = "op,latency_us\nget,1\nmax,2\nput,3\nTotal,6\n";
  CHECK_CONTAINS(ingest_text(table), "--totals keep");
  CHECK(samples("name") == "get\nmax\nput");
  ingest_text(table, "--totals keep");
  CHECK(samples("name") == "Total\nget\nmax\nput");
  ingest_text(table, "--totals skip");
  CHECK(samples("name") == "get\nput");
  ingest("$M/names-like-totals.csv");
  CHECK(samples("name") == "count\nmax\nsum\nsummary");
}

}  // namespace

// A cell is read in the light of the rest of its column.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct WholeColumns : ToolFiles {
  std::string groups(const std::string& arguments, const std::string& field) const {
    std::string all;
    for (const TsvRow& row : printed("report " + arguments + " --by " + field))
      all += row.at(field) + "=" + row.at("p50_us") + " ";
    return all;
  }
};

TEST_CASE_FIXTURE(WholeColumns, "a header may have numbers for names") {
  ingest("$M/numeric-header.csv --value 64 --unit s");
  CHECK(samples("wall_us") == "30000\n40000\n50000");
  const std::string advice = refusal("$M/numeric-header.csv");
  CHECK_CONTAINS(advice, "--value");
  CHECK(advice.find("--columns") == std::string::npos);
  ingest("$M/numeric-header.csv --columns _,latency_s,_");
  CHECK(samples("wall_us") == "30000\n40000\n50000");

  for (const char* const table :
       {"64,128\n1,5\n2,6\n", "op\t64\t128\na\t1\t5\na\t2\t6\n", ",64\n0,1\n1,2\n",
        "run 64 128\n1 1 5\n2 2 6\n", "run,64,128\n1,1,5\nrun,64,128\n1,2,6\n"}) {
    ingest_text(table, "--value 64 --unit ms");
    CHECK(samples("wall_us") == "1000\n2000");
  }
  ingest_text("get,64\nput,2\n", "--columns op,latency_ms");
  CHECK(samples("wall_us") == "64000\n2000");
}

TEST_CASE_FIXTURE(WholeColumns, "among HTTP's codes, any other status is a failure") {
  for (const char* const options : {"", " --append"}) {
    CHECK(ingest(std::string("$M/odd-status.csv") + options).find("no rule") == std::string::npos);
    CHECK(samples("failed") == "0\n1\n1\n0");
  }
  ingest_text("latency_ms,status\n1,200\n2,0\n3,999\n4,HTTP 204\n5,2xx\n6,OK\n7,\n");
  CHECK(samples("failed") == "0\n1\n1\n0\n0\n0\n0");
  ingest_text(R"({"latency_ms":1,"status":200})"
              "\n"
              R"({"latency_ms":2,"status":"EPIPE"})"
              "\n");
  CHECK(samples("failed") == "0\n1");

  std::string log;
  for (int i = 0; i < 3000; ++i)
    log += i % 1500 == 1499 ? "took=2ms status=EPIPE\n" : "took=1ms status=200\n";
  ingest_text(log);
  CHECK(samples("wall_us", "failed") == "2000\n2000");
}

TEST_CASE_FIXTURE(WholeColumns, "other kinds of status are not taken for HTTP's") {
  ingest_text("latency_ms,status\n1,0\n2,137\n3,done\n");
  CHECK(totals("sum(failed)") == "0");
  ingest_text("took=1ms status=200 path=/a\ntook=2ms status=done job=mail\n");
  CHECK(totals("sum(failed)") == "0");
}

TEST_CASE_FIXTURE(WholeColumns,
                  "an unknown status that only head has keeps the gate from saying ok") {
  const auto table = [](const std::string& odd_status) {
    std::string text = "op,latency_ms,status\n";
    for (int i = 0; i < 2000; ++i)
      text += "get," + std::to_string(100 + i % 3) + (i % 100 == 0 ? odd_status : ",done") + "\n";
    return text;
  };
  write("base.csv", table(",done"));
  write("head.csv", table(",OOM"));
  for (const std::string more : {"", " --by op", " --where 'latency_ms>1ms'"}) {
    const std::vector<TsvRow> rows = printed("diff base.csv head.csv --gate" + more, 2);
    CHECK(rows.at(0).at("verdict") == "inconclusive");
  }
  CHECK_CONTAINS(error("latdb diff base.csv head.csv --gate"), "only head has status 'OOM'");
  CHECK(printed("diff head.csv base.csv --gate").at(0).at("verdict") == "ok");
  CHECK(printed("diff base.csv head.csv --gate --failed status=never").at(0).at("verdict") == "ok");
  ok("latdb ingest base.csv head.csv");
  CHECK(query("SELECT DISTINCT verdict FROM latency_gate WHERE base = 'base' AND head = 'head'") ==
        "inconclusive");
}

TEST_CASE_FIXTURE(WholeColumns, "a list stays text like the rest of its column") {
  const std::string sizes = groups("$M/list-as-number.csv", "dims");
  for (const char* const group : {"3,224,224=2000", "256,512=1000", "32,32=3000"})
    CHECK_CONTAINS(sizes, group);
  ingest("$M/list-as-number.csv --label dims");
  CHECK(samples("labels ->> 'dims'", "wall_us = 2000") == "3,224,224");

  ingest_text("took=1.5ms dims=256,512\ntook=2.5ms dims=32,32\n");
  CHECK(samples("extra ->> 'dims'") == "256,512\n32,32");
  ingest_text("latency_ms;dims\n1,5;32,32\n2,5;3,224,224\n");
  CHECK(samples("extra ->> 'dims'") == "32,32\n3,224,224");
  ingest_text("latency_ms,rows\n1.5,\"1,224,224\"\n2.5,\"12,000\"\n3.5,7\n");
  CHECK(samples("extra ->> 'rows'") == "1224224\n12000\n7");
}

TEST_CASE_FIXTURE(WholeColumns, "false is no time") {
  ingest("$M/bool-as-time.jsonl");
  for (const std::string run : {"bool-as-time", "$M/bool-as-time.jsonl"}) {
    const std::vector<TsvRow> rows = printed("report --metric db_ms " + run);
    CHECK(rows.at(0).at("n") == "1");
    CHECK(rows.at(0).at("min_us") == "4000");
  }
  CHECK(printed("report --where 'db_ms<5ms'").at(0).at("n") == "1");
  ingest("$M/bool-as-time.jsonl --value db_ms");
  CHECK(totals("count(*), count(wall_us)") == "2|1");

  write("true.jsonl", "{\"latency_ms\":9,\"db_ms\":4}\n{\"latency_ms\":9,\"db_ms\":true}\n");
  CHECK_CONTAINS(error("latdb report true.jsonl --metric db_ms"), "'true' is not a number");
}

TEST_CASE_FIXTURE(WholeColumns, "groups are spelled as JSON spells them") {
  CHECK(groups("$M/json-version.jsonl", "py") == "3.1=10000 3.10=30000 ");
  CHECK(groups("$M/bool.jsonl", "cached") == "false=9000 true=1000 ");
}

}  // namespace

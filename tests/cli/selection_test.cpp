// --where, --since, --until, --every, --by and --metric on report, hist and export.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Request i, from 1 to 600, comes i - 1 seconds after noon and takes i ms, a tenth of it in the
// database. Odd ones go to host a.
struct TenMinutes : Sandbox {
  TenMinutes() {
    std::string log = "timestamp,route,latency_ms,db_ms,host,bytes\n";
    for (int i = 1; i <= 600; ++i) {
      log += fmt::format("2026-03-01T12:{:02}:{:02}Z,/get,{},{}.{},{},{}\n", (i - 1) / 60,
                         (i - 1) % 60, i, i / 10, i % 10, i % 2 == 1 ? "a.eu" : "b.us", i * 2);
    }
    write("log.csv", log);
    ok("latdb ingest log.csv");
  }

  // The `columns` of each row, after checking that the file gives what the run does.
  std::string cells(const std::string& options, std::initializer_list<const char*> columns) const {
    std::array<std::string, 2> texts;
    for (std::string& text : texts) {
      const char* const run = &text == texts.data() ? "log" : "log.csv";
      for (const TsvRow& row :
           parse_tsv(ok(fmt::format("latdb report {} --format tsv {}", run, options)))) {
        for (const char* column : columns) text += row.at(column) + ' ';
        text.back() = '|';
      }
    }
    CHECK(texts[0] == texts[1]);
    return texts[0];
  }
  std::string range(const std::string& options) const {
    return cells(options, {"n", "min_us", "max_us"});
  }
};

}  // namespace

TEST_CASE_FIXTURE(TenMinutes, "--where compares text, numbers, and times with their units") {
  CHECK(range("--where host=a.eu") == "300 1000 599000|");
  CHECK(range("--where 'host != *.eu' --where 'bytes<=20'") == "5 2000 10000|");
  CHECK(range("--where 'wall_us>0.5s'") == "100 501000 600000|");
  CHECK(range("--where 'latency_ms>=500' --where 'route=/g*'") == "101 500000 600000|");
  CHECK(range("--where 'db<1ms'") == "9 1000 9000|");
  CHECK(range("--where db_ms=1.50") == "1 15000 15000|");
  CHECK(range("--where 'timestamp<2026-03-01T13:01+01:00'") == "60 1000 60000|");
}

TEST_CASE_FIXTURE(TenMinutes, "a condition that cannot be meant is refused, with what would do") {
  CHECK_CONTAINS(error("latdb report --where host"), "takes FIELD=VALUE");
  CHECK_CONTAINS(error("latdb report --where hots=a"), "db_ms, host");
  CHECK_CONTAINS(error("latdb report --where 'db>1'"), "takes one with a unit");
  CHECK_CONTAINS(error("latdb report --where 'bytes>1ms'"), "nothing gives the field a unit");
  CHECK_CONTAINS(error("latdb report --where 'host>1'"),
                 "from log.csv: host 'a.eu' is not a number");
  CHECK_CONTAINS(error("latdb report --where host=c"), "no sample of log matches --where 'host=c'");
  CHECK_CONTAINS(error("latdb report --since 15"), "such as 15m");
  CHECK_CONTAINS(error("latdb report --every 0s"), "such as 10s");
  CHECK_CONTAINS(error("latdb report --by bytes:9,3"), "must rise");
  CHECK_CONTAINS(error("latdb report --jobs --where host=a"), "fixed summary");
}

TEST_CASE_FIXTURE(TenMinutes, "--since takes in its moment and --until leaves it out") {
  CHECK(range("--since 2026-03-01T12:01Z --until 2026-03-01T12:02Z") == "60 61000 120000|");
  CHECK(range("--since 1m") == "61 540000 600000|");
  CHECK(range("--since 2m --until 1m30s") == "30 480000 509000|");
}

TEST_CASE("a sample right on an edge of time counts, though no double holds its fraction") {
  const Sandbox box;
  box.ok("(echo ts,wall_us; for i in $(seq 0 9); do echo 1772323200.$i,1; done) | latdb ingest -");
  for (int tenths = 1; tenths <= 9; ++tenths) {
    CHECK(parse_tsv(box.ok(fmt::format("latdb report --format tsv --since 0.{}s", tenths)))
              .at(0)
              .at("n") == std::to_string(tenths + 1));
  }
  CHECK(parse_tsv(box.ok("latdb report --format tsv --every 100ms")).size() == 10);
}

TEST_CASE("a source that read a field as its name is not left out in silence") {
  const Sandbox box;
  box.write("a.csv", "route,op,wall_us\n/x,get,1\n");
  box.write("b.csv", "route,op,wall_us\n/x,get,2\n");
  box.ok(
      "latdb ingest --run both a.csv --name-field route; latdb ingest --run both b.csv "
      "--name-field op");
  CHECK_CONTAINS(box.run("latdb report --where route=/x").err,
                 "route is missing in source 'a.csv', which read it as name");
  box.ok(R"(echo 'url=/a/1 wall_us=1' | latdb ingest - --run paths)");
  CHECK(box.run("latdb report paths --by url").err == "");
}

TEST_CASE("a field with the name of a column is pointed out, and can be reached") {
  const Sandbox box;
  box.write("log.csv", "wall_us,source\n1,app\n2,cron\n");
  CHECK_CONTAINS(box.run("latdb report log.csv --by source --where wall_us=1").err,
                 "is extra.source");
  CHECK(box.ok("latdb report log.csv --by extra.source --format csv | cut -d, -f2") ==
        "extra.source\napp\ncron\n");
}

TEST_CASE_FIXTURE(TenMinutes, "samples without a timestamp are never dropped in silence") {
  ok("seq 5 >plain.txt; latdb ingest plain.txt --unit us --run plain");
  for (const std::string option : {"--since 1m", "--every 1m"}) {
    CHECK_CONTAINS(error("latdb report plain " + option), "have no timestamps");
  }
  ok("latdb ingest plain.txt --unit us --run log");
  CHECK_CONTAINS(run("latdb report log --since 1m").err,
                 "5 samples of run 'log' without a timestamp are left out");
  CHECK(ok("latdb report log --every 1h --by source --format csv | cut -d, -f2,3,12") ==
        "source,n,window_start\nlog.csv,600,2026-03-01T12:00:00Z\nplain.txt,5,\n");
}

TEST_CASE_FIXTURE(TenMinutes, "--every cuts at multiples of its length in UTC") {
  CHECK(cells("--every 4m", {"window_start", "n", "p50_us"}) ==
        "2026-03-01T12:00:00Z 240 120000|2026-03-01T12:04:00Z 240 360000|2026-03-01T12:08:00Z 120 "
        "540000|");
}

TEST_CASE("the table marks the window whose p99 stands out, and none where all are alike") {
  const Sandbox box;
  std::string log = "ts,name,wall_us\n";
  for (int i = 0; i < 8000; ++i) {
    const bool is_slow = i % 2 == 0 && i / 1000 == 5 && i % 1000 < 50;
    log += fmt::format("{},{},{}\n", 1'772'323'200 + i / 1000 * 60, i % 2 == 0 ? "get" : "put",
                       is_slow ? 3000 : 900 + i * 7 % 101);
  }
  box.write("log.csv", log);
  const std::string marked = box.ok("latdb report log.csv --every 1m | grep '<-'");
  CHECK(split(marked, '\n').size() == 2);
  CHECK(marked.starts_with("get   2026-03-01T00:05:00Z"));
  CHECK_CONTAINS(marked, "<- 3.0x the usual");
}

TEST_CASE_FIXTURE(TenMinutes, "an edge starts a range, and ranges come in order of size") {
  CHECK(cells("--by bytes:100,1000,host", {"bytes", "host", "n"}) ==
        "(-inf,100) a.eu 25|(-inf,100) b.us 24|[100,1000) a.eu 225|[100,1000) b.us 225|"
        "[1000,inf) a.eu 50|[1000,inf) b.us 51|");
  CHECK(cells("--by bytes:pow2 --where 'bytes>=256'", {"bytes", "n"}) ==
        "[256,512) 128|[512,1024) 256|[1024,2048) 89|");
  CHECK(cells("--by db:500us,10ms", {"db", "n"}) ==
        "(-inf,500us) 4|[500us,10ms) 95|[10ms,inf) 501|");
}

TEST_CASE_FIXTURE(TenMinutes, "metrics come in the order named, each in its own kind of unit") {
  CHECK(cells("--metric wall_us --metric db --metric bytes", {"metric", "p50_us"}) ==
        "wall_us 300000|db 30000|bytes 600|");
  const std::string table = ok("latdb report --metric db --metric bytes");
  CHECK_CONTAINS(table, "60.0 ms");
  CHECK_CONTAINS(table, " 1.17 KiB ");
}

TEST_CASE_FIXTURE(TenMinutes, "hist takes the same selection") {
  CHECK(ok("latdb hist --where 'bytes<=40' --by host --metric db --linear 1ms --format csv | cut "
           "-d, -f2-5,7") ==
        "host,lower_us,upper_us,n,metric\n"
        "a.eu,0,1000,5,db\na.eu,1000,2000,5,db\nb.us,0,1000,4,db\nb.us,1000,2000,5,db\nb.us,2000,"
        "3000,1,db\n");
  CHECK_CONTAINS(ok("latdb hist --metric bytes"), "600 samples, p50 600 B, p99 1.16 KiB");
}

TEST_CASE_FIXTURE(TenMinutes, "html takes the same selection") {
  const std::string page = ok("latdb html log --by host --metric db --since 5m -o -");
  CHECK_CONTAINS(page, "host=a.eu metric=db");
  CHECK_CONTAINS(page, "host=b.us metric=db");
  CHECK_CONTAINS(page, "--since '5m'");
  const std::string of_two = ok("latdb html log --metric db --metric wall_us -o -");
  CHECK_CONTAINS(of_two, R"("samples":600,)");
  CHECK_CONTAINS(of_two, R"("n":600,)");
}

TEST_CASE_FIXTURE(TenMinutes,
                  "a filtered export holds the matches, and does not pass for the whole file") {
  ok("latdb export --where host=a.eu --since 1m -o part.csv; latdb --db new.db ingest part.csv");
  CHECK(ok("latdb --db new.db sql --format csv 'SELECT count(*) n, min(wall_us) least FROM "
           "samples'") == "n,least\n30,541000\n");
  CHECK_CONTAINS(ok("latdb export -o all.csv; latdb --db new.db ingest all.csv 2>&1"),
                 "570 samples");
  CHECK(ok("sqlite3 new.db 'SELECT count(*), count(DISTINCT ts) FROM samples'") == "600|600\n");
  CHECK(ok("latdb export --where 'host=*'") == read("all.csv"));
}

TEST_CASE_FIXTURE(TenMinutes, "slices() gives SQL the same groups, in any client") {
  CHECK(query("PRAGMA trusted_schema = 0; CREATE VIEW by_host AS SELECT * FROM slices('log', '--by "
              "host', '--metric db_ms', '--where bytes <= 200');"
              "SELECT labels, name, metric, sum(n), percentile(wall_dist, 0.5) FROM by_host GROUP "
              "BY labels") ==
        "{\"host\":\"a.eu\"}||db_ms|50|4900\n{\"host\":\"b.us\"}||db_ms|50|5000");
  CHECK(query("SELECT runs.name, window_start, n FROM runs, slices(runs.name, '--every=5m')") ==
        "log|2026-03-01T12:00:00Z|300\nlog|2026-03-01T12:05:00Z|300");
  CHECK_CONTAINS(error("latdb sql \"SELECT * FROM slices('lo')\""),
                 "slices(): no run is called 'lo'");
  CHECK_CONTAINS(error("latdb sql \"SELECT * FROM slices('log', '--by host --every 1m')\""),
                 "an argument of its own");
}

TEST_CASE_FIXTURE(TenMinutes,
                  "an edit by SQL shows in slices at once, and a repair caches them again") {
  REQUIRE(query("SELECT count(*) FROM latdb_block") == "1");
  ok(R"(sqlite3 latency.db "UPDATE samples SET extra = json_set(extra, '$.host', 'c') WHERE wall_us <= 3000")");
  for (const char* blocks : {"0", "1"}) {
    CHECK(query("SELECT count(*) FROM latdb_block") == blocks);
    CHECK(ok("latdb report --by host --format csv | cut -d, -f2,3") ==
          "host,n\na.eu,298\nb.us,299\nc,3\n");
    ok("latdb check --repair");
  }
}

TEST_CASE_FIXTURE(TenMinutes, "latency_summary needs no extension, and is never stale") {
  const auto summary = [&] {
    return ok("sqlite3 latency.db 'SELECT name, n, p99_us FROM latency_summary'");
  };
  CHECK(summary() == "/get|600|594000\n");
  CHECK(query("SELECT * FROM latency_summary") == query("SELECT * FROM latency_report"));
  ok("sqlite3 latency.db 'DELETE FROM samples WHERE wall_us > 100000'");
  CHECK(summary() == "/get|100|99000\n");
  write("more.csv", "name,wall_us\n/get,5\n");
  ok("latdb ingest more.csv --run log");
  CHECK(summary() == "/get|101|99000\n");
  ok("latdb check --repair");
  CHECK(summary() == "/get|101|99000\n");
  ok("latdb --db copy.db merge latency.db; sqlite3 latency.db \"DELETE FROM sources WHERE source = "
     "'more.csv'\"");
  CHECK(summary() == "/get|100|99000\n");
  ok("mv copy.db latency.db");
  CHECK(summary() == "/get|101|99000\n");
  ok("sqlite3 latency.db 'UPDATE latdb_summary SET p99_us = 1'");
  CHECK_CONTAINS(run("latdb check").out, "the summary of 1 series differs");
  ok("latdb check --repair");
  CHECK(summary() == "/get|101|99000\n");
}

TEST_CASE_FIXTURE(TenMinutes,
                  "a file is read for the fields that are named, and the rest are known") {
  for (const std::string run : {"log", "log.csv"}) {
    const std::string refusal = error("latdb report --by host --where hots=a " + run);
    for (const char* field : {"'hots'", "db_ms", "bytes"}) CHECK_CONTAINS(refusal, field);
  }
}

TEST_CASE_FIXTURE(TenMinutes, "a stored run beside a file gives what two stored runs do") {
  ok("awk -F, -v OFS=, 'NR > 1 && $5 == \"a.eu\" { $3 *= 2 } 1' log.csv >next.csv");
  const std::string of_file = ok("latdb diff log next.csv --by host --format csv | cut -d, -f3-");
  const std::vector<TsvRow> rows = parse_tsv(ok("latdb diff log next.csv --by host --format tsv"));
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].at("p50_base_us") + ' ' + rows[0].at("p50_head_us") == "299000 598000");
  CHECK(rows[1].at("p50_base_us") + ' ' + rows[1].at("p50_head_us") == "300000 300000");
  CHECK(ok("latdb ingest next.csv >/dev/null; latdb diff log next --by host --format csv | cut -d, "
           "-f3-") == of_file);
}

TEST_CASE_FIXTURE(Sandbox, "more than a million groups are refused") {
  ok("(echo wall_us,request; seq -f 5,r%.0f 1000001) >many.csv");
  CHECK_CONTAINS(error("latdb report many.csv --by request"),
                 "more groups than the limit of 1,000,000");
}

TEST_CASE_FIXTURE(Sandbox, "a list is a metric in a file as in its run") {
  write("l.jsonl", "{\"took_ms\":5,\"itl_ms\":[1,2]}\n{\"took_ms\":6,\"itl_ms\":[3,4]}\n");
  ok("latdb ingest l.jsonl");
  for (const std::string run : {"l", "l.jsonl"}) {
    const TsvRow row = parse_tsv(ok("latdb report --metric itl_ms --format tsv " + run)).at(0);
    CHECK(row.at("n") + ' ' + row.at("max_us") == "4 4000");
  }
}

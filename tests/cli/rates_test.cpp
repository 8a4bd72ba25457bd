#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct Rates : Sandbox {
  static constexpr int start = 1'772'355'600;  // 2026-03-01T09:00:00Z.

  // A request each `step` seconds, from second `first` up to and with `last`. Each takes 10 ms.
  static std::string requests(const std::string& route, int first, int last, int step = 1) {
    std::string lines;
    for (int second = first; second <= last; second += step)
      lines += fmt::format("ts={} name={} latency_ms=10 status=200\n", start + second, route);
    return lines;
  }

  // Each row's figure, or -1 for NULL.
  void check(const std::string& arguments, const std::string& column,
             const std::vector<double>& wanted) const {
    INFO(arguments, " ", column);
    const std::vector<TsvRow> rows = parse_tsv(ok("latdb " + arguments + " --format tsv"));
    REQUIRE(rows.size() == wanted.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string& cell = rows[i].at(column);
      CHECK((cell.empty() ? -1 : std::stod(cell)) == doctest::Approx(wanted[i]).epsilon(1e-9));
    }
  }

  // The stored figures, those that the extension works out, and those of a selection all agree.
  void check_everywhere(const std::string& run, const std::vector<double>& per_s) const {
    for (const char* view : {"latency_report", "latency_summary"})
      check(fmt::format("sql \"SELECT per_s FROM {} WHERE run = '{}' ORDER BY name, labels\"", view,
                        run),
            "per_s", per_s);
    check("report " + run, "per_s", per_s);
    check("report " + run + " --where 'wall_us>0'", "per_s", per_s);
    CHECK(ok("latdb check") == "latency.db: ok\n");
  }

  // Worked out by SQLite from a sweep's own arrays, for each of its results.
  std::vector<double> of_sweep(const std::string& side, const std::string& figure) const {
    ok(fmt::format(
        R"(zcat "$ROOT/examples/sweep-{}.json.gz" | paste -sd, | sed 's/.*/[&]/' >results.json)",
        side));
    write(
        "figure.sql",
        fmt::format(
            R"(WITH result AS (SELECT key AS place, value AS r FROM json_each(readfile('results.json'))),
        first AS MATERIALIZED (SELECT place, key, value AS ttft, r ->> 'duration' AS duration FROM result, json_each(r, '$.ttfts')),
        length AS MATERIALIZED (SELECT place, key, value AS tokens FROM result, json_each(r, '$.output_lens')),
        gaps AS MATERIALIZED (SELECT place, list.key, (SELECT total(value) FROM json_each(list.value)) AS decoding
          FROM result, json_each(r, '$.itls') AS list)
        SELECT printf('%.12f', {}) FROM (SELECT *, iif(tokens > 1, decoding / (tokens - 1), 0) AS tpot
          FROM first JOIN length USING (place, key) JOIN gaps USING (place, key)) GROUP BY place;)",
            figure));
    std::vector<double> figures;
    for (const std::string& line : split(ok("sqlite3 <figure.sql"), '\n')) {
      if (!line.empty()) figures.push_back(std::stod(line));
    }
    return figures;
  }

  int status(const std::string& arguments) const { return run("latdb " + arguments).status; }
};

constexpr const char* token_objectives = " --slo ttft=200ms --slo tpot=30.01ms";
constexpr const char* goodput_of_sweep = "sum(ttft <= 0.2 AND tpot <= 0.03001) / duration";

}  // namespace

TEST_CASE_FIXTURE(Rates,
                  "total time, rate and failures of an access log are those that awk finds") {
  const std::vector<std::string> found =
      split(ok(R"sh(zcat "$ROOT/examples/incident.log.gz" >incident.log
      awk '{ split($4, t, ":"); s = t[2] * 3600 + t[3] * 60 + t[4]; if (NR == 1 || s < first) first = s; if (s > last) last = s }
        $7 == "/api/checkout" { n++; failed += $9 >= 400; match($0, / rt=[0-9.]+/); total += substr($0, RSTART + 4, RLENGTH - 4) }
        END { printf "%.0f %.12f %.12f", total * 1e6, n / (last - first), 100 * failed / n }' incident.log)sh"),
            ' ');
  ok("latdb ingest incident.log");
  const std::array columns{"total_us", "per_s", "failed_pct"};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const char* arguments :
         {"report incident --where name=/api/checkout",
          "report incident.log --where name=/api/checkout",
          "sql \"SELECT * FROM latency_report WHERE name = '/api/checkout'\"",
          "sql \"SELECT * FROM latency_summary WHERE name = '/api/checkout'\""})
      check(arguments, columns.at(i), {std::stod(found.at(i))});
  }
}

TEST_CASE_FIXTURE(Rates, "a sample without a time counts in the rate and the share of failures") {
  write("a.csv",
        "ts,status,latency_ms\n2026-03-01T09:00:00Z,200,1.5\n2026-03-01T09:00:05Z,503,\n2026-03-"
        "01T09:00:20Z,200,2\n2026-03-01T09:00:10Z,200,3\n");
  check("report a.csv", "per_s", {0.2});
  check("report a.csv", "failed_pct", {25});
  check("report a.csv", "total_us", {6500});
}

TEST_CASE_FIXTURE(Rates, "without dates, or with too coarse ones, there is no rate") {
  ok("seq 100 | latdb ingest - --unit us --run plain");
  check_everywhere("plain", {-1});
  CHECK(ok("latdb report plain").find("per s") == std::string::npos);
  ok("seq 500 | awk '{ print \"ts=\" 1772355600 + ($1 > 20), \"latency_ms=1\" }' | latdb ingest - "
     "--run burst");
  check_everywhere("burst", {-1});
  CHECK_CONTAINS(error("latdb report plain --gate --budget per_s=1"),
                 "per_s=1 for 'latency' needs the samples' dates");
}

TEST_CASE_FIXTURE(Rates, "a rate is over the time that the sources cover") {
  write("first.log", requests("/a", 0, 100) + requests("/rare", 50, 50));
  SUBCASE("hosts that ran at once count their time once") {
    write("second.log", requests("/a", 50, 200));
    ok("latdb ingest first.log second.log --run all");
    check_everywhere("all", {252 / 200.0, 1 / 200.0});
    check("report all --by source", "per_s", {102 / 100.0, 151 / 150.0});
    check("report all --where source=second.log", "per_s", {151 / 150.0});
    check("report all --where name=/rare", "per_s", {1 / 200.0});
  }
  SUBCASE(
      "the pause between two executions does not count, but that between two files of a log does") {
    write("next.log", requests("/a", 102, 200));
    write("later.log", requests("/a", 90'000, 90'100));
    ok("latdb ingest first.log next.log later.log --run all");
    check_everywhere("all", {301 / 300.0, 1 / 300.0});
    ok(R"(sqlite3 latency.db "DELETE FROM sources WHERE source = 'later.log'")");
    check("report all", "per_s", {200 / 200.0, 1 / 200.0});
  }
  SUBCASE("files with no series in common each have their own time") {
    write("other.log", requests("/b", 500, 520));
    ok("latdb ingest first.log other.log --run all");
    check_everywhere("all", {101 / 100.0, 21 / 20.0, 1 / 100.0});
    CHECK_CONTAINS(ok("latdb report all --limit 1 | grep -F '(all)' | awk '{ print $NF }'"),
                   "1.02");  // 123 in 120 s.
  }
  SUBCASE("a field of --set tells its sources apart") {
    write("second.log", requests("/a", 500, 520));
    ok("latdb ingest first.log --run all --set load=low; latdb ingest second.log --run all --set "
       "load=high");
    check("report all --by load", "per_s", {21 / 20.0, 102 / 100.0});
  }
  SUBCASE("a stray date does not stretch it") {
    write("stray.log", requests("/a", 0, 100) + requests("/a", 300'000'000, 300'000'000));
    ok("latdb ingest stray.log");
    check_everywhere("stray", {102 / 100.0});
    check("report stray.log", "per_s", {102 / 100.0});
  }
}

TEST_CASE_FIXTURE(Rates, "rates follow appends, edits, packing, removal and copies") {
  write("a.log", requests("/a", 0, 100) + requests("/b", 0, 10));
  ok("latdb ingest --append --run r a.log");
  write("a.log", read("a.log") + requests("/a", 101, 400));
  ok("latdb ingest --append --run r a.log");
  check_everywhere("r", {401 / 400.0, 11 / 400.0});
  ok("latdb export r >r.export; latdb --db b.db ingest r.export; latdb --db c.db merge latency.db; "
     "latdb --db c.db pack r");
  for (const char* copy : {"b.db", "c.db"})
    check(fmt::format("--db {} report r", copy), "per_s", {401 / 400.0, 11 / 400.0});
  ok(fmt::format("latdb --db c.db rm r --until {}", start + 200));
  check("--db c.db sql 'SELECT per_s FROM latency_summary'", "per_s", {201 / 200.0});

  ok(fmt::format("sqlite3 latency.db 'DELETE FROM samples WHERE ts > {}'", start + 200));
  check("report r", "per_s", {201 / 200.0, 11 / 200.0});
  check("sql \"SELECT per_s_head FROM latency_diff WHERE base = 'r' AND head = 'r' ORDER BY name\"",
        "per_s_head", {201 / 200.0, 11 / 200.0});
  check("sql 'SELECT per_s FROM latency_summary'", "per_s", {-1, -1});
  ok("latdb check --repair");
  check_everywhere("r", {201 / 200.0, 11 / 200.0});
  ok("sqlite3 latency.db 'UPDATE latdb_cover SET seconds = 1'");
  CHECK_CONTAINS(run("latdb check").out, "the time that its rates are over");
}

TEST_CASE_FIXTURE(Rates, "runs that earlier releases stored get their rates") {
  ok(R"(cp "$DATA/databases/v2-full.db" latency.db)");
  for (const char* run : {"packed", "appended"}) check_everywhere(run, {300 / 299.0});
}

TEST_CASE_FIXTURE(Rates, "a rate is over the window, or the time that was chosen") {
  write("a.log", requests("/a", 0, 59) + requests("/a", 60, 179, 2) + requests("/a", 180, 189));
  check("report a.log --every 1m", "per_s", {1, 0.5, 0.5, 10 / 9.0});
  check("report a.log --every 1d", "per_s", {130 / 189.0});
  check("report a.log --since 2026-03-01T09:00:30Z --until 2026-03-01T09:02:00Z", "per_s",
        {60 / 90.0});
  check("report a.log --since 2026-03-01T09:00:30Z --until 2026-03-01T09:02:00Z --every 1m",
        "per_s", {1, 0.5});
  check("report a.log --since 1d", "per_s", {130 / 189.0});
  CHECK_CONTAINS(ok("latdb report a.log --every 1m"), "1.11+\n");
  // The run ends within the last window, which so cannot break a floor.
  CHECK(status("report a.log --every 1m --gate --budget per_s=0.5") == 0);
  CHECK(status("report a.log --every 1m --gate --budget per_s=0.6") == 1);
  write("b.log", requests("/a", 0, 62));
  check("report b.log --every 1m", "per_s", {1, -1});
  write("day.csv", "ts,latency_ms\n2026-03-29T00:00:00+01:00,1\n2026-03-29T23:59:00+02:00,1\n");
  check("report day.csv --every 1d --tz Europe/Berlin", "per_s", {2 / (23 * 3600.0)});
}

TEST_CASE_FIXTURE(Rates, "windows without a sample are shown, and break a floor") {
  write("a.log", requests("/a", 0, 59) + requests("/a", 240, 299) + requests("/b", 60, 119));
  CHECK(
      ok("latdb report a.log --every 1m | awk '/empty/ { print $1, $2, $3, $NF }'") ==
      "/a 2026-03-01T09:01:00Z 0 3m\n/b 2026-03-01T09:00:00Z 0 1m\n/b 2026-03-01T09:02:00Z 0 3m\n");
  check("report a.log --every 1m", "n", {60, 60, 60});
  CHECK(status("report a.log --every 1m --where name=/a --gate --budget p99=1s") == 0);
  CHECK(status("report a.log --every 1m --where name=/a --gate --budget per_s=0.5") == 1);
  check("report a.log --every 1m --where name=/a --budget per_s=0.5", "per_s", {1, 0, 1});
}

TEST_CASE_FIXTURE(Rates, "to a gate, the silence at the end of a live log counts") {
  ok(R"sh(seq 600 | awk -v now=$(date +%s) '{ print "ts=" now - 800 + $1, "latency_ms=1" }' >live.log
          latdb ingest --append --run live live.log)sh");
  CHECK(status("report live --since 10m --gate --budget per_s=0.5") == 0);
  CHECK(status("report live --since 10m --gate --budget per_s=0.8") == 1);
}

TEST_CASE_FIXTURE(Rates, "a sweep's rates, goodput and tokens are those of its own arrays") {
  ok(R"(cp "$ROOT/examples/sweep-head.json.gz" .; latdb ingest sweep-head.json.gz
        zcat sweep-head.json.gz | split -l 1 - part-; latdb ingest part-* --run files)");
  const std::vector<double> goodput = of_sweep("head", goodput_of_sweep);
  const std::vector<double> tokens = of_sweep("head", "sum(tokens) / duration");
  const std::vector<double> per_s = of_sweep("head", "count(*) / duration");
  const std::vector<double> met = of_sweep("head", "100 * avg(ttft <= 0.2 AND tpot <= 0.03001)");
  for (const std::string run : {"sweep-head", "sweep-head.json.gz", "files"}) {
    const std::string report = "report " + run + " --by request_rate";
    check(report, "request_rate", {2, 4, 8, 16});
    check(report, "per_s", per_s);
    check(report, "output_tokens_per_s", tokens);
    check(report + token_objectives, "met_pct", met);
    check(report + token_objectives, "goodput_per_s", goodput);
    check(report + token_objectives + " --metric itl", "goodput_per_s", goodput);
    check(report + token_objectives + " --where request_rate=8", "goodput_per_s", {goodput[2]});
    CHECK(ok("latdb report " + run + " | grep -c ^example/model") == "4\n");
  }
  check(
      "sql \"SELECT sum(per_s) AS per_s FROM latency_summary WHERE run = 'sweep-head' GROUP BY "
      "labels ->> 'request_rate' ORDER BY 1\"",
      "per_s", per_s);
  check("report sweep-head.json.gz --by name --warmup 1", "per_s", {-1});
}

TEST_CASE_FIXTURE(Rates, "results of one load in one file keep their own durations") {
  const auto result = [](const char* model, int length, int seconds) {
    return fmt::format(
        R"({{"model_id":"{0}","duration":{2},"completed":1,"request_rate":4.0,"input_lens":[{1},{1}],)"
        R"("output_lens":[2,0],"ttfts":[0.1,0],"itls":[[0.01],[]],"errors":["","refused"]}})"
        "\n",
        model, length, seconds);
  };
  write("all.json", result("a", 8, 1) + result("a", 64, 2) + result("b", 8, 4) + result("b", 8, 5));
  check("report all.json", "per_s", {2, 1, 0.4, 0.5});
  check("report all.json --slo 1s", "goodput_per_s", {1, 0.5, 0.2, 0.25});
  check("report all.json --by name", "output_tokens_per_s", {4 / 3.0, 4 / 9.0});
}

TEST_CASE_FIXTURE(Rates,
                  "a load test lasts until its last answer, however early its requests began") {
  std::string aiperf;
  for (int i = 1; i <= 4; ++i) {
    aiperf += fmt::format(
        R"({{"metadata":{{"request_start_ns":179000000000{}000000}},"metrics":{{"request_latency":{{"value":{}000,"unit":"ms"}}}}}})"
        "\n",
        i, i);
  }
  write("aiperf.jsonl", aiperf);
  check("report aiperf.jsonl", "per_s", {4 / 4.003});
  write("genai.json", R"({"experiments":[{"experiment":{"mode":"concurrency","value":2},"requests":[
      {"timestamp":1790000000000000000,"response_timestamps":[1790000001000000000]},
      {"timestamp":1790000000000000000,"response_timestamps":[1790000004000000000]}]},
    {"experiment":{"mode":"concurrency","value":16},"requests":[
      {"timestamp":1790000010000000000,"response_timestamps":[1790000020000000000]}]}]})");
  check("report genai.json", "per_s", {0.5, 0.1});
  write(
      "guidellm.json",
      R"({"benchmarks":[{"config":{"strategy":{"type_":"throughput"}},"start_time":1790000000,"end_time":1790000008,
      "requests":{"successful":[{"request_start_time":1790000000.1,"request_latency":7,"output_tokens":20},
                                {"request_start_time":1790000000.2,"request_latency":3,"output_tokens":4}]}}]})");
  check("report guidellm.json", "per_s", {0.25});
  check("report guidellm.json", "output_tokens_per_s", {3});
  const std::string hey =
      "response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset\n"
      "0.5,0,0,0,0.5,0,200,0\n0.5,0,0,0,0.5,0,200,2\n1.5,0,0,0,1.5,0,200,2.5\n";
  write("hey.csv", hey);
  check("report hey.csv", "per_s", {0.75});
  ok("tr ,. ';,' <hey.csv >commas.csv");
  check("report commas.csv", "per_s", {0.75});
  write("twice.csv", hey + hey);
  check("report twice.csv", "per_s", {-1});
}

TEST_CASE_FIXTURE(Rates,
                  "every objective must hold, and one that names no metric is for the row's") {
  write("a.csv", "latency_ms,db_ms,tok_s\n10,1,50\n10,9,50\n90,1,50\n10,,50\n10,1,5\n");
  check("report a.csv --value latency_ms --slo 20ms --slo db=5ms", "met_pct", {40});
  check("report a.csv --value latency_ms --slo 20ms,db_ms=5 --slo tok_s=10", "met_pct", {20});
  check("report a.csv --value latency_ms --slo 20ms --budget db:p99=1s", "met_pct", {80, 80});
  check("report a.csv --value latency_ms --slo 5ms --metric wall_us --metric db", "met_pct",
        {0, 60});
  CHECK_CONTAINS(error("latdb report a.csv --value latency_ms --slo dbb=5ms"),
                 "--slo 'dbb' is not a field");
  CHECK_CONTAINS(error("latdb report a.csv --slo 'db<5ms'"), "as in ttft=200ms");
}

TEST_CASE_FIXTURE(Rates, "diff shows how rates moved, and budgets hold them") {
  ok(R"(latdb ingest "$ROOT"/examples/sweep-*.json.gz)");
  const std::string diff = std::string("diff sweep-base sweep-head") + token_objectives;
  const std::vector<double> base = of_sweep("base", goodput_of_sweep);
  const std::vector<double> head = of_sweep("head", goodput_of_sweep);
  check(diff, "goodput_per_s_base", base);
  check(diff, "goodput_per_s_head", head);
  CHECK_CONTAINS(ok("latdb " + diff), fmt::format("{:.2f} -> {:.2f}", base[2], head[2]));

  // With latencies that may be anything, only the rates decide.
  const std::string gate = diff + " --gate -p 0.5 --budget p50=9000% ";
  CHECK(status(gate) == 0);
  CHECK(status(gate + "--budget goodput_per_s=10%") == 1);
  CHECK(status(gate + "--budget goodput_per_s=10% --where request_rate=2") == 0);
  CHECK(status(gate + "--budget output_tokens_per_s=30") == 0);
  CHECK(status(gate + "--budget output_tokens_per_s=50") == 1);
  CHECK(status(gate + "--budget met=90% --where request_rate=2") == 0);
  CHECK(status(gate + "--budget met=90% --where request_rate=16") == 1);
  CHECK(status(std::string("report sweep-head --gate --budget goodput_per_s=1") +
               token_objectives) == (head[3] < 1 ? 1 : 0));

  ok("latdb budget 'example*' goodput_per_s=10%");
  CHECK(status(gate) == 1);
  CHECK(status("diff sweep-base sweep-head") == 0);
  CHECK_CONTAINS(error("latdb diff sweep-base sweep-head --gate"),
                 "goodput_per_s=10% for 'example/model' needs --slo");
  CHECK(query("SELECT count(*) FROM latency_gate WHERE base = 'sweep-base' AND head = 'sweep-head' "
              "AND stat NOT IN ('p50', 'p99')") == "0");
  CHECK_CONTAINS(error("latdb budget '*' per_s=5ms"), "write per_s=10 for the least");
}

TEST_CASE_FIXTURE(Rates, "a fall in a rate fails only where it is proven") {
  // So many requests of 10 ms in 100 seconds.
  const auto load = [&](const std::string& run, int execution, int count) {
    std::string lines;
    for (int i = 0; i < count; ++i)
      lines += fmt::format("ts={:.4f} latency_us={}\n",
                           start + execution * 1000 + i * 100.0 / (count - 1), 10'000 + i % 7);
    write("load.log", lines);
    ok("latdb ingest load.log --run " + run);
  };
  const auto gate = [&](const std::string& arguments) {
    return status("diff " + arguments + " --gate -p 0.5 --budget per_s=10%");
  };
  load("few", 0, 100);
  load("fewer", 0, 85);
  CHECK(gate("few fewer --noise 1%") == 2);
  load("many", 0, 5000);
  load("less", 0, 4000);
  CHECK(gate("many less") == 2);
  CHECK(gate("many less --noise 2%") == 1);
  CHECK(gate("many few") == 1);
  CHECK(gate("less many") == 0);
  for (int execution = 1; execution <= 4; ++execution) {
    load("many", execution, 5000 + execution * 10);
    load("less", execution, 4000 + execution * 10);
  }
  CHECK(gate("many less") == 1);
}

TEST_CASE_FIXTURE(Rates, "failures do not keep up a rate that a budget holds") {
  write("up.log", requests("/a", 0, 999));
  ok("sed 's/status=200/status=502/' up.log >down.log; sed '1~4!s/status=200/status=502/' up.log "
     ">sick.log");
  check("report down.log", "per_s", {1000 / 999.0});
  CHECK(status("report up.log --gate --budget per_s=0.9") == 0);
  const Outcome down = run("latdb report down.log --gate --budget per_s=0.9");
  CHECK(down.status == 1);
  CHECK_CONTAINS(down.err, "Only successes count");
  check("diff up.log sick.log --budget per_s=10%,failed=100%", "per_s_estimate_pct", {-75});
}

TEST_CASE_FIXTURE(Rates,
                  "answers of one token meet any objective between tokens, also if all are so") {
  write(
      "one.json",
      R"({"model_id":"m","duration":2,"completed":2,"request_rate":"inf","input_lens":[8,8],"output_lens":[1,1],"ttfts":[0.1,0.3],"itls":[[],[]],"errors":["",""]})");
  check("report one.json --slo ttft=200ms --slo tpot=1ms --slo itl=1ms", "goodput_per_s", {0.5});
  CHECK_CONTAINS(error("latdb report one.json --slo tpott=1ms"), "is not a field");
  CHECK_CONTAINS(
      ok(R"(zcat "$ROOT/examples/sweep-base.json.gz" | cat - one.json >all.json; latdb report all.json | grep ^m)"),
      "unlimited");
}

TEST_CASE_FIXTURE(Rates, "a histogram's log lasts until the end of its last interval") {
  ok(R"(cp "$DATA/recorded/tagged.hlog" a.hlog)");
  const double seconds = std::stod(ok(
      R"(sed 's/^Tag=[^,]*,//' a.hlog | awk -F, '/^[0-9]/ { if (!n++) first = $1; end = $1 + $2 } END { printf "%.6f", end - first }')"));
  const std::vector<TsvRow> all =
      parse_tsv(ok("latdb report a.hlog --unit us --by source --format tsv"));
  CHECK(std::stod(all.at(0).at("per_s")) ==
        doctest::Approx(std::stod(all.at(0).at("n")) / seconds));
}

TEST_CASE_FIXTURE(Rates, "a series that is silent for all of the chosen time breaks its floor") {
  write("a.log", requests("/a", 0, 999) + requests("/b", 0, 99));
  ok("latdb ingest a.log; latdb budget '*' p99=1s; latdb budget /b per_s=0.05");
  CHECK(status("report a --gate") == 0);
  for (const char* options : {"", "--by name", "--slo 1s --budget met=99%"}) {
    const std::string report = fmt::format("report a --since 5m {}", options);
    CHECK(status(report + " --gate") == 1);
    CHECK(status(report + " --gate --where name=/a") == 0);
    check(report + " --budget p50=1s", "per_s", {301 / 300.0, 0});
  }
  CHECK_CONTAINS(run("latdb report a --since 5m --gate").out, "breaks per_s=0.05");
}

TEST_CASE_FIXTURE(Rates, "samples without a date, and windows that are picked, have no rate") {
  write("a.log",
        requests("/a", 0, 59) + "name=/a latency_ms=10 status=200\n" + requests("/a", 60, 179));
  check("report a.log --every 1m --gate --budget per_s=0.5", "per_s", {-1, 1, 1, 1});
  CHECK(ok("latdb report a.log --every 1m --limit 1 | awk '/^.all/ { print $2, $NF }'") ==
        "181 -\n");
}

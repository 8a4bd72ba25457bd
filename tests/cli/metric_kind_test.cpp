// Counts, sizes and rates are no times.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct Metrics : Sandbox {
  // Writes base.csv and head.csv, with `samples` rows in which `field` has these values.
  void write_sides(const std::string& field, const std::string& base, const std::string& head,
                   int samples = 30) const {
    for (const auto& [file, value] : {std::pair{"base.csv", base}, {"head.csv", head}}) {
      std::string text = fmt::format("name,wall_us,{}\n", field);
      for (int i = 0; i < samples; ++i) text += fmt::format("parse,{},{}\n", 100 + i % 3, value);
      write(file, text);
    }
  }
  int gate(const std::string& options) const {
    return run("latdb diff base.csv head.csv --gate " + options).status;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Metrics, "a count has no clock, and is exact where its samples agree") {
  const Outcome doubled = run(
      "cd $DATA/gate; latdb diff counts-base.csv counts-head.csv --gate -p 0.5 --metric allocs");
  CHECK(doubled.status == 1);
  CHECK_CONTAINS(doubled.out, "100   200  +100.0%     exact      5%  regressed");
  CHECK(doubled.out.find("unmeasured") == std::string::npos);
  for (const int samples : {1, 30}) {
    write_sides("allocs", "0", "1", samples);
    CHECK(gate("--metric allocs") == 1);
    CHECK(gate("--budget allocs:p50=+1 --metric allocs") == 0);
    CHECK(gate("--metric allocs --budget p50=+1,p99=+0") == (samples > 1 ? 1 : 0));
    write_sides("allocs", "10", "11", samples);
    CHECK(gate("--metric allocs") == 1);
    CHECK(gate("--metric allocs --budget p50=11,p99=11") == 0);
    CHECK(gate("--metric allocs --budget p50=10.5,p99=11") == 1);
  }
}

TEST_CASE_FIXTURE(Metrics, "a size prints and takes budgets in bytes, whatever its own unit") {
  write_sides("rss_bytes", "1048576", "3145728");
  CHECK_CONTAINS(ok("latdb diff base.csv head.csv --metric rss_bytes"), "1.00 MiB  3.00 MiB");
  CHECK(gate("--metric rss_bytes -p 0.5 --budget p50=+2MiB") == 0);
  CHECK(gate("--metric rss_bytes -p 0.5 --budget p50=+2MB") == 1);
  write_sides("peak_kb", "1500", "2000");
  CHECK_CONTAINS(ok("latdb report head.csv --metric peak_kb"), "2.00 MB");
  CHECK(gate("--metric peak_kb -p 0.5 --budget p50=2MB") == 0);
  CHECK(gate("--metric peak_kb -p 0.5 --budget p50=1999kB") == 1);
  CHECK(gate("--metric peak_kb -p 0.5 --budget p50=2000") == 0);
}

TEST_CASE_FIXTURE(Metrics, "a name tells which way is better, and the user can") {
  const auto gates = [&](const std::string& field, const std::string& suffix = "") {
    const std::string options = "--noise 1% --metric " + shell_quote(field + suffix);
    write_sides(field, "1000", "1200");
    const int rise = gate(options);
    write_sides(field, "1200", "1000");
    return fmt::format("rise {}, fall {}", rise, gate(options));
  };
  for (const char* rate :
       {"ops_per_s", "items_per_second", "MB/s", "tok_s", "throughput", "qps", "hit_rate"})
    CHECK_MESSAGE(gates(rate) == "rise 0, fall 1", rate);
  for (const char* cost :
       {"errors_per_s", "error_rate", "B/op", "allocs/op", "cycles", "ns_per_item", "queries"})
    CHECK_MESSAGE(gates(cost) == "rise 1, fall 0", cost);
  CHECK(gates("score") == "rise 1, fall 2");
  CHECK(gates("score", ":higher") == "rise 0, fall 1");
  CHECK(gates("score", ":lower") == "rise 1, fall 0");
  CHECK(gates("ops_per_s", ":lower") == "rise 1, fall 0");
}

TEST_CASE_FIXTURE(Metrics, "a race fails on a fall in throughput, and in its worst hundredth") {
  write("bench", R"(awk -v by=$1 -v tail=$2 -v r=$LATDB_ROUND 'BEGIN { for (i = 1; i <= 200; i++)
    print "wall_us=5 bytes_per_second=" (1000000 + r % 3 * 1000 + i) * (i <= 5 ? tail : by) }')");
  const auto verdicts = [&](const std::string& head) {
    const TsvRow row =
        parse_tsv(
            run("latdb race --format tsv --metric bytes_per_second 'sh bench 1 0.8' " + head).out)
            .at(0);
    return row.at("p50_verdict") + ' ' + row.at("p1_verdict");
  };
  CHECK(verdicts("'sh bench 0.92 0.8'") == "regressed ok");
  CHECK(verdicts("'sh bench 1.08 0.8'") == "improved ok");
  CHECK(verdicts("'sh bench 1 0.6'") == "ok regressed");
  CHECK(verdicts("'sh bench 1 0.6' --budget p99=30%") == "ok ok");
}

TEST_CASE_FIXTURE(Metrics, "a budget that names its metric is for that alone, and brings it in") {
  write_sides("ttft_ms", "150", "250", 500);
  CHECK(gate("") == 0);
  CHECK(gate("--budget ttft:p99=200ms") == 1);
  CHECK(gate("--budget ttft:p99=300ms,ttft:p50=300ms") == 0);
  CHECK(gate("--budget ttft:p99=300ms,ttft:p50=300ms,p99=1ms") == 0);
  CHECK(run("latdb report head.csv --gate --budget ttft:p99=200ms").status == 1);
  CHECK(run("latdb report base.csv --gate --budget ttft:p99=200ms").status == 0);
  CHECK_CONTAINS(error("latdb diff base.csv head.csv --budget ttft:p99=200"), "takes a time");
  CHECK_CONTAINS(error("latdb diff base.csv head.csv --budget tfft:p99=2s"), "is not a field");

  ok("latdb ingest base.csv head.csv; latdb budget parse ttft:p99=200ms; latdb budget other 'Peak "
     "memory:p50=+1.5MiB'");
  CHECK(query("SELECT stat, budget FROM budgets ORDER BY 1") ==
        "Peak_memory:p50|+1.5MiB\nttft:p99|200ms");
  for (const char* command : {"diff", "diff base.csv head.csv", "report", "report head.csv"})
    CHECK_MESSAGE(run(fmt::format("latdb {} --gate", command)).status == 1, command);
  CHECK(gate("--metric wall_us") == 0);
  ok("latdb budget --rm parse ttft:p99; latdb check; latdb diff --gate; latdb budget tfft:p99=1s; "
     "latdb diff");
  CHECK_CONTAINS(error("latdb diff --gate"), "cannot judge the stored budget tfft:p99=1s");
}

TEST_CASE_FIXTURE(Metrics, "a report holds a rate to a floor") {
  write_sides("tok_s", "40", "60");
  CHECK(run("latdb report base.csv --gate --budget tok_s:p1=50").status == 1);
  CHECK(run("latdb report head.csv --gate --budget tok_s:p1=50").status == 0);
  CHECK(parse_tsv(ok("latdb report head.csv --metric tok_s --slo 50 --format tsv"))
            .at(0)
            .at("met_pct") == "100.0");
}

// The promises of the storage design: cheap queries, and views that follow plain SQL.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct TwoRuns : Sandbox {
  TwoRuns() { ok(R"(latdb ingest "$ROOT"/examples/{run,next}.log)"); }

  // In the stock shell, without the extension.
  Outcome plain(const std::string& sql) const {
    return run("sqlite3 -bail latency.db " + shell_quote(sql));
  }

  // latency_report must equal what plain SQL gets from the rows, by sorting them.
  void check_report_against_rows() const {
    const Outcome expected = plain(R"(
      SELECT run, seq_len, count(wall_us), sum(failed), min(wall_us),
        min(iif(rank * 100 >= n * 50, wall_us, NULL)), min(iif(rank * 100 >= n * 99, wall_us, NULL)),
        max(wall_us), round(avg(wall_us), 6)
      FROM (SELECT *, count(wall_us) OVER (PARTITION BY run, seq_len) AS n,
              count(wall_us) OVER (PARTITION BY run, seq_len ORDER BY wall_us) AS rank FROM samples)
      GROUP BY run, seq_len)");
    CHECK(
        query("SELECT run, seq_len, n, n_failed, min_us, p50_us, p99_us, max_us, round(mean_us, 6) "
              "FROM latency_report ORDER BY 1, 2") +
            "\n" ==
        expected.out);
    CHECK(query("SELECT run, n, max_us FROM job_report ORDER BY 1") + "\n" ==
          plain("SELECT run, count(wall_us), max(wall_us) FROM samples GROUP BY 1").out);
    CHECK(query("SELECT run, sum(n) FROM latency_histogram GROUP BY 1") + "\n" ==
          plain("SELECT run, count(wall_us) FROM samples GROUP BY 1").out);
    CHECK(plain("SELECT name, samples FROM runs WHERE samples ORDER BY 1").out ==
          plain("SELECT run, count(*) FROM samples GROUP BY 1").out);
    CHECK(query("SELECT seq_len, p99_head_us FROM latency_diff WHERE base = 'run' AND head = "
                "'next' AND n_head ORDER BY 1") ==
          query("SELECT seq_len, percentile(wall_us, 0.99) FROM samples WHERE run = 'next' AND "
                "wall_us NOT NULL GROUP BY 1"));
  }

  // How many steps of SQLite's virtual machine a query takes.
  std::string steps(const std::string& sql) const {
    return ok(fmt::format(R"(sqlite3 latency.db ".load '$LIB'" '.stats vmstep' {} | tail -n 1)",
                          shell_quote(sql)));
  }
};

const std::vector<std::string> filtered_views{
    "SELECT * FROM latency_report WHERE run = 'run'",
    "SELECT * FROM latency_diff WHERE base = 'run' AND head = 'next'",
    "SELECT * FROM latency_gate WHERE base = 'run' AND head = 'next'",
    "SELECT * FROM latency_histogram WHERE run = 'run'",
    "SELECT * FROM job_report WHERE run = 'run'"};

}  // namespace

TEST_CASE_FIXTURE(TwoRuns, "grouping samples by seq_len or name uses no sorter") {
  for (const std::string& shell : sqlite_shells()) {
    for (const char* ending :
         {"GROUP BY seq_len", "GROUP BY name", "WHERE run = 'run' GROUP BY seq_len",
          "WHERE run = 'run' GROUP BY name"}) {
      const std::string plan = ok(fmt::format(
          R"({} latency.db ".load '$LIB'" "EXPLAIN QUERY PLAN SELECT percentile(wall_us, 0.99) FROM samples {}")",
          shell, ending));
      CAPTURE(plan);
      CHECK_CONTAINS(plan, "SEARCH sample USING INTEGER PRIMARY KEY");
      CHECK(plan.find("TEMP B-TREE") == std::string::npos);
    }
  }
}

TEST_CASE_FIXTURE(TwoRuns, "reports and diffs read no sample rows") {
  const auto answers = [&] {
    std::string all = ok("latdb report && latdb report --by source -p 0.9 && latdb diff");
    for (const std::string& sql : filtered_views) all += query(sql);
    return all;
  };
  const std::string before = answers();
  ok("sqlite3 latency.db '.dbconfig enable_trigger off' 'DELETE FROM latdb_sample'");
  CHECK(query("SELECT count(*) FROM samples") == "0");
  CHECK(answers() == before);
}

TEST_CASE_FIXTURE(TwoRuns, "a filter on the run reads no other run's data") {
  std::vector<std::string> queries = filtered_views;
  queries.emplace_back("SELECT count(*) FROM samples WHERE run = 'run'");
  // One run more keeps the last rows of each index from being a special case.
  ok(R"(latdb ingest "$ROOT/examples/run.log" --run zz)");
  std::vector<std::string> before;
  before.reserve(queries.size());
  for (const std::string& sql : queries) before.push_back(steps(sql));
  ok(R"(for n in 1 2 3 4 5; do latdb ingest "$ROOT/examples/run.log" --run "other$n"; done)");
  for (std::size_t i = 0; i < queries.size(); ++i) {
    CAPTURE(queries[i]);
    CHECK_CONTAINS(before[i], "VM-steps");
    CHECK(steps(queries[i]) == before[i]);
  }
}

TEST_CASE_FIXTURE(TwoRuns, "every view follows changes made without the extension") {
  check_report_against_rows();
  for (const char* change :
       {"DELETE FROM samples WHERE wall_us > 12000",
        "UPDATE samples SET wall_us = wall_us * 1.5 WHERE run = 'next' AND id % 3 = 0",
        "UPDATE samples SET wall_us = NULL, failed = 1 WHERE id % 7 = 0",
        "DELETE FROM latdb_sample WHERE id % 11 = 0",
        "DELETE FROM samples WHERE run = 'next' AND seq_len = 512", "VACUUM"}) {
    CAPTURE(change);
    REQUIRE(plain(change).status == 0);
    check_report_against_rows();
  }
}

TEST_CASE_FIXTURE(TwoRuns, "new samples do not join a segment whose last rows were deleted") {
  REQUIRE(plain("DELETE FROM samples WHERE id > 4700").status == 0);
  ok("seq 300 | latdb ingest - --unit us --name decode");
  CHECK(query("SELECT run, count(*) FROM samples GROUP BY 1") == "next|2300\nrun|2400\nstdin|300");
  check_report_against_rows();
}

TEST_CASE_FIXTURE(TwoRuns, "runs can be renamed and deleted with plain SQL") {
  REQUIRE(
      plain("UPDATE runs SET name = 'v1' WHERE name = 'run'; DELETE FROM runs WHERE name = 'next'")
          .status == 0);
  CHECK(query("SELECT run, sum(n) FROM latency_report GROUP BY run") == "v1|2400");
  CHECK(query("SELECT count(*) FROM latdb_sample") == "2400");
}

TEST_CASE_FIXTURE(TwoRuns, "changes that would corrupt the warehouse are refused") {
  CHECK_CONTAINS(plain("UPDATE samples SET wall_us = 'slow'").err,
                 "must be NULL or finite numbers");
  CHECK_CONTAINS(plain("UPDATE samples SET wall_us = -1").err, "not negative");
  CHECK_CONTAINS(plain("UPDATE samples SET seq_len = 1").err, "cannot move");
  CHECK_CONTAINS(plain("INSERT INTO latdb_sample (wall_us) VALUES (1)").err, "latdb ingest");
  check_report_against_rows();
}

TEST_CASE_FIXTURE(TwoRuns, "without the extension raw data reads, and statistics fail") {
  CHECK(plain("SELECT count(*) FROM samples; SELECT count(*) FROM runs").out == "4800\n2\n");
  for (const std::string& sql : filtered_views) CHECK_CONTAINS(plain(sql).err, "no such function");
}

TEST_CASE_FIXTURE(TwoRuns, "every view gives the same rows on each SQLite, trusted or not") {
  ok(R"(for r in run next; do latdb ingest --run $r "$ROOT/examples/$r.folded"; done)");
  std::string script;
  for (const std::string& view :
       split(query("SELECT name FROM sqlite_schema WHERE type = 'view'"), '\n')) {
    // The shells print reals differently, so they are compared by their bits.
    std::string columns;
    for (const std::string& column :
         split(query(fmt::format("SELECT name FROM pragma_table_info('{}')", view)), '\n')) {
      columns += fmt::format(
          R"( || ',' || iif(typeof("{0}") = 'real', ieee754("{0}"), quote("{0}")))", column);
    }
    script += fmt::format("SELECT '{0}'{1} FROM {0} ORDER BY 1;\n", view, columns);
  }
  write("views.sql", script);
  const auto checksum = [&](const std::string& shell, int trusted) {
    return ok(fmt::format(
        R"({} -bail latency.db ".load '$LIB'" 'PRAGMA trusted_schema = {}' '.read views.sql' | cksum)",
        shell, trusted));
  };
  const std::string expected = checksum("sqlite3", 1);
  for (const std::string& shell : sqlite_shells()) CHECK(checksum(shell, 0) == expected);
}

TEST_CASE("a file of many batches keeps each series in its order") {
  const Sandbox sandbox;
  sandbox.ok(
      R"(awk 'BEGIN { print "sample_id,wall_us,seq_len"; for (i = 0; i < 300000; i++) print i "," i "," i % 3 }' | latdb ingest -)");
  CHECK(sandbox.query("SELECT count(*) > 3 FROM latdb_segment") == "1");
  CHECK(sandbox.query("SELECT count(*), sum(wall_us = sample_id AND sample_id = 3 * (position - 1) "
                      "+ seq_len) FROM "
                      "(SELECT *, row_number() OVER (PARTITION BY seq_len ORDER BY id) AS position "
                      "FROM samples)") == "300000|300000");
  CHECK(sandbox.query("SELECT p50_us FROM latency_report") == "149997\n149998\n149999");
}

TEST_CASE("columns that first appear late in a file are stored, and leave earlier rows empty") {
  const Sandbox sandbox;
  sandbox.ok(R"(awk 'BEGIN {
      print "wall_us,seq_len,kernel_us,mem_read,failed,note"
      for (i = 1; i <= 200000; i++)
        print (i % 50000 ? i : "") "," i % 2 "," (i > 70000 ? "0.5" : "") "," (i == 150001 ? 9 : "") \
          "," (i > 199990) "," (i % 90000 ? "" : "n" i)
    }' | latdb ingest - --warmup 3; latdb check)");
  CHECK(
      sandbox.query("SELECT count(*), count(wall_us), sum(kernel_us), sum(mem_read), sum(failed), "
                    "group_concat(wall_us || extra) FROM samples") ==
      R"(199994|199990|65000.0|9|10|90000{"note":"n90000"},180000{"note":"n180000"})");
}

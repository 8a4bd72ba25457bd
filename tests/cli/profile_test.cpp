// The tables, views and commands for profiles. profile_formats_test.cpp has the readers.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

std::vector<std::filesystem::path> rperf_files(const std::string& folder) {
  const std::filesystem::directory_iterator files(data_path("profiles/rperf/" + folder));
  return {begin(files), end(files)};
}

// rperf ends its JSON without a line break.
std::string rperf_output(const std::filesystem::path& file) {
  return read_file(file) + (file.extension() == ".json" ? "\n" : "");
}

}  // namespace

TEST_CASE("profile tables and collapsed stacks are rperf's, byte for byte") {
  const Sandbox box;
  box.ok(R"(latdb ingest "$DATA"/profiles/rperf/profiles/*)");

  CHECK(rperf_files("reports").size() == 2 * 24);
  for (const std::filesystem::path& file : rperf_files("reports")) {
    std::string expected = rperf_output(file);
    // rperf counts `run` twice in one stack. The stacks that hold it weigh 60 and 30 of 100.
    if (file.stem() == "two-paths") expected.replace(expected.find("150.0"), 5, "90.0");
    CHECK(box.ok(fmt::format("latdb profile report {} --format {}", file.stem().string(),
                             file.extension().string().substr(1))) == expected);
  }
  CHECK(rperf_files("diffs").size() == 2 * 13);
  for (const std::filesystem::path& file : rperf_files("diffs")) {
    std::string runs = file.stem();
    runs.replace(runs.find("--"), 2, " ");
    CHECK(box.ok(fmt::format("latdb profile diff {} --format {}", runs,
                             file.extension().string().substr(1))) == rperf_output(file));
  }
  for (const std::filesystem::path& file : rperf_files("exports")) {
    if (file.extension() != ".collapsed") continue;
    CHECK(box.ok("latdb export --format collapsed " + file.stem().string()) == read_file(file));
  }
  CHECK_CONTAINS(box.run("latdb export odd-names --format collapsed").err, "semi;colon");
}

TEST_CASE("every profile view rounds as Ruby does") {
  const Sandbox box;
  const std::vector<TsvRow> cases = parse_tsv(read_file(data_path("profiles/rperf/rounding.tsv")));
  std::string queries;
  std::string expected;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const TsvRow& row = cases[i];
    const bool is_share = row.at("kind") == "pct";
    const long long weight = std::stoll(row.at("weight"));
    const long long rest = is_share ? std::stoll(row.at("total")) - weight : 0;
    box.write(fmt::format("r{}.folded", i),
              fmt::format("# {}\nmain;x {}\nmain {}\n", i, weight, rest));
    queries += fmt::format(
        "SELECT self_{1}, total_{1}, (SELECT {1} FROM profile_calls WHERE run = 'r{0}' AND callee "
        "= "
        "'x'), (SELECT self_{1}_base || '|' || self_{1}_head FROM profile_diff WHERE base = 'r{0}' "
        "AND head = 'r{0}' AND method = 'x') FROM profile_methods WHERE run = 'r{0}' AND method = "
        "'x';",
        i, row.at("kind"));
    expected += fmt::format("{0}|{0}|{0}|{0}|{0}\n", row.at("expected"));
    if (is_share && weight > rest) continue;
    queries += fmt::format("SELECT rest_{} FROM profile_report WHERE run = 'r{}' AND method = 'x';",
                           row.at("kind"), i);
    expected += row.at("expected") + '\n';
  }
  box.ok("latdb ingest --unit ns r*.folded");
  box.write("queries.sql", "PRAGMA trusted_schema = 0;" + queries);
  CHECK(box.ok("sqlite3 latency.db < queries.sql") == expected);
  CHECK(box.ok(R"("${LATDB_NEWEST_SQLITE:-sqlite3}" latency.db < queries.sql)") == expected);
}

TEST_CASE("whole stacks and calls read in plain SQL, whatever the names hold") {
  const Sandbox box;
  box.write("p.json", R"({"aggregated_samples":[[[["x.rb","a;\"b\n"],["y.rb","main"]],5],[[],1],
    [[["x.rb","f"],["x.rb","f"],["x.rb","f"],["y.rb","main"]],4.0]]})");
  box.ok("latdb ingest p.json");
  const auto plain = [&](const std::string& sql) {
    return box.ok("sqlite3 latency.db 'PRAGMA trusted_schema = 0' " + shell_quote(sql));
  };
  CHECK(plain("SELECT frames, weight FROM profile_stacks WHERE run = 'p' ORDER BY stack_id") ==
        "[\"main\",\"a;\\\"b\\n\"]|5\n[]|1\n[\"main\",\"f\",\"f\",\"f\"]|4\n");
  CHECK(plain("SELECT depth, method, file FROM profile_frames WHERE weight = 4 AND depth < 2") ==
        "0|main|y.rb\n1|f|x.rb\n");
  CHECK(plain("SELECT caller, pct FROM profile_calls WHERE callee = 'f' ORDER BY caller") ==
        "f|40.0\nmain|40.0\n");
  CHECK(plain("SELECT self_pct, total_pct FROM profile_methods WHERE method = 'main'") ==
        "0.0|90.0\n");
  CHECK(plain("SELECT count(*) FROM latdb_frame") == "3\n");
}

TEST_CASE("a filter on the run reads no other run's profile") {
  const Sandbox box;
  box.ok(R"(latdb ingest "$ROOT"/examples/*.folded)");
  for (const std::string view :
       {"stacks", "frames", "methods", "report", "summary", "calls", "diff", "summary_diff"}) {
    const std::string plan = box.query(
        fmt::format("EXPLAIN QUERY PLAN SELECT * FROM profile_{} WHERE {}", view,
                    view.ends_with("diff") ? "base = 'run' AND head = 'next'" : "run = 'run'"));
    CHECK_CONTAINS(plan, "SEARCH run");
    for (const char* table : {"run", "source", "profile ", "stack", "used", "frame", "latdb_"}) {
      CHECK_MESSAGE(plan.find(fmt::format("SCAN {}", table)) == std::string::npos, plan);
    }
  }
}

TEST_CASE("the profiles of one run add up, if they are of one event") {
  const Sandbox box;
  box.ok(R"(cp "$DATA"/profiles/rperf/profiles/{basic,basic-head,bare,threads-labels}.json .)");
  box.ok("latdb ingest --run both basic.json basic-head.json");
  CHECK(box.query("SELECT total_ms, allocated_objects, profiles FROM profile_summary") ==
        "220.0|27500|2");
  box.write("a.folded", "main;f 3\nmain;g 1\n");
  box.write("b.folded", "main;g 4\n");
  box.ok("latdb ingest --run counts a.folded b.folded");
  CHECK(box.ok("latdb profile report --format tsv") ==
        "method\tself_pct\ttotal_pct\tself_ms\ng\t62.5\t62.5\t\nf\t37.5\t37.5\t\n# summary\n");
  CHECK(box.ok("latdb export --format collapsed") == "main;f 3\nmain;g 5\n");

  CHECK_CONTAINS(box.error("latdb ingest --run both threads-labels.json"),
                 "is of wall (ns), and run 'both' has one of cpu");
  CHECK_CONTAINS(box.error("latdb ingest --run both a.folded"), "cannot be added together");
  CHECK_CONTAINS(box.run("latdb profile diff both counts").err,
                 "warning: base is a profile of cpu");
  // A sum that lacks a term would look like a whole one.
  box.ok("latdb ingest --run both bare.json");
  CHECK(box.query("SELECT total_ms IS NULL, profiles FROM profile_summary WHERE run = 'both'") ==
        "1|3");
}

TEST_CASE("weights that would overflow a run's sum are refused") {
  const Sandbox box;
  box.write("a.folded", "main;f 5000000000000000000\n");
  box.write("b.folded", "main;g 5000000000000000000\n");
  CHECK_CONTAINS(box.error("latdb ingest --run big a.folded b.folded"), "limit of 9e18");
  CHECK_CONTAINS(box.error("cat a.folded b.folded | latdb ingest -"), "limit of 9e18");
}

TEST_CASE("removing a profile removes the frames that only it used") {
  const Sandbox box;
  box.write("a.folded", "main;a 1\n");
  box.write("b.folded", "main;b 1\n");
  box.write("c.folded", "main;c 1\n");
  box.ok("latdb ingest a.folded && latdb ingest --run bc b.folded c.folded");
  const std::string frames =
      "SELECT group_concat(name) FROM (SELECT name FROM latdb_frame ORDER BY 1)";
  CHECK_CONTAINS(box.run("sqlite3 latency.db 'DELETE FROM latdb_stack'").err, "cannot be edited");
  CHECK_CONTAINS(box.run("sqlite3 latency.db 'DELETE FROM latdb_frame'").err, "cannot be edited");
  box.query("DELETE FROM sources WHERE source = 'b.folded'");
  CHECK(box.query(frames) == "a,c,main");
  box.ok("latdb rm a");
  CHECK(box.query(frames) == "c,main");
  box.ok("latdb ingest --run bc --replace a.folded");
  CHECK(box.query(frames) == "a,main");
  CHECK(box.query("SELECT count(*) FROM latdb_stack") == "1");
}

TEST_CASE("the profile commands default to the latest runs that have a profile") {
  const Sandbox box;
  box.write("a.folded", "main;f 3\nmain;g 1\n");
  box.write("b.folded", "main;f 3\nmain;g 3\n");
  box.ok(R"(latdb ingest "$ROOT/examples/run.log")");
  CHECK_CONTAINS(box.error("latdb profile report"), "no run has a profile");
  box.ok("latdb ingest a.folded");
  CHECK_CONTAINS(box.error("latdb profile diff"), "only a has one");
  CHECK_CONTAINS(box.run("latdb report").err, "latdb profile report");
  box.ok(R"(latdb ingest b.folded "$ROOT/examples/next.log")");
  CHECK_CONTAINS(box.error("latdb profile report run"), "the runs with one are b, a");
  CHECK(box.query("SELECT group_concat(profiles, '') FROM (SELECT * FROM runs ORDER BY name)") ==
        "1100");

  const std::string expected =
      "method\tself_pct_base\tself_pct_head\tdelta_pt\nf\t75.0\t50.0\t-25.0\ng\t25.0\t50.0\t25.0\n"
      "# summary\n";
  CHECK(box.ok("latdb profile diff --format tsv") == expected);
  CHECK(box.ok("latdb profile diff a b.folded --format tsv") == expected);
  CHECK_CONTAINS(box.ok("latdb profile report --limit 1 --format tsv"),
                 "f\t50.0\t50.0\t\n(other)\t50.0\t\t\n");
}

TEST_CASE("the diff for people shows time beside shares, and names as text") {
  const Sandbox box;
  // go tool pprof -top gives main.fib 0.82s and 0.75s.
  const std::string table =
      box.ok(R"(latdb profile diff "$DATA"/profiles/pprof/{base,head}.pb.gz | tr -s ' ')");
  CHECK_CONTAINS(table, "58.16% 36.06% -22.10 820 ms 750 ms -8.5% main.fib");
  box.write("p.json", R"({"aggregated_samples":[[[["","\u001b[2J|<b>"]],5]]})");
  CHECK_CONTAINS(box.ok("latdb profile report p.json"), "\\x1b[2J");
  CHECK(box.ok("latdb profile report p.json --format markdown").find("|<b>") == std::string::npos);
}

TEST_CASE("diff points to the profiles, and does not take them for executions") {
  const Sandbox box;
  box.ok(R"(latdb ingest --run a "$ROOT"/examples/run.{log,folded})");
  box.ok(R"(latdb ingest --run b "$ROOT"/examples/next.log)");
  const Outcome before = box.run("latdb diff a b");
  CHECK(before.err.find("profile") == std::string::npos);
  CHECK(before.out.find("2 executions") == std::string::npos);
  box.ok(R"(latdb ingest --run b "$ROOT"/examples/next.folded)");
  const Outcome after = box.run("latdb diff a b");
  CHECK_CONTAINS(after.err, "latdb profile diff");
  CHECK(after.out == before.out);
}

// ./dev bench: latdb beside DuckDB and SQLite, each timed as a whole process.

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "bench/compare/contestants.hpp"
#include "bench/compare/records.hpp"
#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = R"(usage: ./dev bench [--records N] [--rounds N] [PART...]

PART is main, requests, appends, formats, distinct, series, runs, sources or large; the default is all.
`large` takes ten times the records (default 10,000,000), and about 6 GB of disk. Times are medians
of 5 rounds. DuckDB and SQLite are $LATDB_DUCKDB and $LATDB_NEWEST_SQLITE, or else found on PATH.
)";

class Benchmark : public Contestants {
 public:
  using Contestants::Contestants;

  void main_job() {
    print_heading("Work");
    write_records("big.jsonl", {records_});
    auto scores = contest({ingest("big.jsonl"), duckdb_ingest("big.jsonl")});
    print_result("Ingest JSON Lines", scores[0], "DuckDB", scores[1]);
    contest_reports("", duckdb_report("s"));

    write_records("big.csv", {records_});
    const Entry import{
        {sqlite_, "imported.db",
         "CREATE TABLE s (sample_id INTEGER, wall_us INTEGER, kernel_us INTEGER, seq_len INTEGER)",
         ".import --csv --skip 1 big.csv s"},
        "imported.db"};
    scores =
        contest({ingest("big.csv"),
                 duckdb_ingest("big.csv"),
                 import,
                 {latdb({"ingest", "--pack", "--db=packed.db", "big.csv"}).command, "packed.db"}});
    print_result("Ingest CSV", scores[0], "DuckDB", scores[1]);
    print_result("", scores[0], "SQLite `.import`", scores[2]);
    print_result("Ingest CSV with `--pack`", scores[3], "DuckDB", scores[1]);
    if (execute(latdb({"report", "--db=packed.db"}).command).output !=
        execute(latdb({"report"}).command).output) {
      throw Error("packing changed the answer");
    }
    const std::string sizes =
        fmt::format("latdb {}, packed {}, DuckDB {}, SQLite {}", size_of("latency.db"),
                    size_of("packed.db"), size_of("duck.db"), size_of("imported.db"));

    const Score theirs = contest_reports("`latdb report`", duckdb_report("s"));
    scores = contest({shell("SELECT * FROM latency_report")});
    check_agreement(scores[0], theirs);
    print_result("`latency_report` in the `sqlite3` shell", scores[0], "DuckDB", theirs);

    contest_file_reports(duckdb_report("'big.csv'"));
    percentile_from_rows();
    diff();
    fmt::print("\nBytes a sample: {}.\n", sizes);
  }

  void requests() { contest_requests(*this); }
  void appends() { contest_appends(*this); }
  void formats() { contest_formats(*this); }

  void distinct_times() {
    print_heading("Nanosecond times, nearly all distinct");
    Records records{records_};
    records.in_nanoseconds = true;
    write_records("big.csv", records);
    const auto scores = contest({ingest("big.csv"), duckdb_ingest("big.csv")});
    print_result("Ingest", scores[0], "DuckDB", scores[1]);
    contest_reports("Report", duckdb_report("s", "seq_len", "wall_time_ns", 1000));
  }

  void many_series() {
    const Entry eight_series = plain_ingest();
    print_heading("Many series");
    for (const bool as_names : {false, true}) {
      const Records records{records_, 1, as_names ? 10'000U : 30'000U, as_names};
      const std::string title = as_names ? "10,000 names" : "30,000 values of `seq_len`";
      write_records("big.csv", records);
      const auto scores = contest({ingest("big.csv"), eight_series});
      print_result("Ingest, " + title, scores[0], "latdb, 8 series", scores[1]);
      hold_contest({duckdb_ingest("big.csv")}, 1);
      contest_reports("Report, " + title, duckdb_report("s", as_names ? "name" : "seq_len"));
    }
    for (const char* run : {"base", "head"}) {
      write_records("big.csv", {records_ / 4, run[0] == 'b' ? 1U : 2U, 240'000, true});
      execute({latdb_, "ingest", "--db=thin.db", "--run", run, "big.csv"});
    }
    const Entry report = latdb({"report", "--db=thin.db", "head"});
    for (const Words& command :
         {Words{"html", "head", "-o", "page.html"}, Words{"explain", "head"}, Words{"trend"}}) {
      Entry entry = latdb(command);
      entry.command.emplace_back("--db=thin.db");
      const auto scores = hold_contest({entry, report}, 1);
      print_result(fmt::format("`{}`, 240,000 names of ten samples", command[0]), scores[0],
                   "latdb, a report", scores[1]);
    }
  }

  void many_runs() {
    print_heading("2,000 stored runs of 50 series");
    Words all{latdb_, "ingest", "--db", "many.db"};
    for (std::uint64_t run = 0; run < 2000; ++run) {
      all.push_back(fmt::format("r{}.csv", run));
      write_records(all.back(), {5000, run, 50});
    }
    execute(all);
    execute({latdb_, "ingest", "--db", "two.db", "r0.csv", "r1.csv"});
    for (const auto& [work, arguments] :
         {std::pair<std::string, Words>{"Report", {"report", "r1"}},
          {"Diff", {"diff", "r0", "r1"}},
          {"Ingest", {"ingest", "--run", "new", "--replace", "r2.csv"}}}) {
      std::vector<Entry> entries{latdb(arguments), latdb(arguments)};
      entries[0].command.emplace_back("--db=many.db");
      entries[1].command.emplace_back("--db=two.db");
      const auto scores = contest(entries);
      if (scores[0].output != scores[1].output) throw Error("other runs changed the answer");
      print_result(work, scores[0], "latdb, 2 runs", scores[1]);
    }
  }

  void many_sources() {
    print_heading("Many sources and series");
    const auto store = [&](const std::string& database, int files, int series, bool as_one_run) {
      Words command{latdb_, "ingest", "--db", database};
      if (as_one_run) command.emplace_back("--run=all");
      for (int file = 0; file < files; ++file) {
        std::ofstream table(command.emplace_back(fmt::format("s{}.csv", file)));
        table << "name,wall_us\n";
        for (int i = 0; i < series; ++i) {
          table << fmt::format("op{}-{},{}\n", as_one_run ? file : 0, i, 1000 + file + i);
        }
      }
      execute(command);
      return "--db=" + database;
    };
    auto scores = contest({latdb({"export", store("sources.db", 2000, 10, true)}),
                           latdb({"export", store("tenth.db", 200, 10, true)})});
    scores[1].seconds *= 10;
    print_result("Export of 2,000 sources, each with 10 series of its own", scores[0],
                 "latdb on a tenth, times ten", scores[1]);
    scores = contest({latdb({"trend", "--limit=5", store("wide.db", 1000, 300, false)}),
                      latdb({"trend", "--limit=5", store("narrow.db", 1000, 30, false)})});
    scores[1].seconds *= 10;
    print_result("`trend --limit 5` of 1,000 runs of 300 series", scores[0],
                 "latdb on 30 series, times ten", scores[1]);
  }

  void ten_times_the_records() {
    print_heading(with_commas(records_ * 10) + " records");
    write_records("big.csv", {records_ * 10});
    auto scores = contest({ingest("big.csv"), plain_ingest()});
    scores[1].seconds *= 10;
    print_result("Ingest", scores[0], "latdb on a tenth, times ten", scores[1]);
    hold_contest({duckdb_ingest("big.csv")}, 1);
    contest_reports("Report", duckdb_report("s"));
  }

 private:
  // The host's speed drifts, so this is timed in turn with whatever it is the yardstick for.
  Entry plain_ingest() const {
    write_records("plain.csv", {records_});
    return {{latdb_, "ingest", "--db", "plain.db", "plain.csv"}, "plain.db"};
  }

  void percentile_from_rows() const {
    const auto scores = contest(
        {shell("SELECT seq_len, percentile(wall_us, 0.99) AS p FROM samples GROUP BY seq_len"),
         {{sqlite_with_percentile_, "-csv", "-header", "imported.db",
           "SELECT seq_len, percentile(wall_us, 99) AS p FROM s GROUP BY seq_len"}},
         duckdb("SELECT seq_len, quantile_disc(wall_time_us, 0.99) AS p FROM s GROUP BY seq_len")});
    check_agreement(scores[0], scores[1], 0.01);  // SQLite's own interpolates.
    check_agreement(scores[0], scores[2]);
    print_result("`percentile()` over the rows of `samples`", scores[0], "SQLite's own", scores[1]);
    print_result("", scores[0], "DuckDB", scores[2]);
  }

  void diff() const {
    write_records("next.csv", {records_, 2});
    execute({latdb_, "ingest", "next.csv"});
    if (!duckdb_.empty()) execute({duckdb_, "duck.db", "CREATE TABLE t AS FROM 'next.csv'"});
    const auto side = [](std::string_view table) {
      return fmt::format(
          "(SELECT seq_len, quantile_disc(wall_time_us, [0.5, 0.99]) AS q FROM {} GROUP BY "
          "seq_len)",
          table);
    };
    const auto scores =
        contest({latdb({"diff", "big", "next", "--format", "csv"}),
                 duckdb(fmt::format("SELECT seq_len, b.q[1] AS p50_base_us, h.q[1] AS p50_head_us, "
                                    "b.q[2] AS p99_base_us, h.q[2] AS p99_head_us "
                                    "FROM {} AS b JOIN {} AS h USING (seq_len)",
                                    side("s"), side("t")))});
    check_agreement(scores[0], scores[1]);
    print_result("`latdb diff` of two such runs, with verdicts", scores[0], "DuckDB", scores[1]);
  }
};

int run(const Words& arguments) {
  const std::pair<std::string, void (Benchmark::*)()> parts[] = {
      {"main", &Benchmark::main_job},
      {"requests", &Benchmark::requests},
      {"appends", &Benchmark::appends},
      {"formats", &Benchmark::formats},
      {"distinct", &Benchmark::distinct_times},
      {"series", &Benchmark::many_series},
      {"runs", &Benchmark::many_runs},
      {"sources", &Benchmark::many_sources},
      {"large", &Benchmark::ten_times_the_records}};
  std::int64_t records = 10'000'000;
  int rounds = 5;
  Words chosen;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const bool has_number = i + 1 < arguments.size() && is_digits(arguments[i + 1]);
    if (word == "--records" && has_number) {
      records = std::stoll(arguments[++i]);
    } else if (word == "--rounds" && has_number) {
      rounds = std::max(1, std::stoi(arguments[++i]));
    } else if (std::ranges::any_of(parts, [&](const auto& part) { return part.first == word; })) {
      chosen.push_back(word);
    } else {
      fmt::print("{}", usage);
      return word == "--help" ? 0 : 2;
    }
  }

  const fs::path build = fs::read_symlink("/proc/self/exe").parent_path();
  Benchmark benchmark(build, records, rounds);
  const fs::path data = build / "bench-data";
  fs::remove_all(data);
  fs::create_directory(data);
  fs::current_path(data);
  unsetenv("LATDB_DB");
  benchmark.introduce();
  for (const auto& [name, part] : parts) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) (benchmark.*part)();
  }
  fs::remove_all(data);
  return 0;
}

}  // namespace
}  // namespace latdb::bench

int main(int argc, char** argv) {
  try {
    return latdb::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 2;
  }
}

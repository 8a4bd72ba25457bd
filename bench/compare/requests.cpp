// A day of a web service's log: storing it, and the questions that its series do not answer.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/compare/contestants.hpp"
#include "bench/compare/records.hpp"
#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

// DuckDB works on the milliseconds as it stores them, and only its results become microseconds.
// `keys` are as SELECT takes them, and `shown` turns them into latdb's columns.
std::string duckdb_slice(std::string_view keys, std::string_view value = "latency_ms",
                         std::string_view from = "s",
                         std::string_view shown = "* EXCLUDE (q, mean, std)") {
  return fmt::format(
      "SELECT {3}, round(q[1] * 1000) AS p50_us, round(q[2] * 1000) AS p95_us, round(q[3] * 1000) "
      "AS p99_us, mean * 1000 AS mean_us, std * 1000 AS std_us FROM (SELECT {0}, count(*) AS n, "
      "quantile_disc({1}, [0.5, 0.95, 0.99]) AS q, avg({1}) AS mean, stddev_pop({1}) AS std FROM "
      "{2} GROUP BY ALL)",
      keys, value, from, shown);
}

constexpr std::string_view route = "route AS name";

struct Question {
  Words options;
  std::string sql;
  std::size_t key_columns = 1;
};

// Cutting the epoch's microseconds spares DuckDB its time zones.
Question by_window(const std::string& length, std::int64_t seconds) {
  return {
      {"--every", length},
      duckdb_slice(fmt::format("route AS name, epoch_us(timestamp) // {}000000 AS place", seconds),
                   "latency_ms", "s",
                   fmt::format("name, strftime(make_timestamp(place * {}000000), "
                               "'%Y-%m-%dT%H:%M:%SZ') AS window_start, n",
                               seconds)),
      2};
}

class RequestContest {
 public:
  explicit RequestContest(const Contestants& all) : all_(all) {}

  void store() const {
    write_requests("big.csv", all_.records());
    const auto scores = all_.contest(
        {all_.ingest("big.csv"),
         all_.duckdb_ingest("big.csv"),
         {all_.latdb({"ingest", "--pack", "--db=packed.db", "big.csv"}).command, "packed.db"}});
    print_result("Ingest", scores[0], "DuckDB", scores[1]);
    print_result("Ingest with `--pack`", scores[2], "DuckDB", scores[1]);
    all_.contest_reports("Report", duckdb_slice(route));
    all_.contest_file_reports(duckdb_slice(route, "latency_ms", "'big.csv'"));
    all_.contest_file_reports(duckdb_slice("host", "latency_ms", "'big.csv'"), {"--by", "host"});
  }

  void ask_rows() const {
    const auto p99 = [&](const std::string& database, std::string_view run) {
      Entry entry =
          all_.shell(fmt::format("SELECT name, percentile(wall_us, 0.99) AS p99_us FROM samples "
                                 "WHERE run = '{}' GROUP BY name",
                                 run));
      std::ranges::replace(entry.command, std::string("latency.db"), database);
      return entry;
    };
    write_requests("other.csv", all_.records() / 5, 4);
    for (const char* database : {"--db=packed.db", "--db=other.db"})
      execute(all_.latdb({"ingest", database, "other.csv"}).command);
    const auto scores = all_.contest({p99("packed.db", "big"), p99("latency.db", "big"),
                                      p99("packed.db", "other"), p99("other.db", "other")});
    check_agreement(scores[0], scores[1]);
    check_agreement(scores[2], scores[3]);
    print_result("`percentile()` over `samples` of the packed run, in the shell", scores[0],
                 "latdb, its rows", scores[1]);
    std::vector<Entry> own;
    for (const char* database : {"packed.db", "latency.db"})
      own.push_back(all_.latdb({"sql", "--db", database, p99(database, "big").command.back()}));
    const auto in_latdb = all_.contest(own);
    print_result("The same in `latdb sql`", in_latdb[0], "latdb, its rows", in_latdb[1]);
    print_result("In the shell, of a fifth as many rows beside the packed run", scores[2],
                 "latdb, those alone", scores[3]);
  }

  Entry report(const Question& question, const std::string& database = "latency.db") const {
    Words command{"report", "--format=csv", "--db=" + database};
    command.insert(command.end(), question.options.begin(), question.options.end());
    return all_.latdb(command);
  }

  // Returns latdb's score and DuckDB's.
  std::vector<Score> ask(const Question& question,
                         const std::string& database = "latency.db") const {
    std::vector<Score> scores =
        all_.contest({report(question, database), all_.duckdb(question.sql)});
    check_agreement(scores[0], scores[1], 0, question.key_columns);
    print_result(fmt::format("`report {}`{}", fmt::join(question.options, " "),
                             database == "latency.db" ? "" : ", packed"),
                 scores[0], "DuckDB", scores[1]);
    return scores;
  }

  void slice() const {
    const Question by_host{{"--by", "host"}, duckdb_slice("host")};
    const std::vector<Score> whole = ask(by_host);
    ask(by_host, "packed.db");
    const auto in_shell = all_.contest({all_.shell(
        "SELECT labels ->> 'host' AS host, sum(n) AS n, percentile(wall_dist, 0.99) AS p99_us "
        "FROM slices('big', '--by host') GROUP BY 1")});
    check_agreement(whole[0], in_shell[0]);
    print_result("The same from `slices()` in the `sqlite3` shell", in_shell[0], "DuckDB",
                 whole[1]);
    ask({{"--by", "customer"}, duckdb_slice("customer")});
    ask({{"--metric", "db_ms"}, duckdb_slice(route, "db_ms")});
    ask(by_window("1h", 3600));
    ask(by_window("1s", 1));
    ask({{"--where", "region=eu"}, duckdb_slice(route, "latency_ms", "s WHERE region = 'eu'")});
    const Question window{
        {"--since", "2026-03-01T12:00Z", "--until", "2026-03-01T12:10Z"},
        duckdb_slice(
            route, "latency_ms",
            "s WHERE timestamp >= '2026-03-01 12:00:00Z' AND timestamp < '2026-03-01 12:10:00Z'")};
    ask(window);
    // The host's speed drifts, so these two are timed in turn as well.
    const auto in_turn = all_.contest({report(window), report(by_host)});
    print_result("", in_turn[0], "latdb, `--by host`", in_turn[1]);
  }

  // Beside what a user would ask instead: each field's percentiles, one query after another.
  void explain() const {
    std::string queries;
    for (const char* key : {"route", "status", "host", "customer", "region", "floor(log2(db_ms))",
                            "epoch_us(timestamp) // 300000000"}) {
      queries += fmt::format("SELECT {}, quantile_disc(latency_ms, 0.99) FROM s GROUP BY 1;", key);
    }
    const auto scores = all_.contest({all_.latdb({"explain", "big"}), all_.duckdb(queries)});
    print_result("`explain`, with nothing to find", scores[0], "DuckDB, a p99 by each of 7 fields",
                 scores[1]);
    write_requests("incident.csv", all_.records(), 3, /*has_causes=*/true);
    execute(all_.latdb({"ingest", "--db=incident.db", "incident.csv"}).command);
    const Score found =
        all_.contest({all_.latdb({"explain", "--db=incident.db", "--format=csv"})})[0];
    for (const char* cause : {",host=h07,", ",customer=c123 && ts>=2026-03-01T12:", ",stretch,"}) {
      if (!contains(found.output, cause))
        throw Error("explain did not find {}:\n{}", cause, found.output);
    }
    print_result("`explain`, with a slow host, an incident and an outage", found,
                 "DuckDB, as above", scores[1]);
    std::filesystem::remove("incident.csv");
    std::filesystem::remove("incident.db");
  }

  void diff() const {
    write_requests("big.csv", all_.records(), 2);
    execute(all_.latdb({"ingest", "--run=next", "big.csv"}).command);
    Entry load = all_.duckdb_ingest("big.csv");
    load.command.back() = "CREATE TABLE t AS FROM 'big.csv'";
    if (!load.command.front().empty()) execute(load.command);
    const auto side = [](std::string_view table) {
      return fmt::format(
          "(SELECT host, quantile_disc(latency_ms, [0.5, 0.99]) AS q FROM {} GROUP BY host)",
          table);
    };
    const auto scores = all_.contest(
        {all_.latdb({"diff", "big", "next", "--by=host", "--format=csv"}),
         all_.duckdb(fmt::format(
             "SELECT host, round(b.q[1] * 1000) AS p50_base_us, round(h.q[1] * 1000) AS "
             "p50_head_us, round(b.q[2] * 1000) AS p99_base_us, "
             "round(h.q[2] * 1000) AS p99_head_us FROM {} AS b JOIN {} AS h USING (host)",
             side("s"), side("t")))});
    check_agreement(scores[0], scores[1]);
    print_result("`diff --by host` of two such runs, with verdicts", scores[0], "DuckDB",
                 scores[1]);
    const auto beside_file =
        all_.contest({all_.latdb({"diff", "big", "big.csv", "--by=host", "--format=csv"}),
                      all_.latdb({"report", "big.csv", "--by=host"})});
    check_agreement(beside_file[0], scores[1]);
    print_result("The same of the stored run and the other's file", beside_file[0],
                 "latdb, a report on that file", beside_file[1]);
    print_result("`explain` of the two", all_.contest({all_.latdb({"explain", "big", "next"})})[0],
                 "latdb, that `diff`", scores[0]);
  }

 private:
  const Contestants& all_;
};

}  // namespace

void contest_requests(const Contestants& all) {
  print_heading("A log of requests");
  const RequestContest contest(all);
  contest.store();
  const std::string sizes = fmt::format("latdb {}, packed {}, DuckDB {}", all.size_of("latency.db"),
                                        all.size_of("packed.db"), all.size_of("duck.db"));
  contest.slice();
  contest.ask_rows();
  contest.explain();
  contest.diff();
  fmt::print("\nBytes a sample: {}.\n", sizes);
}

}  // namespace latdb::bench

// INSERT INTO samples, from a client without the extension.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct Inserting : Sandbox {
  Inserting() { ok("latdb init"); }

  std::string client(const std::string& sql, const char* database = "latency.db") const {
    return fmt::format("{} -bail {} 'PRAGMA trusted_schema = OFF' {}", shell, database,
                       shell_quote(sql));
  }
  std::string plain(const std::string& sql) const { return ok(client(sql)); }

  // Request i comes i seconds into the hour and takes i us. Three series take turns.
  static std::string requests(int first, int last) {
    return fmt::format(
        R"(WITH RECURSIVE request (i) AS (SELECT {} UNION ALL SELECT i + 1 FROM request WHERE i < {})
        INSERT INTO samples (run, name, ts, wall_us, failed, extra)
        SELECT 'r', 'op' || (i % 3), 1772355600 + i, i, i % 50 = 0, json_object('host', 'h' || (i % 2))
        FROM request)",
        first, last);
  }

  // That run `r` holds just those requests, once each, and that all is sound.
  void check_holds(std::int64_t first, std::int64_t last, const char* file = "latency.db") const {
    const std::int64_t n = last - first + 1;
    for (const char* selection : {"--by seq_len", "--by seq_len --where 'host=h*'"}) {
      const TsvRow row =
          parse_tsv(ok(fmt::format("latdb --db {} report r {} --format tsv", file, selection)))
              .at(0);
      CHECK(row.at("n") == std::to_string(n));
      CHECK(row.at("total_us") == std::to_string((first + last) * n / 2));
      CHECK(row.at("p99_us") == std::to_string(first - 1 + (99 * n + 99) / 100));
    }
    ok(fmt::format("latdb --db {} check", file));
  }

  std::string shell = "sqlite3";
};

}  // namespace

TEST_CASE_FIXTURE(Inserting, "inserted samples give what the same records in a file do") {
  plain(requests(1, 600));
  ok(R"sh(seq 600 | awk '{ printf "ts=%d name=op%d wall_us=%d failed=%d host=h%d\n",
            1772355600 + $1, $1 % 3, $1, $1 % 50 == 0, $1 % 2 }' >r.log; latdb --db file.db ingest r.log)sh");
  for (const char* command :
       {"report", "report --by host --every 5m", "hist", "slowest --format csv | cut -d, -f1",
        "explain --format csv", "diff r r", "trend", "export | cut -d, -f3-12 | sort",
        "report --slo 300us", "sql 'SELECT * FROM latency_report'",
        "sql 'SELECT name, series, samples FROM runs'"}) {
    CAPTURE(command);
    CHECK(ok(fmt::format("latdb {}", command)) ==
          ok(fmt::format("latdb --db file.db {}", command)));
  }
  ok("latdb html -o page.html; latdb check");
  // op1 has 1, 4 and so on up to 598.
  CHECK(plain("SELECT n, n_failed, min_us, p50_us, p95_us, p99_us, max_us, mean_us, total_us, "
              "failed_pct, round(std_us * std_us * 100) FROM latency_summary WHERE name = 'op1'") ==
        "200|4|1|298|568|592|598|299.5|59900|2.0|2999925.0\n");
  CHECK(plain("SELECT source, format FROM sources") == "sql|sql\n");
}

TEST_CASE("values are taken as programs and CSV files spell them") {
  for (const std::string& shell : sqlite_shells()) {
    Inserting box;
    box.shell = shell;
    box.ok(R"(echo '{"name":"7","seq_len":128,"wall_us":1,"a":"é \"q\" \\","gpu":8,"on":true}' |
              latdb ingest - --run 42 --label a --label gpu --label on)");
    box.plain(R"(INSERT INTO samples VALUES
      (42, '', 7, '128', '{"on": true, "gpu": 8, "none": null, "a": "\u00e9 \"q\" \\"}', 3.0,
       '2026-03-01 10:00:00.000125+01:00', '2.0', '', '', '', 'True', ' { "py": 3.10 } ', ''),
      ('42', 'other', NULL, NULL, NULL, NULL, '2026-03-01', NULL, 0.5, 1, 2, 1.0, '{}', NULL))");
    CHECK(
        box.plain("SELECT source, name, quote(seq_len), labels, quote(sample_id), "
                  "printf('%.6f', ts), quote(wall_us), quote(kernel_us), failed, quote(extra) "
                  "FROM samples WHERE source <> 'stdin' ORDER BY id") ==
        R"(sql|7|128|{"a":"é \"q\" \\","gpu":"8","on":"true"}|3|1772355600.000125|2|NULL|1|'{"py":3.10}')"
        "\nother|latency|NULL|{}|NULL|1772323200.000000|NULL|0.5|1|NULL\n");
    CHECK(box.query("SELECT n, n_failed, max_us FROM latency_summary WHERE name = '7'") == "2|1|2");
    box.ok("latdb check");
  }
}

TEST_CASE("numbers in names and labels, and zones, mean the same from every client") {
  for (const std::string& shell : sqlite_shells()) {
    Inserting box;
    box.shell = shell;
    box.plain(R"(INSERT INTO samples (run, name, labels, ts, extra) VALUES
      (7.0, 200.0, '{"rate": 0.3333333333333333, "lr": 1e-05}', '2026-03-01T10:00:00+0100', NULL),
      ('7', '200', '{"lr":1e-05,"rate":0.3333333333333333}', '2026-03-01 03:00:00.0-06', '{"a":"\ud83d\ude00"}'))");
    CHECK(box.plain("SELECT run, name, labels, ts, count(*) FROM samples GROUP BY 1, 2, 3, 4") ==
          "7|200|{\"lr\":\"1e-05\",\"rate\":\"0.3333333333333333\"}|1772355600|2\n");
  }
}

TEST_CASE("beside a packed run, inserted samples keep their order") {
  for (const std::string& shell : sqlite_shells()) {
    const Inserting box;
    box.plain(
        "INSERT INTO samples (run, wall_us) SELECT 'r', value * 7919 % 1009 "
        "FROM generate_series(1, 500)");
    const std::string order =
        shell +
        R"( latency.db ".load '$LIB'" "SELECT hex(wall_order) FROM distributions WHERE run = 'r'")";
    const std::string alone = box.ok(order);
    box.ok("seq 500 | latdb ingest - --unit us --pack");
    CHECK(box.ok(order) == alone);
  }
}

TEST_CASE("a bad value is refused, and nothing of its statement stays") {
  for (const std::string& shell : sqlite_shells()) {
    Inserting box;
    box.shell = shell;
    box.ok("seq 3 | latdb ingest - --run r --unit us; cp latency.db before.db");
    for (const auto& [column, value, message] : std::initializer_list<std::array<const char*, 3>>{
             {"wall_us", "-1", "not negative"},
             {"wall_us", "'12ms'", "finite numbers"},
             {"kernel_us", "1e999", "finite numbers"},
             {"mem_read", "x'00'", "finite numbers"},
             {"ts", "'now'", "or a date"},
             {"ts", "'2026-02-30 10:00'", "must exist"},
             {"ts", "'2026-03-01 10:00 CET'", "must exist"},
             {"ts", "1772355600000", "in seconds"},
             {"failed", "2", "0 or 1"},
             {"sample_id", "1.5", "an integer"},
             {"seq_len", "'long'", "an integer"},
             {"name", "x'00'", "must be text"},
             {"labels", "'gpu=1'", "JSON object"},
             {"labels", "'[{}]'", "flat JSON object"},
             {"labels", R"('{"a":[1]}')", "flat JSON object"},
             {"labels", R"('{"a":1,"a":2}')", "repeated keys"},
             {"labels", R"('{"a":"\u0001"}')", "control characters"},
             {"extra", "'[{}]'", "JSON object"},
             {"extra", "'{\"a\":'", "malformed JSON"},
             {"extra", R"('{"a":[9e999]}')", "infinity"},
             {"extra", R"('{"a":"\ud83d"}')", "surrogate"},
             {"source", "'stdin'", "read from a file"},
             {"id", "9", "sample_id"}}) {
      for (const char* insert : {"INSERT", "INSERT OR IGNORE", "REPLACE"}) {
        const Outcome outcome = box.run(box.client(fmt::format(
            "{} INTO samples (run, {}) VALUES ('new', NULL), ('r', {})", insert, column, value)));
        CHECK_CONTAINS(outcome.err, message);
      }
    }
    CHECK_CONTAINS(box.run(box.client("INSERT INTO samples (wall_us) VALUES (1)")).err, "its run");
    box.ok("cmp latency.db before.db");
  }
}

TEST_CASE_FIXTURE(Inserting, "what only newer SQLite takes for JSON is never stored") {
  shell = sqlite_shells().back();
  plain(requests(1, 1));
  for (const char* sql :
       {"INSERT INTO samples (run, extra, labels) VALUES ('r', '{a: NaN}', '{b: 1,}')",
        "UPDATE samples SET extra = '{''a'': 1}'", "UPDATE runs SET tags = '{a: ''b''}'"}) {
    run(client(sql));
    ok("latdb check");
  }
}

TEST_CASE_FIXTURE(Inserting, "series that come in turns still lie in long ranges") {
  plain(requests(1, 13'000));
  CHECK(std::stoi(plain("SELECT count(*) FROM latdb_segment")) <= 6);
  CHECK(
      plain("SELECT count(*) FROM (SELECT wall_us - lag(wall_us) OVER (PARTITION BY name ORDER BY "
            "id) AS step FROM samples) WHERE step <> 3") == "0\n");
  check_holds(1, 13'000);
}

TEST_CASE_FIXTURE(Inserting, "inserting goes on after whatever else changed the database") {
  int last = 0;
  for (const char* change :
       {"latdb check --repair", "seq 5000 | latdb ingest - --run other --unit us", "latdb pack r",
        "seq 9000 | latdb ingest - --run packed --pack --unit us", "latdb unpack --keep 0",
        "latdb rm other", "latdb pack packed; latdb pack r --until 100s",
        "latdb unpack --keep 0"}) {
    CAPTURE(change);
    ok("latdb sql " + shell_quote(requests(last + 1, last + 900)));
    last += 900;
    ok(change);
    check_holds(1, last);
    CHECK(query("SELECT count(*) = count(DISTINCT id) FROM samples") == "1");
  }
  plain("DELETE FROM samples WHERE run = 'r' AND wall_us > 100;" + requests(101, 200));
  check_holds(1, 200);
}

TEST_CASE_FIXTURE(Inserting, "a merge or an export brings only what was inserted since") {
  for (const int first : {1, 301, 601}) {
    plain(requests(first, first + 299));
    ok("latdb export r -o r.csv; for again in 1 2; do latdb --db merged.db merge latency.db; "
       "latdb --db read.db ingest r.csv; done");
    for (const char* copy : {"merged.db", "read.db"}) check_holds(1, first + 299, copy);
  }
  ok("latdb --db host.db init; " + client(requests(901, 1000), "host.db"));
  ok("latdb rm r --until 1772356100; " + client(requests(1001, 1100)));
  ok("latdb --db merged.db merge latency.db host.db");
  check_holds(1, 1100, "merged.db");
}

TEST_CASE_FIXTURE(Inserting, "equal samples without dates are new ones to a merge") {
  for (const char* count : {"2", "4"}) {
    plain("INSERT INTO samples (run, wall_us) VALUES ('r', 5), ('r', 5)");
    ok("latdb --db merged.db merge latency.db");
    CHECK(ok("sqlite3 merged.db 'SELECT samples, sources FROM runs'") ==
          fmt::format("{}|1\n", count));
  }
}

TEST_CASE_FIXTURE(Inserting, "a merge never takes an edited sample for a new one") {
  for (const char* edit :
       {"UPDATE latdb_series SET name = name || '!'", "UPDATE samples SET wall_us = wall_us * 1000",
        "UPDATE samples SET wall_us = 0 WHERE wall_us = 50"}) {
    CAPTURE(edit);
    ok("rm -f *.db; latdb init");
    plain(requests(1, 100));
    ok("latdb --db merged.db merge latency.db");
    plain(std::string(edit) + ";" + requests(101, 110));
    CHECK_CONTAINS(error("latdb --db merged.db merge latency.db"), "first remove the source 'sql'");
    check_holds(1, 100, "merged.db");
  }
}

TEST_CASE_FIXTURE(Inserting, "a merge follows deletes and inserts on both sides, without dates") {
  const auto step = [&](const std::string& sql, const char* database = "latency.db") {
    ok(client(sql, database) +
       "; latdb --db merged.db merge latency.db; latdb --db merged.db check");
    return ok("sqlite3 merged.db 'SELECT count(*), sum(wall_us) FROM samples'");
  };
  const std::string insert = "INSERT INTO samples (run, wall_us) VALUES ";
  CHECK(step(insert + "('r', 1), ('r', 999), ('r', 3)") == "3|1003\n");
  CHECK(step("DELETE FROM samples WHERE wall_us = 999;" + insert + "('r', 4)") == "4|1007\n");
  CHECK(step(insert + "('r', 5)", "merged.db") == "5|1012\n");
  CHECK(step(insert + "('r', 5)") == "6|1017\n");
  // A spool that is emptied after each merge, and filled with the same values.
  for (const char* held : {"8|1020\n", "10|1023\n"})
    CHECK(step("DELETE FROM samples;" + insert + "('r', 1), ('r', 2)") == held);
}

TEST_CASE_FIXTURE(Inserting, "init leaves a database as it is, and refuses another's") {
  plain(requests(1, 3));
  ok("cp latency.db before.db; latdb init; cmp latency.db before.db");
  ok("sqlite3 mine.db 'CREATE TABLE t (x)'");
  CHECK_CONTAINS(error("latdb --db mine.db init"), "not a latdb database");
}

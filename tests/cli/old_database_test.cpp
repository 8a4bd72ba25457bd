// The committed database of each format version. tests/data/databases/make.sh makes one.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

int current_format_version(const Sandbox& box) {
  return std::stoi(
      box.ok("seq 3 | latdb --db fresh.db ingest - --unit us;"
             "sqlite3 fresh.db 'PRAGMA user_version'"));
}

}  // namespace

TEST_CASE("a database of each format version opens, and merges, with all that it held") {
  const Sandbox box;
  const int current = current_format_version(box);
  for (int version = 1; version <= current; ++version) {
    for (const char* take : {"cp old.db latency.db", "latdb merge old.db"}) {
      box.ok(fmt::format(R"(rm -f latency.db; cp "$DATA/databases/v{0}.db" old.db; {1}
                            latdb check; cmp old.db "$DATA/databases/v{0}.db")",
                         version, take));
      CHECK(box.query("SELECT run, name, seq_len, n, n_failed, p50_us, p99_us FROM latency_report "
                      "ORDER BY run") ==
            "base|latency||200|0|100|198\nhead|get|128|3|1|1500|2000.5");
      CHECK(box.query("SELECT sum(wall_us), count(*), max(extra) FROM samples") ==
            R"(24600.5|204|{"user":"bo"})");
      CHECK(box.query("SELECT created_at, tags, sources FROM runs WHERE name = 'base'") ==
            R"(2026-03-01T00:00:00.000Z|{"commit":"3f2a"}|2)");
      CHECK(box.query("SELECT self_pct FROM profile_report WHERE method = 'parse'") == "75.0");
      CHECK(box.query("SELECT pattern, stat, budget FROM budgets") == "get|p99|20%");
    }
  }
}

TEST_CASE("sql/ makes the schema that was released under the current format version") {
  const Sandbox box;
  const Outcome difference = box.run(fmt::format(
      R"(cp "$DATA/databases/v{}.db" released.db
         schema() {{ sqlite3 "$1" 'SELECT sql FROM sqlite_schema ORDER BY name'; }}
         diff <(schema released.db) <(schema fresh.db))",
      current_format_version(box)));
  CHECK_MESSAGE(difference.status == 0,
                "a change to sql/ needs a new version; see docs/format.md\n", difference.out);
}

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cstdlib>

#include "ext/functions/register.hpp"
#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* debian_python = "/usr/bin/python3";
// SQLite's own percentile() gives 10.1 for this.
constexpr const char* telling_query =
    "SELECT percentile(column1, 0.99), median(column1), percentile_disc(column1, 0.99)"
    " FROM (VALUES (10), (20))";

void check_loading_in(std::string_view shell) {
  const Sandbox sandbox;
  sandbox.ok("cp \"$LIB\" latdb.so; cp \"$LIB\" latdb-linux-x86_64.so");
  const auto run = [&](std::string_view load, std::string_view sql) {
    sandbox.write("script.sql", fmt::format("{}\n{};\n", load, sql));
    return sandbox.run(fmt::format("{} {} -init /dev/null -batch -bail < script.sql", "$HOST",
                                   shell_quote(shell)));
  };
  const std::string by_sql = "SELECT 1 WHERE load_extension('./latdb.so');\n";
  for (const std::string& load : std::vector<std::string>{
           ".load ./latdb.so", ".load ./latdb\n.load ./latdb", ".load ./latdb-linux-x86_64.so",
           ".load ./latdb.so sqlite3_latdb_init", by_sql, fmt::format("{0}{0}{0}", by_sql),
           ".load ./latdb-linux-x86_64.so\n" + by_sql}) {
    CAPTURE(load);
    const Outcome outcome = run(load, telling_query);
    CHECK(outcome.err + outcome.out == "20|15.0|20\n");
  }
  CHECK(run(by_sql,
            "PRAGMA trusted_schema = 0;"
            "CREATE VIEW v AS SELECT quantile(n, 1) FROM histogram_bins((SELECT log_histogram(7)));"
            "SELECT * FROM v")
            .out == "1\n");
  CHECK_CONTAINS(run(by_sql, "SELECT percentile(1, 99)").err, "did you mean 0.99?");
  CHECK_CONTAINS(run(by_sql, "SELECT median(1, 2)").err, "wrong number of arguments");
}

}  // namespace

TEST_CASE("the library loads in the stock shell, in every way") { check_loading_in("sqlite3"); }

TEST_CASE("the library loads in the shell that LATDB_NEWEST_SQLITE names" *
          doctest::skip(std::getenv("LATDB_NEWEST_SQLITE") == nullptr)) {
  check_loading_in(std::getenv("LATDB_NEWEST_SQLITE"));
}

TEST_CASE("the library loads in Debian's Python" *
          doctest::skip(access(debian_python, X_OK) != 0)) {
  const std::string program = fmt::format(
      "import sqlite3, sys\n"
      "db = sqlite3.connect(':memory:')\n"
      "db.enable_load_extension(True)\n"
      "db.load_extension(sys.argv[1])\n"
      "print(db.execute('{}').fetchall())",
      telling_query);
  CHECK(Sandbox().ok(fmt::format("{} {} -c {} \"$LIB\"", "$HOST", debian_python,
                                 shell_quote(program))) == "[(20, 15.0, 20)]\n");
}

TEST_CASE("the library exports only its entry points and does not link SQLite") {
  const Sandbox sandbox;
  CHECK(sandbox.ok("nm -D --defined-only \"$LIB\" | cut -d ' ' -f 3") ==
        "sqlite3_extension_init\nsqlite3_latdb_init\n");
  const std::string needs = sandbox.ok("nm -D -u \"$LIB\"; readelf -d \"$LIB\" | grep NEEDED");
  CHECK(needs.find("sqlite") == std::string::npos);
}

TEST_CASE_FIXTURE(Connection, "another extension's percentile() is replaced, or loading fails") {
  const auto other = [](sqlite3_context* context, int, sqlite3_value**) {
    sqlite3_result_int(context, -1);
  };
  sqlite3_create_function(handle(), "percentile", 2, SQLITE_UTF8, nullptr, other, nullptr, nullptr);

  sqlite3_stmt* running = nullptr;
  sqlite3_prepare_v2(handle(), "SELECT 1", -1, &running, nullptr);
  sqlite3_step(running);
  CHECK(latdb::ext::register_functions(handle()) == SQLITE_BUSY);
  sqlite3_finalize(running);

  CHECK(latdb::ext::register_functions(handle()) == SQLITE_OK);
  CHECK(query(telling_query) == "20|15.0|20");
}

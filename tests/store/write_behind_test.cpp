#include "src/store/file/write_behind.hpp"

#include <doctest/doctest.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>

#include "src/store/file/database.hpp"
#include "tests/support/sandbox.hpp"

namespace latdb {
namespace {

// Ten megabytes, in rows whose n runs from 1 to 10,000.
constexpr const char* fill_table =
    "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 10000) "
    "INSERT INTO t SELECT n, zeroblob(1000) FROM numbers";

struct WritingBehind : testing::Sandbox {
  WritingBehind() { ok("sqlite3 a.db 'CREATE TABLE t (n, padding); INSERT INTO t VALUES (7, 7)'"); }

  Database open() const {
    return {path("a.db"), SQLITE_OPEN_READWRITE, {}, write_behind_file_system()};
  }
  std::string seen_by_the_shell() const {
    return ok("sqlite3 a.db 'PRAGMA integrity_check; SELECT sum(n) FROM t'");
  }
};

TEST_CASE_FIXTURE(WritingBehind, "pages that are put off read back, and are stored by the commit") {
  Database database = open();
  for (const char* setting : {"PRAGMA synchronous = FULL", "PRAGMA synchronous = OFF",
                              "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 10"}) {
    database.execute_script(std::string(setting) + "; BEGIN; DELETE FROM t; " + fill_table);
    database.execute("UPDATE t SET n = 2 * n");
    CHECK(database.value("SELECT sum(n) FROM t").integer() == 100'010'000);
    database.execute("COMMIT");
    CHECK(seen_by_the_shell() == "ok\n100010000\n");
  }
}

TEST_CASE_FIXTURE(WritingBehind, "a rollback undoes pages that are put off") {
  Database database = open();
  database.execute_script(std::string("BEGIN; UPDATE t SET n = 0; ") + fill_table + "; ROLLBACK");
  CHECK(seen_by_the_shell() == "ok\n7\n");
}

TEST_CASE_FIXTURE(WritingBehind,
                  "after a failed write nothing commits, though the cause has gone") {
  {
    Database database = open();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{1'000'000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    CHECK_THROWS(database.execute_script(std::string("BEGIN; ") + fill_table));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    CHECK_THROWS(database.execute_script("INSERT INTO t VALUES (1, 1)"));
    CHECK_THROWS(database.execute("COMMIT"));
  }
  CHECK(seen_by_the_shell() == "ok\n7\n");
}

}  // namespace
}  // namespace latdb

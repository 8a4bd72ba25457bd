#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

// What the page shows is tested in a browser, in tests/browser/.

TEST_CASE_FIXTURE(Sandbox, "html never writes over the database or an input") {
  write("a.csv", "wall_us\n5\n");
  ok("latdb ingest a.csv; ln -s a.csv link.html");
  CHECK_CONTAINS(error("latdb html -o ./latency.db"), "is the database");
  CHECK_CONTAINS(error("latdb html a a.csv -o link.html"), "is an input");
  CHECK_CONTAINS(error("latdb html - -o a.csv <a.csv"), "is an input");
  CHECK(read("a.csv") == "wall_us\n5\n");
  CHECK(query("SELECT wall_us FROM samples") == "5");
}

TEST_CASE_FIXTURE(Sandbox, "html leaves the page before as it was when it fails") {
  write("a.csv", "wall_us\n5\n");
  write("page.html", "before");
  CHECK_CONTAINS(error("latdb html a.csv --name typo -o page.html"), "the names are latency");
  CHECK(read("page.html") == "before");
  CHECK(ok("ls -A") == "a.csv\npage.html\n");
  CHECK_CONTAINS(error("latdb html a.csv"), "--output is required");
}

TEST_CASE_FIXTURE(Sandbox, "the same runs give the same page, in a file or on stdout") {
  ok("latdb ingest $ROOT/examples/run.log $ROOT/examples/next.log");
  ok("latdb html run next -o page.html");
  CHECK(ok("latdb html run next -o -") == read("page.html"));
  CHECK_CONTAINS(read("page.html"), "default-src 'none'");
}

TEST_CASE_FIXTURE(Sandbox, "a page of too many series keeps the worst, and says so") {
  ok("seq 4000 | awk 'BEGIN { print \"name,wall_us\" } { printf \"%0280d,%d\\n\", $1, $1 }' | "
     "latdb ingest -");
  CHECK_CONTAINS(run("latdb html -o page.html").err, "of 4,000 series");
  CHECK(read("page.html").size() < 2'000'000);
  CHECK(ok("grep -o -e 0004000 -e '0000001\"' page.html") == "0004000\n");
  CHECK(ok("latdb html --all -o - | grep -o '0000001\"'") == "0000001\"\n");
}

TEST_CASE_FIXTURE(Sandbox, "a page of a vast profile stays under 2 MB") {
  ok("seq 10000 | awk '{ printf \"main;%0200d;leaf %d\\n\", $1, $1 }' >wide.folded");
  const std::string page = ok("latdb html wide.folded -o -");
  CHECK(page.size() < 2'000'000);
  CHECK(page.find("\"is_pruned\":1") != std::string::npos);
  CHECK(page.find("0010000\"") != std::string::npos);
}

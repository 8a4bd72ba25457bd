#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

std::string printed(const std::string& format, const std::string& sql) {
  return Sandbox().ok("latdb sql --format " + format + " " + shell_quote(sql));
}

}  // namespace

TEST_CASE("the formats for programs keep full precision, and the table is readable") {
  const std::string sql =
      "SELECT 9007199254740993 AS id, 0.1 + 0.2 AS x, 1500 AS p50_us, NULL AS none";
  CHECK(printed("tsv", sql) ==
        "id\tx\tp50_us\tnone\n9007199254740993\t0.30000000000000004\t1500\t\n");
  CHECK(printed("csv", sql) == "id,x,p50_us,none\n9007199254740993,0.30000000000000004,1500,\n");
  CHECK(printed("json", sql) ==
        "[{\"id\":9007199254740993,\"x\":0.30000000000000004,\"p50_us\":1500,\"none\":null}]\n");
  CHECK(printed("table", sql) ==
        "              id                    x   p50_us  none\n"
        "9007199254740993  0.30000000000000004  1.50 ms  -\n");
  CHECK(printed("markdown", "SELECT 'a' AS name, 12 AS n") ==
        "| name |   n |\n| ---- | --: |\n| a    |  12 |\n");
}

TEST_CASE("an expression that ends in a time's name is no time") {
  CHECK(printed("table", "SELECT 1e6/mean_us, t.mean_us FROM (SELECT 2000 AS mean_us) AS t") ==
        "1e6/mean_us  mean_us\n      500.0  2.00 ms\n");
}

TEST_CASE("no rows still give a header or an empty array") {
  CHECK(printed("csv", "SELECT 1 AS a WHERE 0") == "a\n");
  CHECK(printed("json", "SELECT 1 AS a WHERE 0") == "[]\n");
}

TEST_CASE("text stays text in every format") {
  const std::string sql = R"(SELECT '=a,"b"|<i>*\' || char(9, 10, 27) || '[31m' AS t)";
  CHECK(printed("tsv", sql) ==
        "t\n"
        R"(=a,"b"|<i>*\\\t\n\x1b[31m)"
        "\n");
  CHECK(printed("csv", sql) == "t\n\"'=a,\"\"b\"\"|<i>*\\\t\n\x1b[31m\"\n");
  CHECK(printed("json", sql) == R"([{"t":"=a,\"b\"|<i>*\\\t\n\u001b[31m"}])"
                                "\n");
  CHECK(printed("table", sql) ==
        "t\n"
        R"(=a,"b"|<i>*\\t\n\x1b[31m)"
        "\n");
  CHECK_CONTAINS(printed("markdown", sql), R"(| =a,"b"\|&lt;i&gt;\*\\\\t\\n\\x1b\[31m |)");
}

TEST_CASE("names with quotes are no SQL") {
  const Sandbox sandbox;
  sandbox.write("r.csv", "wall_us,it's\n1,x\n");
  sandbox.ok(R"(latdb ingest r.csv --run "a'; DROP TABLE latdb_run; --")");
  TsvRow row = parse_tsv(sandbox.ok(R"(latdb report --by "it's" --format tsv)")).at(0);
  CHECK(row["run"] == "a'; DROP TABLE latdb_run; --");
  CHECK(row["it's"] == "x");
}

TEST_CASE("wide characters keep the table aligned") {
  CHECK(printed("table", "SELECT '日本語' AS name, 1 AS n UNION ALL SELECT 'é', 2") ==
        "name    n\n日本語  1\né       2\n");
}

TEST_CASE("colour needs a terminal, and no NO_COLOR") {
  const Sandbox sandbox;
  const std::string on_terminal = R"(TERM=xterm script -qec "latdb sql 'SELECT 1'" /dev/null)";
  CHECK_CONTAINS(sandbox.ok(on_terminal), "\x1b[1m");
  CHECK(sandbox.ok("NO_COLOR=1 " + on_terminal).find('\x1b') == std::string::npos);
}

TEST_CASE("a name cannot turn the direction of a table's line") {
  const Sandbox box;
  box.write("in.csv", "op,latency_ms\na\xe2\x80\xaez,1\nb\xe2\x81\xa7z,2\n");
  for (const std::string format : {"table", "markdown"}) {
    const std::string table = box.ok("latdb report in.csv --format " + format);
    CHECK_CONTAINS(table, "\\u202ez");
    CHECK_CONTAINS(table, "\\u2067z");
  }
  CHECK_CONTAINS(box.ok("latdb report in.csv --format csv"), "a\xe2\x80\xaez");
}

TEST_CASE("very long names leave a piped table readable, and still differ") {
  const Sandbox box;
  const std::string half(1500, 'x');
  box.write("in.csv", "op,latency_ms\n" + half + "a" + half + ",1\n" + half + "b" + half + ",1\n");
  const std::vector<std::string> lines = split(box.ok("latdb report in.csv"), '\n');
  for (const std::string& line : lines) CHECK(line.size() < 200);
  CHECK(lines.at(1) != lines.at(2));
  CHECK_CONTAINS(box.ok("latdb report in.csv --format tsv"), half + "a" + half);
}

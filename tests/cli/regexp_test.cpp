#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE("REGEXP matches in latdb sql what it matches in the sqlite3 shell") {
  const Sandbox box;
  box.write("query.sql", R"sql(
    SELECT group_concat(coalesce(text.column1 REGEXP pattern.column1, '-'), '') AS matches
    FROM (VALUES ('^/api/'), ('\d+$'), ('GET|put'), ('^(a|b)*c?$'), ('a.b'), ('\u00e9'), ('^.$'),
                 ('a\sb'), ('^\S+$'), ('[^a-z]'), ('^a{2}'), ('^xa{,2}$'), ('\bb\b'), ('\x41'), ('\.5'),
                 ('[\u00e0-\u00ff]'), ('\\u'), ('[{,]'), ('^\w+\W'), (''), (NULL)) AS pattern
    CROSS JOIN (VALUES ('/api/7'), ('x/api/'), ('get'), ('GET'), ('abbac'), ('a' || char(10) || 'b'),
                 ('a' || char(11) || 'b'), ('é'), ('7' || char(10)), ('aa'), ('xaa'), ('xaaa'), ('A'), (''),
                 ('\u'), ('0'), ('{'), (12.5), (42), (NULL)) AS text
    GROUP BY pattern.column1)sql");
  const std::string in_shell = box.ok("sqlite3 :memory: <query.sql");
  CHECK_CONTAINS(in_shell, "1000000000000000000-\n");
  CHECK(box.ok("latdb sql - --format tsv <query.sql | tail -n +2") == in_shell);
}

TEST_CASE("a bad pattern is an error, and REGEXP works on a warehouse") {
  const Sandbox box;
  CHECK_CONTAINS(box.error(R"(latdb sql "SELECT 'a' REGEXP '(a'")"), "REGEXP '(a': missing )");
  CHECK_CONTAINS(box.error(R"(latdb sql "SELECT 'a' REGEXP '\u12'")"), "REGEXP");
  CHECK(box.ok(R"(printf 'op,wall_us\nget1,5\nput,7\nget2,9\n' | latdb ingest - 2>/dev/null
      latdb sql --format csv "SELECT sum(wall_us) AS us FROM samples WHERE name REGEXP 't\d'")") ==
        "us\n14\n");
}

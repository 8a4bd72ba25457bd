// A name is only ever a value, whatever its bytes.

#include "tests/support/hostile_names.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(Sandbox,
                  "a name with a NUL has a page with its history, and matches as a whole") {
  ok(R"(for run in a b c; do latdb ingest --run $run "$DATA/records/nul-name.jsonl"; done
        latdb html -o page.html)");
  CHECK_CONTAINS(read("page.html"), R"("p50":[2000,2000,2000])");
  CHECK(parse_tsv(ok("latdb trend '/etc*x' --format tsv")).size() == 3);
  CHECK_CONTAINS(error("latdb trend /etc"), R"(the names are /a, /etc\x00x)");
  CHECK_CONTAINS(error("latdb hist --name '*c'"), "matches no series");
}

TEST_CASE_FIXTURE(Sandbox, "any bytes can name a run, file, tag, series, label or pattern") {
  write("log.csv", hostile_csv());
  ok("latdb ingest log.csv --run first --label host");
  for (const std::string& name : hostile_names) {
    CAPTURE(name);
    const std::string series = name == "bad\xff" ? R"(bad\xFF)" : name;
    const auto with_name = [&](const std::string& commands) {
      return ok(fmt::format("n={} s={}; {}", shell_quote(name), shell_quote(series), commands));
    };
    with_name(R"(cp log.csv "$n"; latdb ingest "$n" --run "$n" --label host --tag "$n=$n")");
    for (const char* command :
         {R"(report "$n=$n" --where "host=$s")", R"(report "$n" --where "name=$s" --by source)",
          R"(diff first "$n" --where "name=$s")", R"(diff first "$n" --where "host=$s")",
          R"(trend "$s" --tag "$n=$n" --by-tag "$n")", R"(runs --tag "$n=$n")"}) {
      CAPTURE(command);
      CHECK(parse_tsv(with_name(fmt::format("latdb {} --format tsv", command))).size() == 1);
    }
    with_name(R"(latdb hist "$n" --name "$s"; latdb explain "$n"; latdb html first "$n" -o page.html
        latdb html "$n" --name "$s" -o page.html; latdb budget "$s" p50=7%
        latdb accept "$n" --name "$s" --note "$n"; latdb pack "$n"; latdb unpack "$n"
        latdb race --rounds 2 --time true true --name "$n" --base-run "b$n" --head-run "h$n"
        rm -f copy.db; latdb export first "h$n" | latdb --db copy.db ingest -; latdb --db copy.db check
        latdb --db "$n.db" merge latency.db; latdb --db "$n.db" shell -- 'SELECT 1'; latdb check
        latdb rm "$n" "b$n" "h$n")");
    CHECK(query("SELECT name, samples FROM runs") == "first|36");
  }
}

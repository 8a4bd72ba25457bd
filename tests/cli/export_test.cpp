#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Requires that latency.db and what is read back from its export, after `filter`, answer alike.
void require_round_trip(const Sandbox& box, std::string_view format,
                        std::string_view filter = "cat") {
  box.ok(fmt::format(R"(rm -f back.db
      latdb export --all --format {} | {} | latdb --db back.db ingest -
      latdb --db back.db check
      for db in latency back; do
        latdb --db $db.db sql --format json '
          SELECT name, created_at, tags, sources, series, samples FROM runs ORDER BY 1;
          SELECT run, source, format, value_field, context, fingerprint, plan, unknown_statuses
            FROM sources ORDER BY 1, 2;
          SELECT * FROM latency_report ORDER BY 1, 2, 3, 4; SELECT * FROM job_report ORDER BY 1, 2;
          SELECT * FROM distributions ORDER BY 1, 2, 3, 4, 5;
          SELECT run, source, name, seq_len, labels, sample_id, ts, wall_us, kernel_us, mem_read,
            mem_write, failed, extra FROM samples ORDER BY 1, 2, 3, 4, 5, id' > $db.json
      done; diff latency.json back.json >&2)",
                     format, filter));
}

constexpr std::string_view export_header =
    "run,source,name,seq_len,labels,sample_id,ts,wall_us,kernel_us,mem_read,mem_write,failed,"
    "extra,created_at,tags,fingerprint,jobs,origin,checksum,unordered,marks\n";

}  // namespace

TEST_CASE("an export reads back as the same runs, sources and samples") {
  const Sandbox box;
  box.write("mixed.jsonl",
            R"({"name":"get","method":"GET","latency_us":0.00035,"note":{"a":[1,"x"]}}
{"name":"get","method":"PUT","latency_us":9007199254740993,"failed":true}
{"name":"get","method":"PUT","latency_us":null,"failed":true}
{"name":"none","method":"GET","latency_us":null}
{"name":"get","method":"GET","latency_us":1e300}
)");
  box.ok(
      R"(head -n 400 "$ROOT/examples/run.log" > a.log; head -n 40 "$ROOT/examples/next.log" > b.log
            latdb ingest --run base --tag commit=3f2a --at 2026-03-01 a.log b.log
            latdb ingest --run same b.log; latdb ingest "$DATA/column-log/cut-short.log"
            latdb ingest mixed.jsonl --label method)");
  for (const char* format : {"csv", "tsv", "jsonl", "json"}) require_round_trip(box, format);
  require_round_trip(box, "csv", "{ printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/'; } | gzip");
}

TEST_CASE("odd text survives an export exactly, and no cell starts a formula") {
  const Sandbox box;
  box.ok(R"sh(i=0
      for text in '=1+2' "'=1+2" "'" '-5' '@x' ' a ' $'tab\there' $'two\nlines' $'cr\r\nlf' \
          $'\e[31mred' 'a,"b"' '"quoted"' '\x41' "'\\x41" 'µs 日本' $'\ufeffmark' $'nb\u00a0' null 007 '#x'; do
        seq $((++i)) > "$text.txt"
        latdb ingest --unit us --name="$text" --run="$text" --tag="k=$text" -- "$text.txt"
      done
      sqlite3 latency.db "UPDATE latdb_series SET labels = json_object('k', name)")sh");
  for (const char* format : {"csv", "tsv", "jsonl", "json"}) require_round_trip(box, format);
  CHECK(box.run("latdb export --all | grep -E '(^|,)\"?[-=+@]'").out.empty());
}

TEST_CASE("an export has one row a sample, and a column with a fraction is real throughout") {
  const Sandbox box;
  box.ok("printf '7\\n2.5\\n' > a.txt; latdb ingest a.txt --unit us --at 2026-03-01");
  const std::string fingerprint = box.query("SELECT fingerprint FROM sources");
  const std::string shared = "2026-03-01T00:00:00.000Z,{}," + fingerprint;
  const std::vector<std::string> lines = split(box.ok("latdb export"), '\n');
  CHECK(lines.at(0) + '\n' == export_header);
  CHECK(lines.at(1).starts_with("a,a.txt,latency,,{},,,7.0,,,,0,," + shared + ",,\"{"));
  CHECK(lines.at(2).starts_with("a,a.txt,latency,,{},,,2.5,,,,0,," + shared + ",,,x"));
  CHECK(box.ok("latdb export -o a.jsonl; tail -n 1 a.jsonl") ==
        R"({"run":"a","source":"a.txt","name":"latency","seq_len":null,"labels":{},)"
        R"("sample_id":null,"ts":null,"wall_us":2.5,"kernel_us":null,"mem_read":null,)"
        R"("mem_write":null,"failed":0,"extra":null,"created_at":"2026-03-01T00:00:00.000Z",)"
        R"("tags":{},"fingerprint":")" +
            fingerprint + R"(","jobs":null,"origin":null,"checksum":")" +
            split(lines.at(2), ',').at(18) + "\",\"unordered\":null,\"marks\":null}\n");
}

TEST_CASE("reading an export twice, or beside its original, adds nothing") {
  const Sandbox box;
  box.ok(
      "seq 10 > a.txt; seq 20 > b.txt; latdb ingest a.txt b.txt --unit us;"
      "latdb export --all > all.csv; cat all.csv all.csv | latdb --db back.db ingest -");
  CHECK_CONTAINS(box.ok("latdb ingest all.csv 2>&1"), "nothing added");
  CHECK_CONTAINS(box.ok("latdb merge back.db 2>&1"), "nothing added");
  box.ok("latdb ingest all.csv --replace; latdb ingest all.csv --run both");
  CHECK(box.query("SELECT name, sources, samples FROM runs ORDER BY 1") ==
        "a|1|10\nb|1|20\nboth|2|30");
}

TEST_CASE("an export stands for a run only if it holds one") {
  const Sandbox box;
  box.ok("seq 10 > a.txt; seq 20 > b.txt; latdb ingest a.txt b.txt --unit us");
  CHECK(parse_tsv(box.ok("latdb export | latdb report - --format tsv")).at(0).at("n") == "20");
  CHECK_CONTAINS(box.error("latdb export a b | latdb report -"),
                 "an export of several runs (a, b)");
}

TEST_CASE("an export that has lost rows says so, and is a source of its own") {
  const Sandbox box;
  box.ok("seq 10 > a.txt; latdb ingest a.txt --unit us; latdb export > a.csv");
  CHECK_CONTAINS(box.ok("head -n 5 a.csv | latdb ingest - --run cut 2>&1"),
                 "was exported with 10 samples, and has 4 here");
  CHECK(box.query("SELECT count(DISTINCT fingerprint) FROM sources") == "2");
}

TEST_CASE("any rows of an export bring their run's time and tags") {
  const Sandbox box;
  box.ok(
      "seq 10 > a.txt; latdb ingest a.txt --unit us --at 2026-03-01 --tag k=v; latdb export > "
      "a.csv;"
      "rm latency.db; sed -n '1p;5,7p' a.csv | latdb ingest -");
  CHECK(box.query("SELECT created_at, tags, samples FROM runs") ==
        R"(2026-03-01T00:00:00.000Z|{"k":"v"}|3)");
}

TEST_CASE("a changed export is added once, and its original does not double it") {
  const Sandbox box;
  box.ok(
      "seq 10 > a.txt; latdb ingest a.txt --unit us; latdb export > a.csv; mv latency.db whole.db");
  const auto scaled = [](const char* factor) {
    return fmt::format("awk -F, -v OFS=, 'NR > 1 {{ $8 *= {} }} 1' a.csv | latdb ingest -", factor);
  };
  for (const auto& [change, told, sum] : std::vector<std::array<std::string, 3>>{
           {"sed -n '1p;5,7p' a.csv | latdb ingest -", "7 samples", "55"},
           {"latdb ingest a.csv --warmup 9", "9 samples", "55"},
           {scaled("2"), "cannot be told from those", "110"},
           {scaled("100"), "are versions of one file", "5555"},
           {"latdb ingest a.csv --name other", "are versions of one file", "110"}}) {
    for (const std::string original :
         {"ingest a.csv", "ingest a.txt --run a --unit us", "merge whole.db"}) {
      box.ok("rm -f latency.db; " + change);
      CHECK_CONTAINS(box.run(change).err, "nothing added");
      CHECK_CONTAINS(box.run("latdb " + original).err, told);
      CHECK(box.query("SELECT sum(wall_us) FROM samples") == sum);
    }
  }
}

TEST_CASE("an export says when it joins a run, and which tags it could not bring") {
  const Sandbox box;
  box.ok(
      "seq 10 | latdb --db other.db ingest - --unit us --tag commit=1;"
      "seq 11 30 | latdb ingest - --unit us --tag commit=2");
  const std::string said = box.ok("latdb --db other.db export | latdb ingest - 2>&1");
  CHECK_CONTAINS(said, "added to the run 'stdin' that was already here");
  CHECK_CONTAINS(said, "run 'stdin' keeps its tag commit, so 'commit=1' is left out");
}

TEST_CASE("-o spares inputs and databases, and never belies its name") {
  const Sandbox box;
  box.ok(
      "echo 5ms > a.csv; latdb ingest a.csv; sqlite3 other.db 'CREATE TABLE t (x)'; md5sum a.csv "
      "other.db > sums");
  for (const std::string command : {"latdb export --format csv ", "latdb html "}) {
    CHECK_CONTAINS(box.error(command + "a.csv -o ./a.csv"), "is an input");
    CHECK_CONTAINS(box.error(command + "-o other.db"), "is a SQLite database");
    CHECK_CONTAINS(box.error(command + "-o x.csv.zst"), "would not be compressed");
  }
  CHECK_CONTAINS(box.error("latdb export -o x.parquet"), "pass --format");
  CHECK(box.ok("md5sum --quiet -c sums && ls") == "a.csv\nlatency.db\nother.db\nsums\n");
  CHECK(box.ok("latdb export -o X.JSON; cat X.JSON").starts_with("[{"));
  CHECK(box.ok("mkdir d.json; latdb export -o d.json/x; cat d.json/x").starts_with(export_header));
}

TEST_CASE("a bad row of an export is named") {
  const Sandbox box;
  const auto refusal = [&](std::string_view rows) {
    box.write("x.csv", fmt::format("{}r,s,n,,{{}},,,1,,,,0,,,,,,,,,\n{}", export_header, rows));
    return box.error("latdb ingest x.csv");
  };
  CHECK_CONTAINS(refusal("r,s,n,,{},,,-1,,,,0,,,,,,,,,\n"), "x.csv:3: wall_us is '-1', not a time");
  CHECK_CONTAINS(refusal("r,s,n,1.5,{},,,1,,,,0,,,,,,,,,\n"), "x.csv:3: seq_len is '1.5'");
  CHECK_CONTAINS(refusal("r,s,n,,oops,,,1,,,,0,,,,,,,,,\n"), "x.csv:3: labels is 'oops'");
  CHECK_CONTAINS(refusal("r,s,n\n"), "x.csv:3: 3 fields where an export has 21");
  CHECK_CONTAINS(refusal("r,t,n,,{},,,1,,,,0,,,,,,,,,\nr,s,n,,{},,,1,,,,0,,,,,,,,,\n"),
                 "x.csv:4: the rows of source 's' in run 'r' are not together");
  CHECK(box.ok("ls") == "x.csv\n");
}

TEST_CASE_FIXTURE(Sandbox, "the exports of format version 1 give the samples of its database") {
  const std::string samples =
      "SELECT run, source, name, seq_len, labels, sample_id, ts, wall_us, kernel_us, failed, extra "
      "FROM samples ORDER BY 1, 2, 3, 4, 5, id";
  ok("latdb merge $DATA/databases/v1.db");
  const std::string stored = query(samples);
  REQUIRE_FALSE(stored.empty());
  for (const std::string file : {"v1.csv", "v1.jsonl"}) {
    ok("rm latency.db; latdb ingest $DATA/databases/" + file);
    CHECK(query(samples) == stored);
    CHECK(query("SELECT count(*) FROM latdb_source WHERE fingerprint LIKE '%-%'") == "0");
  }
}

TEST_CASE_FIXTURE(Sandbox, "labels and tags that another tool filled in with null stay absent") {
  write("a.csv", "wall_us,gpu\n1,x\n");
  ok(R"(latdb ingest --db from.db a.csv --label gpu --tag build=7
        latdb export --db from.db --format jsonl |
          sed 's/"labels":{/&"cpu":null,/; s/"tags":{/&"arch":null,/' >filled.jsonl
        latdb ingest filled.jsonl)");
  CHECK_CONTAINS(read("filled.jsonl"), R"("cpu":null)");
  CHECK_CONTAINS(read("filled.jsonl"), R"("arch":null)");
  CHECK(query("SELECT labels, tags FROM samples, runs") == R"({"gpu":"x"}|{"build":"7"})");
}

#include "tests/read/ingested_file.hpp"

using namespace latdb::testing;

namespace {

// A record whose objects and arrays are `depth` deep, with a number at the bottom.
std::string record_nested(std::size_t depth) {
  return R"({"wall_us":5,"a":)" + std::string(depth - 1, '[') + "1" + std::string(depth - 1, ']') +
         "}";
}

std::string record_with_fields(int count) {
  std::string line = "wall_us=5";
  for (int i = 1; i < count; ++i) line += " k" + std::to_string(i) + "=x";
  return line + "\n";
}

}  // namespace

TEST_CASE("compressed files and pipes are read like plain files") {
  const Sandbox sandbox;
  sandbox.ok("(echo wall_us; seq 3) > a; seq 4 5 > b");
  for (const std::string bytes :
       {"cat a b", "cat a b | gzip", "gzip -c a b", "cat a b | gzip | gzip",
        "(gzip -c a b; head -c 512 /dev/zero)"}) {
    sandbox.ok(bytes + " > file; latdb ingest --run file --replace file; " + bytes +
               " | latdb ingest --run pipe --replace -");
    CHECK_MESSAGE(
        sandbox.query("SELECT run, sum(wall_us) FROM samples GROUP BY 1") == "file|15\npipe|15",
        bytes);
  }
}

TEST_CASE("compressed data that is cut short stores nothing") {
  const Sandbox sandbox;
  sandbox.ok("echo 1ms | latdb ingest -; (echo wall_us; seq 2000) | gzip | head -c -20 > cut.gz");
  CHECK_CONTAINS(sandbox.error("latdb ingest cut.gz"), "cut.gz: the gzip data is cut short");
  CHECK(sandbox.query("SELECT count(*) FROM samples") == "1");
}

TEST_CASE("an archive is refused rather than read as text") {
  const Sandbox sandbox;
  sandbox.ok("(echo wall_us; seq 3) > a; tar czf a.tgz a");
  CHECK_CONTAINS(sandbox.error("latdb ingest a.tgz"), "this is a tar archive");
}

TEST_CASE("JSON may nest 256 deep and no deeper") {
  CHECK(IngestedFile(record_nested(256)).rows("wall_us") == "5");
  CHECK_CONTAINS(IngestedFile("{\"wall_us\":1}\n" + record_nested(257)).refusal(),
                 "in:2: JSON nested deeper than the limit of 256");
  CHECK_CONTAINS(IngestedFile("[" + record_nested(100'000) + "]").refusal(), "limit of 256");
}

TEST_CASE("a record may have 10,000 fields and no more") {
  CHECK(IngestedFile(record_with_fields(10'000)).rows("wall_us") == "5");
  CHECK_CONTAINS(IngestedFile("\n" + record_with_fields(10'001)).refusal(),
                 "in:2: a record has more fields than the limit of 10,000");
}

TEST_CASE("a file with more than 250,000 series is refused") {
  const Sandbox sandbox;
  sandbox.ok("(echo seq_len,wall_us; seq -f %.0f,1 250001) > many.csv");
  CHECK_CONTAINS(sandbox.error("latdb report many.csv"), "more series than the limit of 250,000");
}

TEST_CASE("small files that unpack to too much are refused by a stated limit") {
  const Sandbox sandbox;
  // AddressSanitizer reserves terabytes of addresses, and cannot start under the cap.
  const bool can_cap = sandbox.run("ulimit -v 2000000; latdb --version").status == 0;
  for (const auto& [file, limit] : {std::pair{"bignames.csv.zst", "the limit of 128 MiB"},
                                    {"commas.csv.zst", "more fields than the limit of 10,000"},
                                    {"longhdr.csv.zst", "the limit of 4,096 bytes"},
                                    {"whole.json.zst", "the limit of 2,000 times its size"},
                                    {"nest.jsonl.zst", "deeper than the limit of 256"}}) {
    CHECK_CONTAINS(sandbox.error(std::string(can_cap ? "ulimit -v 2000000; " : "") +
                                 "latdb ingest $DATA/limits/" + file),
                   limit);
  }
}

TEST_CASE("names that each record repeats in extra may not swell a file without bound") {
  const Sandbox sandbox;
  std::string table = "wall_us";
  std::string row = "1";
  for (int i = 0; i < 100; ++i) {
    table += "," + std::string(4000, 'k') + std::to_string(i);
    row += ",x";
  }
  for (int i = 0; i < 1000; ++i) table += "\n" + row;
  sandbox.write("wide.csv", table);
  CHECK_CONTAINS(sandbox.error("latdb ingest wide.csv --show-plan"),
                 "limit of 100 times the size of the file");
}

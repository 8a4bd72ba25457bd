// Users' format files, and how formats are chosen.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct FormatFiles : ToolFiles {
  FormatFiles() {
    write("shop.toml", R"(detect = '^SHOP '
regex = '^SHOP (?P<route>\S+) (?P<zone>\S+) (?P<took>\S+) (?P<db>\S+) (?P<state>\S+)'
value = "took"
unit = "ms"
times = "db"
label = "zone"
failed = "state=^bad"
skip = "route=^/health"
note = "from the shop"
)");
    write("shop.log", "SHOP /a eu 5 1 ok\nSHOP /health eu 1 0 ok\nSHOP /b us 7 2 bad\n");
  }
  std::string broken(const std::string& text) const {
    write("broken.toml", text);
    return refusal("shop.log --from broken.toml");
  }
};

}  // namespace

TEST_CASE_FIXTURE(FormatFiles, "a format file is a saved set of options") {
  CHECK_CONTAINS(
      ingest("shop.log --from shop.toml"),
      "format shop, field took in ms; 1 failed, 1 line skipped (line 2)\n  note: from the shop");
  CHECK(samples("name, labels, wall_us, failed, extra ->> 'db_us'") ==
        "/a|{\"zone\":\"eu\"}|5000|0|1000\n/b|{\"zone\":\"us\"}|7000|1|2000");
}

TEST_CASE_FIXTURE(FormatFiles, "the command line overrides a format file") {
  ingest("shop.log --from shop.toml --value db --name all --label state --failed zone=eu");
  CHECK(samples(
            "name, labels ->> 'zone', labels ->> 'state', wall_us, failed, extra ->> 'took_us'") ==
        "all|us|bad|2000|0|7000\nall|eu|ok|1000|1|5000");
  CHECK_CONTAINS(ingest("shop.log --from shop.toml --unit us"),
                 "--unit us overrides the format's ms");
  CHECK(samples("wall_us, extra ->> 'db_us'") == "5|1\n7|2");
  // Nothing says that another field is in the value's unit.
  CHECK_CONTAINS(refusal("$F/envoy.log --value bytes_sent"), "has no unit");
  ingest("$F/nginx-json.log --label request_method --name-field request_uri");
  CHECK(totals("DISTINCT name, labels", "wall_us = 30000") == R"(/api/search|{"method":"GET"})");
}

TEST_CASE_FIXTURE(FormatFiles, "detection tries the user's folder first") {
  ok("mkdir -p config/latdb/formats && cp shop.toml config/latdb/formats");
  const std::string with_folder = "export XDG_CONFIG_HOME=$PWD/config; ";
  CHECK_CONTAINS(ok(with_folder + "latdb ingest shop.log 2>&1"), "format shop");
  CHECK_CONTAINS(ok(with_folder + "latdb report --from shop - < shop.log"), "zone=eu");
  CHECK_CONTAINS(ok(with_folder + "latdb formats --format csv"), "config/latdb/formats/shop.toml");

  ok("mkdir mine && latdb formats envoy | sed 's/^unit = .*/unit = \"us\"/' > mine/envoy.toml");
  CHECK(parse_tsv(ok("LATDB_FORMATS=mine latdb report $DATA/formats/envoy.log --format tsv"))
            .at(0)
            .at("min_us") == "15");
  CHECK_CONTAINS(error("LATDB_FORMATS=nowhere latdb ingest shop.log"), "is not a folder");
  write("mine/z.toml", "unit = 'parsec'\n");
  CHECK_CONTAINS(error("LATDB_FORMATS=mine latdb ingest shop.log"), "mine/z.toml:1: unit takes");
}

TEST_CASE_FIXTURE(FormatFiles, "a broken format file gets its file, line and cause") {
  CHECK_CONTAINS(broken("value = 'a'\nunit = \"ms\n"), "broken.toml:2: invalid TOML");
  CHECK_CONTAINS(broken("\n\nvalu = 'a'\n"), "broken.toml:3: 'valu' is not a key");
  CHECK_CONTAINS(broken("\nunit = 'parsec'\n"),
                 "broken.toml:2: unit takes ns, us, ms or s, not 'parsec'");
  CHECK_CONTAINS(broken("\nunit = 5\n"), "broken.toml:2: unit takes text in quotes");
  CHECK_CONTAINS(broken("\nunit = ['s', 'ms']\n"), "broken.toml:2: unit takes one text");
  CHECK_CONTAINS(broken("\nregex = '(?P<a>'\n"), "broken.toml:2: regex is not valid");
  CHECK_CONTAINS(broken("\nregex = 'a'\n"), "broken.toml:2: regex needs a named group");
  CHECK_CONTAINS(broken("[[variant]]\n[[variant]]\ndetect = '['\n"),
                 "broken.toml:3: detect is not valid");
  CHECK_CONTAINS(broken("\nskip = 'a'\n"), "broken.toml:2: skip takes FIELD=REGEX");
  CHECK_CONTAINS(broken("\nstart = 'a'\n"), "broken.toml:2: start and end go together");
  CHECK_CONTAINS(broken("\nfrom = 'envoy'\n"),
                 "broken.toml:2: 'envoy' is not a format with a reader");
  CHECK_CONTAINS(broken("\nrecords = 'a[1]'\n"), "broken.toml:2: records takes keys");
  CHECK_CONTAINS(broken("\nfields = 'a'\n"), "broken.toml:2: fields takes a table");
  CHECK_CONTAINS(broken("variant = []\n"), "broken.toml:1: each variant starts with");
  CHECK_CONTAINS(refusal("shop.log --from absent.toml"), "cannot open absent.toml");
}

TEST_CASE_FIXTURE(FormatFiles, "a format file may refuse a summary") {
  CHECK_CONTAINS(broken("marks = 'SHOP'\nrefuse = 'a summary'\nrecord = 'shop --raw'\n"),
                 "shop.log: no samples: this is a summary. Record raw samples with: shop --raw");
}

TEST_CASE_FIXTURE(FormatFiles, "latdb formats lists what --from takes, and its files are sound") {
  std::size_t files = 0;
  for (const TsvRow& format : printed("formats")) {
    CAPTURE(format.at("name"));
    CHECK_FALSE(format.at("about").empty());
    CHECK(run("latdb report shop.log --from " + format.at("name")).err.find("is not a format") ==
          std::string::npos);
    files += format.at("source") == "format file" ? 1 : 0;
  }
  // As a user's, each is checked in full.
  const std::size_t in_tree = std::stoul(ok("ls $ROOT/src/read/formats | grep -vc summaries"));
  CHECK(files == in_tree);
  ok("LATDB_FORMATS=$ROOT/src/read/formats latdb formats");
  CHECK_CONTAINS(error("latdb formats csv"), "has a reader of its own");
}

TEST_CASE_FIXTURE(FormatFiles, "a format yields where another latency than its own is meant") {
  ingest("$F/envoy.log --value field10 --unit ms");
  CHECK(samples("name, wall_us") == "/a|15000\n/a|250000");
  ok(R"((head -2 $DATA/recorded/caddy.log; echo '{"op":"get","took":9}') > mixed.log)");
  CHECK_CONTAINS(ingest("mixed.log --value took --unit ms"), "--from caddy does that");
  CHECK(samples("name, wall_us, failed") == "get|9000|0");
  CHECK_CONTAINS(ingest("mixed.log --value duration --unit s"), "format caddy");
  CHECK_CONTAINS(refusal_of_text("uri=/a request_time=0.012 latency_ms=7\n"),
                 "several fields could be the latency");
  ingest_text("uri=/a request_time=0.012\nlatency_ms=7\nlatency_ms=8\nlatency_ms=9\n");
  CHECK(samples("wall_us") == "7000\n8000\n9000");
  ingest_text(R"({"num_prompts":5,"duration":12.5,"completed":5,"mean_ttft_ms":3})",
              "--value mean_ttft_ms");
  CHECK(samples("wall_us") == "3000");
}

TEST_CASE_FIXTURE(FormatFiles, "a user's format file may yield") {
  ok("mkdir mine && (cat shop.toml; echo 'yields = true') > mine/shop.toml");
  const std::string command = "LATDB_FORMATS=mine latdb ingest --replace shop.log 2>&1";
  CHECK_CONTAINS(ok(command + " --unit ms"), "format shop");
  ok("printf 'op=get spent=3\\nop=get spent=4\\n' >> shop.log");
  CHECK_CONTAINS(ok(command + " --value spent --unit ms"), "--from shop does that");
  CHECK(samples("name, wall_us") == "get|3000\nget|4000");
}

TEST_CASE_FIXTURE(FormatFiles, "a program's own records win over the pauses among them") {
  const std::string pause = "[0.1s][info][gc] GC(0) Pause Young (Normal) 10M->4M(64M) 3.200ms\n";
  for (const char* const record :
       {"op=get latency_ms=1\n", "{\"op\":\"get\",\"latency_ms\":1}\n"}) {
    CHECK_CONTAINS(ingest_text(record + pause + record), "--from jvm-gc does that");
    CHECK(samples("name, wall_us") == "get|1000\nget|1000");
  }
  ingest("input --from jvm-gc");
  CHECK(samples("name, wall_us") == "Pause Young|3200");
}

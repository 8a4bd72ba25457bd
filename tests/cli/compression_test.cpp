// xz and bzip2, as their own programs write them.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE_FIXTURE(Sandbox, "streams of xz and bzip2 are read end to end, past empty ones") {
  for (const std::string tool : {"xz", "bzip2"}) {
    ok(fmt::format(R"(rm -f latency.db
        {{ {0} </dev/null; seq 200000 | {0} -1; head -c 8 /dev/zero; seq 200001 200010 | {0} -9; }} >data
        latdb ingest data --unit us --run file; gzip <data | latdb ingest - --unit us --run pipe
        latdb ingest data --unit us --run log --append)",
                   tool));
    // 200,010 * 200,011 / 2.
    CHECK(query("SELECT run, sum(wall_us) FROM samples GROUP BY run ORDER BY run") ==
          "file|20002100055\nlog|20002100055\npipe|20002100055");
    CHECK_CONTAINS(run("seq 200010 | latdb ingest - --unit us").err, "the same bytes are already");
  }
}

TEST_CASE_FIXTURE(Sandbox, "xz and bzip2 that is cut short or damaged stores nothing") {
  for (const std::string tool : {"xz", "bzip2"}) {
    const std::string whole = ok("seq 20 | " + tool);
    const auto refusal = [&](const std::string& bytes) {
      write("data", bytes);
      return error("latdb ingest data --unit us");
    };
    for (std::size_t size = 10; size < whole.size(); size += 5)
      CHECK_CONTAINS(refusal(whole.substr(0, size)), "data: the " + tool + " data is cut short");
    std::string flipped = whole;
    flipped[whole.size() - 3] ^= 1;
    CHECK_CONTAINS(refusal(flipped), "data: the " + tool + " data is damaged");
    CHECK_CONTAINS(refusal(whole + "21\n22\n23\n24\n25\n"), "the " + tool + " data is damaged");
    CHECK(ok("ls") == "data\n");
  }
}

TEST_CASE_FIXTURE(Sandbox, "xz and bzip2 cannot unpack or take memory without bound") {
  for (const std::string tool : {"xz", "bzip2"}) {
    ok(fmt::format(R"(printf '%1000000s\n' '' | {0} >blank
        {{ seq 5 | {0}; for _ in $(seq 300); do echo blank; done | xargs cat; }} >data)",
                   tool));
    CHECK_CONTAINS(error("latdb ingest data --unit us"), "the limit of 2,000 times its size");
  }
  ok("seq 5 | xz --lzma2=dict=128MiB,mf=hc3 | latdb ingest - --unit us");
  CHECK_CONTAINS(error("seq 5 | xz --lzma2=dict=192MiB,mf=hc3 | latdb ingest - --unit us"),
                 "this xz data needs a window above 128 MiB; pipe it in: xz -dc FILE");
}

TEST_CASE_FIXTURE(Sandbox, "text that starts as bzip2 does is text") {
  ok(R"(printf 'BZh9,wall_us\na,7\n' | latdb ingest -)");
  CHECK(query("SELECT wall_us FROM samples") == "7");
}

TEST_CASE_FIXTURE(Sandbox, "the extension needs no library for xz or bzip2") {
  CHECK(ok("readelf -d $LIB | grep NEEDED | grep -c -E 'lzma|bz2' || true") == "0\n");
}

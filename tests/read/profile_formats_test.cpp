// The readers of profiles. tests/data/profiles/README.md says where the expected figures are from.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <cstdint>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// The collapsed stacks of `file`, which may be followed by options.
std::string stacks_of(const Sandbox& box, const std::string& file) {
  return box.ok("latdb export --format collapsed " + file);
}

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value % 128 + 128);
  return bytes + static_cast<char>(value);
}
std::string proto_field(std::uint64_t number, std::uint64_t value) {
  return varint(number * 8) + varint(value);
}
std::string proto_field(std::uint64_t number, const std::string& bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}

// A pprof profile of counts, without samples. Location 1 is main, 2 is inner inlined into outer,
// 3 has no symbol in libz.so, and 4 has neither symbol nor mapping.
std::string pprof_without_samples() {
  std::string bytes = proto_field(1, proto_field(1, 1) + proto_field(2, 2));
  for (std::uint64_t id = 1; id <= 3; ++id) {
    bytes += proto_field(5, proto_field(1, id) + proto_field(2, id + 2));
  }
  const auto line = [](std::uint64_t function) { return proto_field(4, proto_field(1, function)); };
  bytes += proto_field(3, proto_field(1, 7) + proto_field(5, 6));
  bytes += proto_field(4, proto_field(1, 1) + line(1));
  bytes += proto_field(4, proto_field(1, 2) + line(3) + line(2));
  bytes += proto_field(4, proto_field(1, 3) + proto_field(2, 7) + proto_field(3, 4096));
  bytes += proto_field(4, proto_field(1, 4));
  for (const std::string text : {"", "samples", "count", "main", "outer", "inner", "/lib/libz.so",
                                 "cpu", "milliseconds", "out.*"}) {
    bytes += proto_field(6, text);
  }
  return bytes;
}

std::string pprof_sample(const std::string& locations, std::uint64_t value) {
  return proto_field(2, proto_field(1, locations) + proto_field(2, value));
}

}  // namespace

TEST_CASE("shares agree with pprof's and perf's own reports") {
  const Sandbox box;
  const std::vector<TsvRow> rows = parse_tsv(read_file(data_path("profiles/expected.tsv")));
  CHECK(rows.size() == 48);
  std::map<std::string, std::vector<TsvRow>> reports;
  for (const TsvRow& row : rows) {
    std::vector<TsvRow>& report = reports[row.at("file")];
    if (report.empty()) {
      report = parse_tsv(box.ok(fmt::format(
          R"(latdb profile report "$DATA/profiles/{}" --format tsv | grep -v '^#' | cut -f1-3)",
          row.at("file"))));
    }
    int found = 0;
    for (const TsvRow& ours : report) {
      if (ours.at("method") != row.at("function")) continue;
      ++found;
      for (const char* column : {"self_pct", "total_pct"}) {
        CHECK(std::abs(std::stod(ours.at(column)) - std::stod(row.at(column))) < 0.0101);
      }
    }
    CHECK_MESSAGE(found == 1, row.at("file"), " ", row.at("function"));
  }
}

TEST_CASE("rperf's own pprof export holds the same stacks") {
  const Sandbox box;
  for (const std::string name : {"recorded-base", "threads-labels"}) {
    const std::string path = data_path("profiles/rperf/exports/" + name);
    CHECK(stacks_of(box, shell_quote(path + ".pb.gz")) == read_file(path + ".collapsed"));
  }
}

TEST_CASE("an rperf profile between lines of chatter is the same profile") {
  const Sandbox box;
  const std::string clean = shell_quote(data_path("profiles/rperf/profiles/basic.json"));
  box.ok("(echo '```json'; cat " + clean + "; echo; echo '```') >fenced.json");
  box.ok("(echo '# recorded today'; cat " + clean + ") >commented.json");
  CHECK(stacks_of(box, "fenced.json") == stacks_of(box, clean));
  CHECK(stacks_of(box, "commented.json") == stacks_of(box, clean));
}

TEST_CASE("one sample type of a pprof profile is read, and keeps its unit") {
  const Sandbox box;
  box.ok(R"(cp "$DATA"/profiles/pprof/* .)");
  const std::string summary =
      "SELECT event, unit, weight, sampled_ms FROM profile_summary WHERE run = ";
  CHECK_CONTAINS(box.run("latdb ingest base.pb.gz").err,
                 "read cpu; --event chooses another: samples");
  CHECK(box.query(summary + "'base'") == "cpu|ns|1410000000|1410.0");
  box.ok("latdb ingest --run counts --event samples base.pb.gz");
  CHECK(box.query(summary + "'counts'") == "samples|count|141|");
  CHECK_CONTAINS(box.error("latdb ingest --event wall head.pb.gz"), "events: samples, cpu");

  // As go tool pprof -top -unit=B gives them.
  box.ok("latdb ingest heap.pb.gz && latdb ingest --run all --event alloc_space heap.pb.gz");
  CHECK(box.query(
            "SELECT run, method, self_weight, unit, self_ms FROM profile_report WHERE method IN "
            "('main.retain', 'main.churn') ORDER BY 1, 2") ==
        "all|main.churn|4096144|bytes|\nall|main.retain|655360|bytes|\nheap|main.retain|655360|"
        "bytes|");
  CHECK_CONTAINS(box.ok("latdb profile report heap"), "640.0 KiB");
}

TEST_CASE("pprof's inlined, unsymbolised and dropped frames, and its period") {
  const Sandbox box;
  const std::string unpacked =
      proto_field(2, proto_field(1, 4) + proto_field(1, 1) + proto_field(2, 1));
  const std::string profile = pprof_without_samples() + pprof_sample("\3\2\1", 5) + unpacked;
  box.write("counts.pb", profile);
  CHECK(stacks_of(box, "counts.pb") == "main;outer;inner;[libz.so] 5\nmain;[unknown] 1\n");
  box.write("period.pb",
            profile + proto_field(11, proto_field(1, 7) + proto_field(2, 8)) + proto_field(12, 10));
  CHECK(stacks_of(box, "period.pb") ==
        "main;outer;inner;[libz.so] 50000000\nmain;[unknown] 10000000\n");
  box.write("dropped.pb", profile + proto_field(7, 9));
  CHECK(stacks_of(box, "dropped.pb") == "main 5\nmain;[unknown] 1\n");
}

TEST_CASE("perf script is read whichever fields it was asked for") {
  const Sandbox box;
  box.ok(R"(cp "$DATA"/profiles/perf/*.txt . && expand header.txt > spaces.txt)");
  const auto report = [&](const std::string& file) {
    box.ok("latdb ingest --run r --replace " + file);
    return box.query("SELECT method, self_weight, unit FROM profile_report ORDER BY rank");
  };
  const auto weights = [](int fib, int cart, const char* unit) {
    return fmt::format(
        "(anonymous namespace)::fib|{0}|{2}\nshop::Cart<int, unsigned long>::operator()|{1}|{2}",
        fib, cart, unit);
  };
  for (const char* file : {"no-time.txt", "spaces.txt", "header.txt"}) {
    CHECK(report(file) == weights(20040080, 14028056, "ns"));
    CHECK(box.query("SELECT DISTINCT method FROM profile_frames WHERE depth = 0") ==
          "my app 2 (command)");
  }
  CHECK_CONTAINS(box.query("SELECT context FROM sources"), "bench-host");
  CHECK(report("ip-sym.txt") == weights(10, 7, "samples"));
  CHECK(report("no-symbols.txt") == "[w]|17|samples");
  CHECK(report("two-events.txt") == weights(16722405, 13377924, "ns"));
  CHECK(report("two-events.txt --event page-faults") ==
        "__libc_early_init|20|count\n_dl_map_object_from_fd|20|count");
  CHECK(report("tracepoints.txt --event syscalls:sys_enter_mmap") == "mmap64|8|samples");
  CHECK_CONTAINS(box.error("latdb ingest tracepoints.txt"), "choose one with --event");
  CHECK_CONTAINS(stacks_of(box, "inlined.txt"),
                 ";main;shop::Cart<int, unsigned long>::operator();shop::Cart<int, unsigned "
                 "long>::mix 13377924\n");
}

TEST_CASE("perf script's awkward names, empty stacks and warnings") {
  const Sandbox box;
  box.write("p.txt",
            "Warning:\nProcessed 9 events and lost 1 chunks!\n\n"
            "tmux: server  7/9     [001] 1.5:          5 cycles:P: \n"
            "\t            11a4 call(void (*)(int))+0x11 (/opt/app (deleted))\n"
            "\t            11a4 [unknown] ([unknown])\n\n"
            "dd    12 [000] 1.6:          2 cycles:P: \n\n");
  CHECK(stacks_of(box, "p.txt") ==
        "tmux: server (command);[unknown];call(void (*)(int)) 5\ndd (command);[unknown] 2\n");
  box.write("perf.data", "PERFILE2h");
  CHECK_CONTAINS(box.error("latdb ingest perf.data"), "perf script");
}

TEST_CASE("collapsed weights are counts unless --unit says") {
  const Sandbox box;
  box.write("p.txt",
            "\xef\xbb\xbf# by hand\r\nmain;#<Class:A>#new 2\r\n\r\nmain;f (a.py:1)\t3 \r\n "
            "1\r\nmain;#<Class:A>#new 1e1");
  CHECK(stacks_of(box, "p.txt") == "main;#<Class:A>#new 12\nmain;f (a.py:1) 3\n 1\n");
  box.write("times.txt", "main;f 8.2\n");
  CHECK(stacks_of(box, "times.txt --unit s") == "main;f 8200000000\n");
  CHECK_CONTAINS(box.error("latdb ingest times.txt"),
                 "times.txt:1: the weight '8.2' is no whole count");
}

TEST_CASE("tables and logs with semicolons are no profiles") {
  const Sandbox box;
  box.write("table.txt", "name;latency_ms;status\nget;12;HTTP 200\nput;15;HTTP 200\n");
  box.write("log.txt", "2026-03-01T09:30:00Z op=get wall_us=12 accept=a;b 200\n");
  box.write("lines.txt", "{\"mode\":\"cpu\",\"frequency\":3,\"wall_us\":1}\n{\"wall_us\":2}\n");
  box.ok("latdb ingest table.txt log.txt lines.txt");
  CHECK(box.query("SELECT sum(samples), sum(profiles) FROM runs") == "5|0");
}

TEST_CASE("a profile that is cut short or corrupt is an error, and stores nothing") {
  const Sandbox box;
  box.write("missing.pb", pprof_without_samples() + pprof_sample("\x09", 1));
  box.write("negative.pb", pprof_without_samples() + pprof_sample("\1", ~std::uint64_t{0}));
  box.write("deep.pb", pprof_without_samples() + pprof_sample(std::string(40000, '\2'), 1));
  box.write("weight.json", R"({"aggregated_samples":[[[["a","b"]],-1]]})");
  box.write("frame.json", R"({"aggregated_samples":[[[["a","b"]],1],[["b"],1]]})");
  box.ok(R"(ln -s "$DATA"/profiles/* .)");
  const std::pair<const char*, const char*> cases[] = {
      {"head -c 900 pprof/base.pb.gz", "cut short"},
      {"gzip -dc pprof/base.pb.gz | head -c 1500", "cut short"},
      {"gzip -dc pprof/base.pb.gz | head -c -1", "cut short"},
      {"cat missing.pb", "location 9 is missing"},
      {"cat negative.pb", "sample 1 is negative"},
      {"cat deep.pb", "deeper than the limit"},
      {"head -c 300 rperf/profiles/basic.json", "cut short"},
      {"head -c 700 rperf/profiles/basic.json", "cut short"},
      {"cat weight.json", "sample 1: the weight"},
      {"cat frame.json", "sample 2: a frame"},
      {"head -n 22 perf/base.perf-script.txt", "stdin:22: the profile is cut short"},
      {"head -n 19 perf/base.perf-script.txt", "stdin:19: the profile is cut short"},
      {"head -c 600 perf/base.perf-script.txt", "cut short"},
      {"head -c -9 perf/two-events.txt", "cut short"},
      {"sed '21s/.*/oops/' perf/base.perf-script.txt", "stdin:21: expected a frame"},
      {"sed 19d perf/base.perf-script.txt", "stdin:19: frames follow no sample's heading"},
      {"head -c 200 perf/base.folded", "stdin:5: the profile is cut short"},
      {"sed '3s/ 2$//' perf/base.folded", "stdin:3: expected a weight"},
      {"sed '3s/ 2$/ -2/' perf/base.folded", "stdin:3: the weight '-2' is negative"},
      {"sed 's/$/ 7/' perf/base.folded", "two weights"},
  };
  for (const auto& [command, cause] : cases) {
    const std::string pipeline = fmt::format("{} | latdb ingest -", command);
    CAPTURE(pipeline);
    CHECK_CONTAINS(box.error(pipeline), cause);
  }
  box.ok("test ! -e latency.db");
  CHECK(stacks_of(box, "frame.json --skip-bad") == "b 1\n");
}

TEST_CASE("collapsed stacks may start with a thread or a process") {
  const Sandbox box;
  for (const std::string stack : {"[main tid=123];java/lang/Thread.run;a.b 30\n",
                                  "process 12:\"python app.py\";main (app.py:3) 30\n"}) {
    box.write("in", stack);
    CHECK_CONTAINS(stacks_of(box, "in"), stack.substr(0, stack.size() - 1));
  }
}

TEST_CASE("--event finds an event behind the name of its PMU") {
  const Sandbox box;
  box.write("in",
            "app 1 1.000000: 7 cpu_core/cycles/P: \n\t11a4 f+0x1 (/a)\n\n"
            "app 1 1.000001: 9 cpu_core/instructions/P: \n\t11a4 f+0x1 (/a)\n\n");
  CHECK_CONTAINS(stacks_of(box, "in --event cycles"), ";f 7");
  CHECK_CONTAINS(stacks_of(box, "in --event instructions"), ";f 9");
}

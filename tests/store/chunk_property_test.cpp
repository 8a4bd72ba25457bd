// An untidy log must give the same samples, notes and errors whatever the number of threads and the
// size of a chunk. With no chunks at all, the format's reader takes every line itself.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "ext/base/workers.hpp"
#include "src/store/append/log_pass.hpp"
#include "src/store/file/views.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/check.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb;

namespace {

// In a record, {0} is a time of day, {1} a name, {2} milliseconds, {3} a status and {4} a note.
struct LineFormat {
  std::string_view name;
  std::string_view header;
  std::string_view record;
  std::vector<std::string_view> odd_notes;
  std::vector<std::string_view> odd_lines;  // They hold no sample.
  std::string_view regex{};
};

const std::vector<LineFormat>& line_formats() {
  static const std::vector<LineFormat> formats{
      {"csv",
       "ts,op,latency_ms,status,note\n",
       "2026-03-01T{0}Z,{1},{2},{3},{4}\n",
       {"", "3.10", "true", "\"a,b\"", R"("say ""hi""")", "\u00e9", "007", "token=s3cr3tvalue",
        "\"two\n2026-03-01T00:00:00Z,get,5,200,x\n2026-03-01T00:00:00Z,get,6,200,x\nlines\""},
       {"\n", "ts,op,latency_ms,status,note\n", "# a comment\n"}},
      {"tsv with CRLF",
       "op\tlatency_ms\tts\tstatus\tnote\r\n",
       "{1}\t{2}\t2026-03-01 {0}\t{3}\t{4}\r\n",
       {"", "a b", "-1e3", "null", "a\\b"},
       {"\r\n"}},
      {"jsonl",
       "",
       R"({{"ts":"2026-03-01T{0}Z","op":"{1}","latency_ms":{2},"status":{3},"note":{4}}})"
       "\n",
       {"null", "3.10", "true", R"("a\"b\u00e9")", R"({"deep":[1,2]})", R"(1,"more":"x")", "1e-05",
        R"("3")", R"("Bearer abcdefghijklmnopqrstuvwxyz")"},
       {"\n", "starting up\n", "{\"event\":\"tick\"}\n"}},
      {"key=value",
       "",
       "ts=2026-03-01T{0}Z op={1} latency_ms={2} status={3} note={4}\n",
       {"\"a b\"", "3.10", "x more=1", "\u00e9", "a=b"},
       {"\n", "starting up\n"}},
      {"nginx",
       "",
       R"(10.0.0.1 - - [01/Mar/2026:{0} +0000] "GET /{1} HTTP/1.1" {3} 10 "-" "{4}" 0.{2})"
       "\n",
       {"-", "curl/8 (x; y)", "\\x22"},
       {"\n"}},
      {"postgres",
       "",
       "2026-03-01 {0} UTC [{4}] LOG:  duration: {2}.000 ms  statement: SELECT {1}\n",
       {"77"},
       {"2026-03-01 09:30:00.000 UTC [7] LOG:  checkpoint starting\n"}},
      {"regex",
       "",
       "2026-03-01T{0}Z {1} took {2}ms, {3} {4}\n",
       {"", "a b", "3.10"},
       {"\n", "starting up\n"},
       R"((?P<ts>\S+) (?P<name>\S+) took (?P<latency>\S+), (?P<status>\d+) (?P<note>.*))"}};
  return formats;
}

struct UntidyLog {
  // One record in `rarity` is odd in each way.
  UntidyLog(const LineFormat& format, int records, unsigned rarity) : text(format.header) {
    std::mt19937 random(rarity);
    const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
    for (int i = 0; i < records; ++i) {
      const bool is_settled = i > 20;
      const auto is_odd = [&] { return is_settled && random() % rarity == 0; };
      if (is_odd()) text += one_of(format.odd_lines);
      const auto milliseconds = static_cast<int>(100 + random() % 900);
      total_us += milliseconds * 1000L;
      const std::string name = is_odd() ? fmt::format("rare{}", static_cast<char>('a' + i % 26))
                                        : std::string(one_of(std::array{"get", "put"}));
      const std::string note =
          is_odd() ? std::string(one_of(format.odd_notes)) : std::to_string(1 + random() % 40);
      text += fmt::format(fmt::runtime(format.record),
                          fmt::format("{:02}:{:02}:{:02}", i / 3600, i / 60 % 60, i % 60), name,
                          milliseconds, is_odd() ? 503 : 200, note);
    }
  }

  std::string text;
  std::int64_t total_us = 0;
};

struct Sharing {
  std::size_t threads;
  std::size_t chunk_bytes;
};
constexpr Sharing unshared{1, 0};

// Holds a file that was read in one way, and what a user could then see.
class SharedReading {
 public:
  SharedReading(const LineFormat& format, const std::string& text, Sharing sharing) {
    thread_count() = sharing.threads;
    options_.chunk_bytes = sharing.chunk_bytes;
    options_.opening_records = 20;
    options_.regex = format.regex;
    sandbox_.write("in.log", text);
  }
  ~SharedReading() { thread_count() = usual_threads_; }

  // Returns the receipt, or the error.
  std::string ingest(Detail detail) {
    try {
      const std::string text = sandbox_.read("in.log");
      Input input("in.log", open_memory(text));
      Ingester ingester(database(), {}, options_, detail);
      const Receipt receipt = ingester.add_file(input).receipt;
      ingester.finish();
      fit_views_to_packing(database());
      return fmt::format("{} {} {} {} {}", receipt.format, receipt.skipped_lines,
                         receipt.first_skipped_line, join(receipt.notes, ";"),
                         listed_with_counts(receipt.unknown_statuses));
    } catch (const Error& error) {
      return error.what();
    }
  }

  void append() {
    LogWatch watch({sandbox_.path("in.log")}, "", /*follows=*/false);
    watch.refresh();
    Appender appender(database(), find_or_create_run(database(), "in", "2026-03-01T00:00:00.000Z"),
                      watch.logs(), options_, Detail::samples);
    LogPass(watch).run(appender, std::nullopt, LogPass::Clock::time_point::max(), /*is_last=*/true);
    appender.finish();
  }

  std::string totals() { return rows_of("SELECT count(*), sum(wall_us) FROM samples"); }

  std::string contents() {
    for (const Finding& finding : check_warehouse(database(), Repair::no).findings)
      FAIL_CHECK(finding.description);
    return rows_of("SELECT name, labels, wall_us, ts, failed, extra FROM samples ORDER BY 1, id") +
           rows_of("SELECT name, n, n_failed, p50_us, std_us FROM latency_report ORDER BY 1") +
           rows_of(
               "SELECT labels, sum(n), percentile(wall_dist, 0.9) "
               "FROM slices('in', '--every 10min') GROUP BY 1");
  }

 private:
  Database& database() { return writing_.database(); }

  std::string rows_of(const std::string& sql) {
    std::string text;
    for (const Row& row : database().query(sql)) {
      for (const Value& value : row.values()) (text += value.to_string()) += '|';
      text += '\n';
    }
    return text;
  }

  std::size_t usual_threads_ = thread_count();
  testing::Sandbox sandbox_;
  WriteSession writing_{sandbox_.path("latency.db"), WriteSession::IfMissing::create, {}};
  ReadOptions options_;
};

// Both from the start of the first line in which they differ, or empty if none does.
std::string first_unlike_lines(std::string_view one, std::string_view other) {
  if (one == other) return {};
  const auto same = std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first;
  const std::size_t start = std::string_view(one.begin(), same).rfind('\n') + 1;
  return fmt::format("{}\nbeside\n{}", one.substr(start, 200), other.substr(start, 200));
}

void check_alike(const LineFormat& format, int records, unsigned rarity,
                 std::initializer_list<Sharing> sharings) {
  INFO(format.name, ", odd in ", rarity);
  const UntidyLog log(format, records, rarity);
  SharedReading plain(format, log.text, unshared);
  const std::string receipt = plain.ingest(Detail::samples);
  REQUIRE_MESSAGE(plain.totals() == fmt::format("{}|{}|\n", records, log.total_us), receipt);
  const std::string contents = plain.contents();
  for (const Sharing& sharing : sharings) {
    INFO(sharing.threads, " threads, chunks of ", sharing.chunk_bytes);
    SharedReading shared(format, log.text, sharing);
    CHECK(shared.ingest(sharing.threads % 2 == 0 ? Detail::packed : Detail::samples) == receipt);
    CHECK(first_unlike_lines(shared.contents(), contents) == "");
  }
}

}  // namespace

TEST_CASE("threads and chunks change no sample and no note") {
  for (const LineFormat& format : line_formats()) {
    for (const unsigned rarity : {6, 150})
      check_alike(format, 900, rarity, {{1, 1}, {1, 700}, {2, 333}, {5, 4000}, {8, 1 << 20}});
  }
}

TEST_CASE("nor do they in a file of several buffers") {
  for (const std::size_t index : {0, 2})
    check_alike(line_formats()[index], 60'000, 500, {{3, 1 << 20}});
}

TEST_CASE("an append in chunks stores what an ingest without them does") {
  for (const LineFormat& format : line_formats()) {
    INFO(format.name);
    const UntidyLog log(format, 2500, 40);
    SharedReading plain(format, log.text, unshared);
    plain.ingest(Detail::samples);
    SharedReading shared(format, log.text, {3, 2000});
    shared.append();
    CHECK(shared.totals() == fmt::format("2500|{}|\n", log.total_us));
    CHECK(first_unlike_lines(shared.contents(), plain.contents()) == "");
  }
}

TEST_CASE("the first bad record is refused at its own line, whatever chunk it is in") {
  for (const LineFormat& format : line_formats()) {
    // These two take such a line for one that is no record.
    if (is_one_of(format.name, {"nginx", "postgres"})) continue;
    const std::string bad = fmt::format(fmt::runtime(format.record), "09:00:00", "get", -5, 200, 1);
    const std::string after = UntidyLog(format, 200, 1000).text.substr(format.header.size());
    for (const int records : {300, 777}) {
      const std::string before = UntidyLog(format, records, 30).text;
      const std::string place = fmt::format("in.log:{}: ", std::ranges::count(before, '\n') + 1);
      const std::string text = fmt::format("{0}{1}{2}{1}{2}", before, bad, after);
      for (const Sharing& sharing : {unshared, {1, 500}, {4, 900}, {2, 1 << 20}}) {
        INFO(format.name, ", chunks of ", sharing.chunk_bytes);
        CHECK_CONTAINS(SharedReading(format, text, sharing).ingest(Detail::samples), place);
      }
    }
  }
}

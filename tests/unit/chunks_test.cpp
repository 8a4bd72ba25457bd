// Chunks are parsed only after a file's opening records, so these files are longer than those of
// other tests.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "src/read/format.hpp"
#include "tests/support/sandbox.hpp"

namespace latdb {
namespace {

// Describes each sample as "name seq_len sample_id wall_us kernel_us extra".
class DescribingSink final : public Sink {
 public:
  SeriesId series(const SeriesKey& key) override {
    keys_.push_back(fmt::format("{} {}", key.name, key.seq_len.value_or(-1)));
    return static_cast<SeriesId>(keys_.size() - 1);
  }
  void add(SeriesId series, const Sample& sample) override {
    const auto text = [](std::optional<Number> time) { return time ? number_text(*time) : "-"; };
    samples.push_back(fmt::format("{} {} {} {} {}", keys_.at(series), sample.sample_id.value_or(-1),
                                  text(sample.wall_us), text(sample.kernel_us), sample.extra));
  }
  void declare_jobs(SeriesId, std::int64_t) override {}

  std::vector<std::string> samples;

 private:
  std::vector<std::string> keys_;
};

// The samples of `text`, and last how many lines were left out, or else the error.
std::vector<std::string> read_described(const std::string& text, bool skip_bad = true,
                                        bool in_chunks = true) {
  Input input("in", open_memory(text));
  ReadOptions options;
  options.skip_bad = skip_bad;
  if (!in_chunks) options.chunk_bytes = 0;
  DescribingSink sink;
  try {
    Receipt receipt;
    read_input(input, options, sink, receipt);
    sink.samples.push_back(
        fmt::format("{} skipped, {} bad", receipt.skipped_lines, receipt.bad_records));
  } catch (const Error& error) {
    sink.samples.emplace_back(error.what());
  }
  return sink.samples;
}

// Empty if there is none.
std::string first_difference(const std::vector<std::string>& read,
                             const std::vector<std::string>& expected) {
  const auto [got, wanted] = std::ranges::mismatch(read, expected);
  if (got == read.end() && wanted == expected.end()) return {};
  return fmt::format("sample {} is '{}', not '{}'", got - read.begin(),
                     got == read.end() ? "" : *got, wanted == expected.end() ? "" : *wanted);
}

// How a format writes the name, the seq_len, the id, the time and the kernel time, in unit {5}.
struct Syntax {
  std::string_view header;
  std::string_view record;

  std::string header_line(std::string_view unit) const {
    return header.empty() ? "" : fmt::format(fmt::runtime(header), unit) + "\n";
  }
  std::string line(const std::array<std::string, 5>& values, std::string_view unit) const {
    return fmt::format(fmt::runtime(record), values[0], values[1], values[2], values[3], values[4],
                       unit);
  }
};

constexpr Syntax syntaxes[] = {
    {"op,seq_len,sample_id,wall_{0},kernel_{0}", "{0},{1},{2},{3},{4}"},
    {"wall_{0}, op, kernel_{0}, seq_len, sample_id", R"({3}, "{0}", {4}, {1}, {2})"},
    {"sample_id\tseq_len\twall_{0}\tkernel_{0}\top", "{2}\t{1}\t{3}\t{4}\t{0}"},
    {"sample_id seq_len op wall_{0} kernel_{0}", " {2}  {1} {0} {3} {4}"},
    {"", R"({{"op":"{0}","seq_len":{1},"sample_id":{2},"wall_{5}":{3},"kernel_{5}":{4}}})"},
    {"",
     R"({{"wall_{5}": {3}, "kernel_{5}": "{4}", "op": "{0}", "seq_len": {1}, "sample_id": {2}}})"},
    {"", "INFO done op={0} seq_len={1} sample_id={2} wall_{5}={3} kernel_{5}={4}"}};

class Dice {
 public:
  std::size_t below(std::size_t end) { return random_() % end; }
  // `pattern` with a digit for each '#', and one that is not zero for each '@'.
  std::string fill(std::string pattern) {
    for (char& c : pattern) {
      if (c == '#') c = static_cast<char>('0' + below(10));
      if (c == '@') c = static_cast<char>('1' + below(9));
    }
    return pattern;
  }
  std::string one_of(std::initializer_list<const char*> patterns) {
    return patterns.begin()[below(patterns.size())];
  }

 private:
  std::mt19937_64 random_{7};
};

constexpr int opening_records = 1010;

// The C library rounds correctly, and below 10^18 a long double holds whole results exactly.
std::string microseconds_by_libc(const std::string& amount, int exponent) {
  const std::size_t mark = std::min(amount.find_first_of("eE"), amount.size());
  if (mark < amount.size()) exponent += std::stoi(amount.substr(mark + 1));
  const std::string exact = fmt::format("{}e{}", amount.substr(0, mark), exponent);
  const long double wide = std::strtold(exact.c_str(), nullptr);
  const auto whole = static_cast<std::int64_t>(wide);
  return number_text(wide == static_cast<long double>(whole)
                         ? Number::integer(whole)
                         : Number::real(std::strtod(exact.c_str(), nullptr)));
}

TEST_CASE("runs of like lines give the values that were written") {
  Dice dice;
  for (const Syntax& syntax : syntaxes) {
    for (const auto& [unit, exponent] : {std::pair{"ns", -3}, {"us", 0}, {"ms", 3}, {"s", 6}}) {
      std::string text = syntax.header_line(unit);
      std::vector<std::string> expected;
      std::string time = "@##";
      for (int i = 0; i < opening_records + 900; ++i) {
        if (i >= opening_records && i % 70 == 0) {
          time = dice.one_of({"#", "@#######", "@########", "@##########", "0.###", "@#.#", "#.#00",
                              "@.##############", "@.#e-05", "@e+03", "@.##E2"});
        }
        const std::array<std::string, 5> values{
            dice.fill(dice.one_of({"get", "/v#/users", "a.b:c-d_#"})),
            dice.fill(dice.one_of({"#", "@##", "@######"})),
            dice.fill(dice.one_of({"#", "@#######", "@#################"})), dice.fill(time),
            dice.fill(time)};
        text += syntax.line(values, unit) + '\n';
        expected.push_back(fmt::format("{} {} {} {} {} ", values[0], values[1], values[2],
                                       microseconds_by_libc(values[3], exponent),
                                       microseconds_by_libc(values[4], exponent)));
      }
      expected.emplace_back("0 skipped, 0 bad");
      CHECK_MESSAGE(first_difference(read_described(text), expected) == "", text.substr(0, 99));
    }
  }
}

TEST_CASE("odd values mean the same in a chunk as to the reader") {
  Dice dice;
  for (const Syntax& syntax : syntaxes) {
    std::string text = syntax.header_line("ms");
    const std::array<std::string, 5> usual{"op#", "@", "@##", "@#.#", "@#"};
    std::array<std::string, 5> patterns = usual;
    for (int i = 0; i < opening_records + 6000; ++i) {
      if (i >= opening_records && i % 20 == 0) {
        patterns = usual;
        patterns[dice.below(5)] = dice.one_of({"0#",
                                               "#.",
                                               ".#",
                                               "-#",
                                               "+#",
                                               "#.#.#",
                                               "#e#",
                                               "#e",
                                               "#us",
                                               "# s",
                                               "#x",
                                               "",
                                               "null",
                                               "true",
                                               "total",
                                               "Mean",
                                               "a b",
                                               "a\\\\u0041",
                                               "\u00e9#",
                                               "@###################",
                                               "#:#",
                                               "#.0",
                                               "0.00000000000000000#",
                                               "@################.#",
                                               "#,",
                                               "#)",
                                               "x=#"});
      }
      std::array<std::string, 5> values;
      for (std::size_t v = 0; v < values.size(); ++v) {
        values[v] = dice.fill(i % 20 < 12 ? patterns[v] : usual[v]);
      }
      text += syntax.line(values, "ms") + '\n';
    }
    const std::vector<std::string> expected = read_described(text, true, /*in_chunks=*/false);
    REQUIRE_MESSAGE(expected.size() > opening_records + 3000, expected.back());
    CHECK_MESSAGE(first_difference(read_described(text), expected) == "", syntax.record);
  }
}

TEST_CASE("a run of like lines keeps its statuses, dates and other fields") {
  Dice dice;
  for (const auto& [header, record] :
       {std::pair{"op,ts,latency_us,status,host\n", "get,{},{},{},{}\n"},
        {"", R"({{"op":"get","ts":{},"latency_us":{},"status":"{}","host":"{}"}})"
             "\n"},
        {"", "op=get ts={} latency_us={} status={} host={}\n"}}) {
    std::string text = header;
    std::string expected;
    for (int i = 0; i < opening_records + 500; ++i) {
      const std::string status = dice.one_of({"ok", "ok", "ok", "timeout", "OOM"});
      const std::string time = dice.fill("@##");
      const std::string host = dice.fill("web#");
      text += fmt::format(fmt::runtime(record), 1'767'225'600 + i, time, status, host);
      expected += fmt::format("{}|{}|{:d}|{}\n", i, time, status == "timeout", host);
    }
    const testing::Sandbox sandbox;
    sandbox.write("in", text);
    sandbox.ok("latdb ingest in");
    CHECK(sandbox.query("SELECT CAST(ts AS INTEGER) - 1767225600, wall_us, failed, "
                        "extra ->> 'host' FROM samples ORDER BY ts") +
              "\n" ==
          expected);
  }
}

TEST_CASE("an error after megabytes of like lines names its line") {
  for (const Syntax& syntax : syntaxes) {
    std::string text = syntax.header_line("us");
    const std::string line =
        syntax.line({"get", "128", "1234567890123", "1204", "950"}, "us") + '\n';
    while (text.size() < 2'200'000) text += line;
    const auto lines = std::ranges::count(text, '\n');
    text += syntax.line({"get", "128", "1", "-5", "950"}, "us") + '\n' + line;
    const std::vector<std::string> read = read_described(text, false);
    CHECK(std::ssize(read) - 1 == lines - (syntax.header.empty() ? 0 : 1));
    CHECK_CONTAINS(read.back(), fmt::format("in:{}: wall_us '-5' is negative", lines + 1));
  }
}

TEST_CASE("a list of values is read to its last line, whole or cut short") {
  std::string text = "latency_ms\n";
  for (int i = 0; i < opening_records + 100; ++i) text += "1.5\n";
  const auto ending = [&](const char* last) {
    const std::vector<std::string> read = read_described(text + last);
    return read[read.size() - 2] + read.back();
  };
  CHECK(ending("2.25\n") == "latency -1 -1 2250 - 0 skipped, 0 bad");
  CHECK(ending("2.25") == "latency -1 -1 2250 - 0 skipped, 0 bad");
  CHECK(ending("2.25e") == "latency -1 -1 1500 - 1 skipped, 0 bad");
}

TEST_CASE("an exponent in JSON Lines belongs to its number") {
  CHECK(read_described("{\"latency_s\": 1.5e-05, \"lr\": 3e-05}\n"
                       "{\"latency_s\": 2.5e-05, \"lr\": 4e-05}\n") ==
        std::vector<std::string>{"latency -1 -1 15 - {\"lr\":3e-05}",
                                 "latency -1 -1 25 - {\"lr\":4e-05}", "0 skipped, 0 bad"});
}

TEST_CASE("a cell keeps the file's spelling in every syntax, before the chunks and in them") {
  for (const auto& [header, record] : {std::pair{"wall_us,version,warm\n", "5,{},true\n"},
                                       {"", "{{\"wall_us\":5,\"version\":{},\"warm\":true}}\n"},
                                       {"", "wall_us=5 version={} warm=true\n"}}) {
    std::string text = header;
    for (int i = 0; i < 3000; ++i)
      text += fmt::format(fmt::runtime(record), i % 3 ? "3.10" : "3.1");
    const testing::Sandbox sandbox;
    sandbox.write("in", text);
    CHECK(sandbox.ok("latdb report in --by version,warm --format csv | cut -d, -f2-4 | sort") ==
          "3.1,true,1000\n3.10,true,2000\nversion,warm,n\n");
  }
}

TEST_CASE("so does a number around JSON's records, or in an array beside their times") {
  const testing::Sandbox sandbox;
  for (const auto& [json, options] :
       {std::pair{R"({"py": 3.10, "samples": [{"wall_us": 5}]})", ""},
        {R"({"samples": [{"wall_us": 5}], "py": 3.10})", ""},
        {R"({"a": {"b": "]"}, "results": {"wall_us": [5], "py": [ 3.10 ]}})", ""},
        {"{\"wall_us\": [5], \"py\": [3.10]}\n{\"wall_us\": [5], \"py\": [3.10]}\n", ""},
        {R"({"jobs": [{"py": 3.10, "spans": [{"wall_us": 5}]}]})", "--records jobs.spans"}}) {
    sandbox.write("in", json);
    const std::string labels =
        sandbox.ok(fmt::format("latdb report in --label py {} --format tsv | cut -f4", options));
    CHECK_MESSAGE(labels == "labels\n{\"py\":\"3.10\"}\n", std::string(sandbox.read("in")));
  }
}

}  // namespace
}  // namespace latdb

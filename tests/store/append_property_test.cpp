// A log that is cut at random bytes, and rotated at random, must give what its generator wrote.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "src/store/append/log_pass.hpp"
#include "src/store/file/views.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/check.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb;

namespace {

enum class LogSyntax : std::uint8_t { csv, jsonl, postgres };

// Record i takes i milliseconds, and belongs to the series that series_of_record() names.
std::string series_of_record(int i) { return fmt::format("op{}", static_cast<char>('a' + i % 7)); }

class GrowingLog {
 public:
  GrowingLog(LogSyntax syntax, unsigned seed) : syntax_(syntax), random_(seed) {}

  int count() const { return count_; }

  std::string more(int records, bool starts_file) {
    std::string text;
    for (int i = 0; i < records; ++i) text += record(++count_, starts_file && i == 0);
    return text;
  }

 private:
  std::string record(int i, bool is_first) {
    const std::string name = series_of_record(i);
    if (syntax_ == LogSyntax::jsonl)
      return fmt::format("{{\"op\":\"{}\",\"latency_ms\":{}}}\n{}", name, i,
                         random_() % 9 == 0 ? "chatter\n" : "");
    if (syntax_ == LogSyntax::postgres) {
      return fmt::format(
          "2026-03-01 09:30:00.000 UTC [7] LOG:  duration: {}.000 ms  statement: {}\n", i, name);
    }
    // A later header swaps the columns and changes the unit.
    const bool has_header = is_first || random_() % 400 == 0;
    is_swapped_ = is_swapped_ != has_header;
    const char* const header = !has_header   ? ""
                               : is_swapped_ ? "latency_us,op,note\r\n"
                                             : "op,latency_ms,note\r\n";
    const char* const note = random_() % 5 == 0 ? "\"two,\r\nlines\"" : "plain";
    return is_swapped_ ? fmt::format("{}{},{},{}\r\n", header, i * 1000, name, note)
                       : fmt::format("{}{},{},{}\r\n", header, name, i, note);
  }

  LogSyntax syntax_;
  std::mt19937 random_;
  int count_ = 0;
  bool is_swapped_ = false;
};

void append_folder(Database& database, const std::string& folder, Detail detail) {
  std::vector<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator(folder)) paths.push_back(file.path());
  std::ranges::sort(paths);
  LogWatch watch(paths, "", /*follows=*/false);
  const ReadOptions options;
  watch.refresh();
  Appender appender(database, find_or_create_run(database, "log", "2026-03-01T00:00:00.000Z"),
                    watch.logs(), options, detail);
  const LogPass::Outcome outcome = LogPass(watch).run(
      appender, std::nullopt, LogPass::Clock::time_point::max(), /*is_last=*/true);
  for (const NoRecords& failure : outcome.unread)
    REQUIRE_MESSAGE(failure.lines <= 2, failure.what());
  for (const std::string& warning : outcome.warnings) FAIL_CHECK(warning);
  appender.finish();
}

// Returns how many records it wrote.
int grow_and_append(Database& database, const std::string& folder, LogSyntax syntax, Detail detail,
                    int steps) {
  std::mt19937 random(static_cast<unsigned>(syntax) + 1);
  GrowingLog log(syntax, 5);
  std::string unwritten;
  int rotations = 0;
  const auto write = [&](std::size_t bytes) {
    std::ofstream(folder + "/app.log", std::ios::app | std::ios::binary)
        << unwritten.substr(0, bytes);
    unwritten.erase(0, bytes);
  };
  for (int step = 0; step < steps; ++step) {
    const bool rotates = step > 0 && random() % 25 == 0;
    if (rotates) {
      write(unwritten.size());
      std::filesystem::rename(folder + "/app.log",
                              fmt::format("{}/app.log.{}", folder, 100 + ++rotations));
    }
    unwritten += log.more(random() % 30 == 0 ? 700 : 1 + static_cast<int>(random() % 20),
                          step == 0 || rotates);
    write(unwritten.size() -
          (step + 1 < steps ? random() % std::min<std::size_t>(unwritten.size(), 40) : 0));
    append_folder(database, folder, detail);
  }
  return log.count();
}

}  // namespace

TEST_CASE("however a log is cut, its samples are stored once, in order and compactly") {
  constexpr int steps = 70;
  for (const auto& [syntax, detail] : {std::pair{LogSyntax::csv, Detail::samples},
                                       {LogSyntax::jsonl, Detail::packed},
                                       {LogSyntax::postgres, Detail::samples}}) {
    const char* const format =
        std::array{"csv", "jsonl", "postgres"}.at(static_cast<std::size_t>(syntax));
    INFO(std::string(format));
    const testing::Sandbox sandbox;
    std::filesystem::create_directory(sandbox.path("logs"));
    WriteSession writing(sandbox.path("latency.db"), WriteSession::IfMissing::create, {});
    Database& database = writing.database();
    const int count = grow_and_append(database, sandbox.path("logs"), syntax, detail, steps);
    fit_views_to_packing(database);

    std::map<std::string, std::vector<std::int64_t>> wanted;
    for (int i = 1; i <= count; ++i) wanted[series_of_record(i)].push_back(i * 1000L);
    std::map<std::string, std::vector<std::int64_t>> stored;
    for (const Row& row : database.query("SELECT name, wall_us FROM samples ORDER BY id"))
      stored[row["name"].text()].push_back(row["wall_us"].integer());
    CHECK(stored == wanted);
    for (const Finding& finding : check_warehouse(database, Repair::no).findings)
      FAIL_CHECK(finding.description);
    const auto rows_of = [&](const std::string& table) {
      return database.value("SELECT count(*) FROM " + table).integer();
    };
    CHECK(database.value("SELECT group_concat(format) FROM sources").text() == format);
    CHECK(rows_of("latdb_distribution") == 7);
    CHECK(rows_of("latdb_block") <= 7 * 4);
    CHECK(rows_of("latdb_segment") < 256 + 7 * 2);
  }
}

TEST_CASE("a log's next file is not taken for a rotated one if it comes while the folder is read") {
  const testing::Sandbox sandbox;
  const std::string live = sandbox.path("app.log");
  sandbox.write("app.log", "op=get latency_ms=1\n");
  LogWatch watch({live}, "", /*follows=*/true);
  watch.refresh();
  std::filesystem::rename(live, live + ".1");
  sandbox.write("app.log", "op=get latency_ms=2\n");
  watch.search_around(live);
  CHECK_FALSE(watch.adopt([](const std::string&) { return 0.0; }));
}

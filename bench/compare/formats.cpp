// What detection, counted values and format files cost.

#include <fmt/format.h>
#include <fmt/os.h>

#include "bench/compare/contestants.hpp"
#include "bench/compare/records.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

// In `line`, {0} is a client's port, {1} an id in the path and {2} a time in milliseconds.
void write_lines(const std::string& file, std::int64_t count, std::string_view line) {
  auto out = fmt::output_file(file);
  for (std::int64_t i = 0; i < count; ++i)
    out.print(fmt::runtime(line), 1024 + i % 50'021, i % 9973, 100 + i * 7919 % 900);
}

// A table comes after every tool and format file, and this one fills the text that they look at.
void contest_detection(const Contestants& all) {
  write_records("small.csv", {60'000});
  const auto scores = all.contest(
      {all.latdb({"report", "small.csv"}), all.latdb({"report", "--from=csv", "small.csv"})});
  print_result("Report on a CSV of 1.3 MB", scores[0], "latdb with `--from`", scores[1]);
}

void contest_counts(const Contestants& all) {
  std::vector<Entry> ingests;
  std::vector<Entry> reports;
  for (const std::string count : {"10000000", "1"}) {
    write_lines(count + ".csv", 100'000, "{0}.{1}," + count + "\n");
    const std::string database = count + ".db";
    ingests.push_back({all.latdb({"ingest", "--pack", "--db", database, "--columns=wall_us,n",
                                  "--count=n", count + ".csv"})
                           .command,
                       database});
    reports.push_back(all.latdb({"report", "--db", database}));
  }
  auto scores = all.contest(ingests);
  print_result("`ingest --pack` of 100,000 buckets, of 10,000,000 samples each", scores[0],
               "latdb, of one each", scores[1]);
  scores = all.contest(reports);
  print_result("Report on them", scores[0], "latdb, of one each", scores[1]);
}

void contest_format_files(const Contestants& all) {
  const std::int64_t count = all.records() / 10;
  write_lines(
      "nginx.log", count,
      R"(10.0.0.1 - - [01/Mar/2026:09:30:00 +0000] "GET /items/{1} HTTP/1.1" 200 {0} "-" "curl" 0.{2})"
      "\n");
  const std::pair<const char*, const char*> logs[] = {
      {"nginx's JSON",
       R"({{"time_iso8601":"2026-03-01T09:30:00+00:00","request":"GET /items/{1} HTTP/1.1","status":200,"bytes":{0},"request_time":0.{2}}})"
       "\n"},
      {"HAProxy",
       R"(10.0.0.1:{0} [01/Mar/2026:09:30:00.472] web app/s1 0/0/0/{2}/{2} 200 104 - - ---- 1/1/0/0/0 0/0 "GET /items/{1} HTTP/1.1")"
       "\n"},
      {"PostgreSQL",
       "2026-03-01 09:30:00.036 UTC [{0}] app@shop LOG:  duration: 0.{2} ms  statement: SELECT * "
       "FROM items WHERE id = {1};\n"}};
  for (const auto& [title, line] : logs) {
    write_lines("other.log", count, line);
    const auto scores = all.contest({all.ingest("other.log"), all.ingest("nginx.log")});
    print_result(fmt::format("Ingest {} lines of {}", with_commas(count), title), scores[0],
                 "latdb, nginx's reader", scores[1]);
  }
}

}  // namespace

void contest_formats(const Contestants& all) {
  print_heading("Formats");
  contest_detection(all);
  contest_counts(all);
  contest_format_files(all);
}

}  // namespace latdb::bench

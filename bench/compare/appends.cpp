// A day of a log that comes in small appends, beside the same log ingested at once.

#include <fmt/format.h>

#include <fstream>

#include "bench/compare/contestants.hpp"
#include "bench/compare/records.hpp"
#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::bench {
namespace {

namespace fs = std::filesystem;

// Returns the mean time and the peak of the first tenth of the appends, and of the last.
std::array<Score, 2> append_in_steps(const Contestants& all, std::int64_t records,
                                     std::int64_t steps, const Words& options) {
  Words command{"ingest", "--append", "--run=day", "--db=appended.db", "growing.csv"};
  command.insert(command.end(), options.begin(), options.end());
  std::ifstream whole("day.csv");
  std::ofstream growing("growing.csv");
  std::array<Score, 2> scores{};
  std::int64_t written = -1;  // The header is no record.
  for (std::int64_t step = 0; step < steps; ++step) {
    for (std::string line; written < records * (step + 1) / steps && std::getline(whole, line);
         ++written)
      growing << line << '\n';
    growing.flush();
    const Execution done = execute(all.latdb(command).command);
    if (step >= steps / 10 && step < steps - steps / 10) continue;
    Score& score = scores[step < steps / 10 ? 0 : 1];
    score.seconds += done.seconds / static_cast<double>(steps) * 10;
    score.peak_megabytes = std::max(score.peak_megabytes, done.peak_megabytes);
  }
  return scores;
}

void contest_day(const Contestants& all, std::int64_t records, std::int64_t steps,
                 const Words& options = {}) {
  print_heading(fmt::format("{} requests in {} appends{}", with_commas(records), with_commas(steps),
                            options.empty() ? "" : ", packed"));
  write_requests("day.csv", records);
  Words ingest{"ingest", "--db=once.db", "day.csv"};
  ingest.insert(ingest.end(), options.begin(), options.end());
  execute(all.latdb(ingest).command);
  const auto [early, late] = append_in_steps(all, records, steps, options);
  print_result("One append, in the last tenth", late, "In the first", early);
  for (const Words& question :
       {Words{"report"}, Words{"report", "--by=host"}, Words{"report", "--every=1h"}}) {
    std::vector<Entry> entries;
    for (const char* database : {"--db=appended.db", "--db=once.db"}) {
      entries.push_back(all.latdb(question));
      entries.back().command.insert(entries.back().command.end(), {database, "--format=csv"});
    }
    const std::vector<Score> scores = all.contest(entries);
    if (scores[0].output != scores[1].output)
      throw Error("the answers differ: {}", join(question, " "));
    print_result('`' + join(question, " ") + '`', scores[0], "After one ingest", scores[1]);
  }
  execute(all.latdb({"check", "--db=appended.db"}).command);
  fmt::print("\nThe file is {:.2f} times the size of one ingest's.\n",
             static_cast<double>(fs::file_size("appended.db")) /
                 static_cast<double>(fs::file_size("once.db")));
  for (const char* file : {"appended.db", "once.db"}) fs::remove(file);
}

void contest_backlog(const Contestants& all) {
  print_heading("A backlog");
  std::vector<Score> follows;
  for (const std::int64_t records : {all.records() / 10, all.records()}) {
    write_requests("day.csv", records);
    const std::string follow = as_shell_word(all.latdb({}).command.front()) + " ingest --follow -";
    follows.push_back(
        all.contest({{{"/bin/sh", "-c", "cat day.csv | " + follow}, "latency.db"}})[0]);
  }
  const std::vector<Score> scores =
      all.contest({{all.latdb({"ingest", "--append", "day.csv"}).command, "latency.db"},
                   all.ingest("day.csv")});
  print_result("`ingest --append` of all the records", scores[0], "`ingest`", scores[1]);
  print_result("`ingest --follow` of them, from a pipe", follows[1], "Of a tenth", follows[0]);
}

void contest_many_logs(const Contestants& all) {
  print_heading("Many logs with nothing new");
  std::vector<Score> scores;
  for (const int logs : {300, 3000}) {
    Words command{"ingest", "--append", "--run=fleet", "--db=fleet.db"};
    for (int host = 0; host < logs; ++host) {
      fs::create_directories(fmt::format("fleet/web{}", host));
      write_requests(command.emplace_back(fmt::format("fleet/web{}/day.csv", host)), 20, host + 1);
    }
    execute(all.latdb(command).command);
    scores.push_back(all.contest({all.latdb(command)})[0]);
    fs::remove("fleet.db");
  }
  fs::remove_all("fleet");
  print_result("`ingest --append` of 3,000", scores[1], "Of 300", scores[0]);
}

}  // namespace

void contest_appends(const Contestants& all) {
  contest_day(all, all.records(), 1440);
  contest_day(all, all.records() / 50, 43'200);
  contest_day(all, all.records() / 10, 8640, {"--pack"});
  contest_backlog(all);
  contest_many_logs(all);
}

}  // namespace latdb::bench

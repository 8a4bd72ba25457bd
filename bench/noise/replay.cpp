// Replays a recording of real noise through latency_gate and latency_trend, over the real tables,
// and prints how often they fail unchanged builds and catch changes. A trial starts at every round.
// Exits with 1 if a rate misses its target.
//
//   gate_replay RECORDING

#include <fmt/format.h>

#include <cmath>

#include "bench/noise/recording.hpp"
#include "bench/stored_execution.hpp"
#include "ext/stats/gate/history.hpp"
#include "ext/stats/pool.hpp"
#include "src/query/views.hpp"
#include "src/render/gate_conclusion.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

// Two roles that ran next to each other.
struct Contest {
  const char* head;
  const char* base;
  bool is_innocent;  // Then the builds that fail are counted, and otherwise the series.
};
constexpr Contest contests[] = {{"same", "base1", true},    {"faster", "base4", true},
                                {"plus10", "base2", false}, {"tail", "base2", false},
                                {"rare", "base3", false},   {"burst", "base3", false},
                                {"wide", "base4", false}};

constexpr std::array unchanged_roles{"base1", "base2", "same"};

struct Procedure {
  const char* title;
  int rounds;
  int looks;       // 0 if the runs are not paired.
  int head_delay;  // In rounds.
};
constexpr Procedure procedures[] = {{"`race`", 40, 5, 0},
                                    {"`race --rounds 20`", 20, 1, 0},
                                    {"`race --rounds 10`", 10, 1, 0},
                                    {"Unpaired, 20 in turns", 20, 0, 0},
                                    {"Unpaired, 10 in turns", 10, 0, 0},
                                    {"Unpaired, 20 of base first", 20, 0, 20},
                                    {"One execution a side", 1, 0, 0}};

struct Outcome {
  double failed_pct = 0;
  double unjudged_pct = 0;  // Of the builds: those for which a gate exits with 2.
  double passed_pct = 0;    // Of the series' medians.
  double rounds = 0;        // That a regressed median took, on average.
};

class Replay {
 public:
  explicit Replay(const std::string& path) : recording_(path) {
    if (recording_.rounds() < 50) throw Error("{} has fewer than 50 rounds", path);
  }

  // Returns whether the targets were met.
  bool print_gate() {
    std::vector<Contest> present;
    std::ranges::copy_if(contests, std::back_inserter(present),
                         [&](const Contest& each) { return recording_.has_role(each.head); });
    std::string rule = "|---|";
    fmt::print("| Failed, in % |");
    for (const Contest& contest : present) {
      fmt::print(" `{}` |", contest.head);
      rule += "--:|";
    }
    fmt::print(" `same`, not judged |\n{}--:|\n", rule);
    std::map<std::string, Outcome> raced;
    double single_failed_pct = 0;
    for (const Procedure& procedure : procedures) {
      std::map<std::string, Outcome> outcomes;
      fmt::print("| {} |", procedure.title);
      for (const Contest& contest : present) {
        const Outcome& outcome = outcomes[contest.head] = compare(procedure, contest);
        fmt::print(" {:.1f} |", outcome.failed_pct);
      }
      // Made-up samples give true medians, and so true failures, but no true intervals.
      const bool is_true = procedure.rounds > 1 || recording_.has_samples();
      fmt::print(" {} |\n", is_true ? fmt::format("{:.1f}", outcomes["same"].unjudged_pct) : "-");
      if (raced.empty()) raced = outcomes;
      if (procedure.rounds == 1) single_failed_pct = outcomes["same"].failed_pct;
    }
    const Outcome& slower = raced["plus10"];
    fmt::print(
        "\n`race` caught the median of `plus10` after {:.0f} rounds, and passed it in {:.1f}%.\n",
        slower.rounds, slower.passed_pct);
    return raced["same"].failed_pct <= 2 && slower.failed_pct >= 85 &&
           raced["tail"].failed_pct >= 90 && single_failed_pct <= 1;
  }

  bool print_history() {
    const std::map<int, double> unchanged = false_alerts_by_length();
    const auto worst =
        *std::ranges::max_element(unchanged, {}, &std::pair<const int, double>::second);
    fmt::print("\nUnchanged builds that alert, in %:");
    for (const int length : {20, 30, 50, 100}) {
      if (unchanged.contains(length))
        fmt::print(" {:.1f} at {} runs,", unchanged.at(length), length);
    }
    fmt::print(" and at most {:.1f}, at {}.\n", worst.second, worst.first);

    fmt::print("\n| Alerts, in % | One series | All |\n|---|--:|--:|\n");
    constexpr int earlier = 30;
    for (const double factor : {1.2, 1.5}) {
      for (const int since : {2, 8}) {
        const auto step = [&](int run) { return run >= earlier ? factor : 1; };
        fmt::print("| +{:.0f}%, by its run {} | {:.0f} | {:.0f} |\n", (factor - 1) * 100, since,
                   alerted_pct(earlier + since, step, false),
                   alerted_pct(earlier + since, step, true));
      }
    }
    const auto creep = [](int run) { return 1 + 0.005 * run; };
    const double creep_found = alerted_pct(41, creep, true);
    fmt::print("| 0.5% a run, by +20% | {:.0f} | {:.0f} |\n", alerted_pct(41, creep, false),
               creep_found);
    return worst.second <= 5 && creep_found >= 99;
  }

 private:
  SourceId store(const std::string& run, int round, const Recording::Execution& execution) {
    return store_execution(*database_, run, round, execution, Recording::samples);
  }

  Outcome compare(const Procedure& procedure, const Contest& contest) {
    const int trials = recording_.rounds() - procedure.rounds - procedure.head_delay + 1;
    const double share = 100.0 / trials / recording_.series();
    Outcome outcome;
    double caught = 0;
    for (int first = 0; first < trials; ++first) {
      database_->execute("SAVEPOINT trial");
      for (int i = 0; i < procedure.rounds; ++i) {
        for (const SourceId source :
             {store("base", i, recording_.execution(contest.base, first + i)),
              store("head", i,
                    recording_.execution(contest.head, first + i + procedure.head_delay))}) {
          if (procedure.looks > 0) {
            database_->execute(
                "UPDATE latdb_source SET race = 'race', round = ?2, looks = ?3 WHERE id = ?1",
                {source, i + 1, procedure.looks});
          }
        }
      }
      const Rows gate = gate_rows(*database_, "base", "head", {}, "*");
      database_->execute_script("ROLLBACK TO trial; RELEASE trial");
      const std::vector<JudgedSeries> series = judged_series(gate);
      const auto failed = static_cast<double>(
          std::ranges::count(series, stats::Verdict::regressed, &JudgedSeries::worst));
      outcome.failed_pct +=
          share * (contest.is_innocent && failed > 0 ? recording_.series() : failed);
      if (conclude(series, {}).answer == GateConclusion::Answer::unjudged)
        outcome.unjudged_pct += 100.0 / trials;
      for (const JudgedSeries& each : series) {
        const Row& median = each.stats.front();
        outcome.passed_pct += verdict_of(median) == stats::Verdict::ok ? share : 0;
        if (verdict_of(median) != stats::Verdict::regressed) continue;
        outcome.rounds += median["rounds"].real();
        ++caught;
      }
    }
    outcome.rounds /= std::max(caught, 1.0);
    return outcome;
  }

  // The lengths at which the history of `runs` executions from round `first` on has an alert. In
  // the series `slowed`, or without one in all, each run takes `factor(run)` times as long.
  std::vector<int> alerts_in(const char* role, int first, int runs,
                             const std::function<double(int)>& factor, std::optional<int> slowed) {
    database_->execute("SAVEPOINT trial");
    for (int run = 0; run < runs; ++run) {
      Recording::Execution execution = recording_.execution(role, first + run);
      for (int series = 0; factor(run) != 1 && series < recording_.series(); ++series) {
        if (slowed.value_or(series) == series)
          slow_down(execution[static_cast<std::size_t>(series)], factor(run));
      }
      store(std::to_string(run), 0, execution);
    }
    std::vector<int> lengths;
    for (const Row& row : database_->query("SELECT DISTINCT position FROM latency_trend WHERE "
                                           "p50_alert AND name = ifnull(?1 || '', name) "
                                           "ORDER BY 1",
                                           {slowed}))
      lengths.push_back(static_cast<int>(row.at(0).integer()));
    database_->execute_script("ROLLBACK TO trial; RELEASE trial");
    return lengths;
  }

  // In percent, for each length that is judged, up to three quarters of the recording. Longer
  // histories would all be nearly the same one.
  std::map<int, double> false_alerts_by_length() {
    const int shortest = static_cast<int>(stats::shortest_history);
    const int longest = recording_.rounds() * 3 / 4;
    std::map<int, double> rates;
    for (int length = shortest; length <= longest; ++length) rates[length] = 0;
    for (const char* const role : unchanged_roles) {
      for (int first = 0; first + shortest <= recording_.rounds(); ++first) {
        const int runs = std::min(longest, recording_.rounds() - first);
        for (const int length : alerts_in(role, first, runs, [](int) { return 1.0; }, {}))
          rates[length] += 100.0 / static_cast<double>(unchanged_roles.size()) /
                           (recording_.rounds() - length + 1);
      }
    }
    return rates;
  }

  // How many histories alert at one of their slower runs, in percent.
  double alerted_pct(int runs, const std::function<double(int)>& factor, bool slows_all) {
    int trials = 0;
    int alerted = 0;
    for (const char* const role : unchanged_roles) {
      for (int first = 0; first + runs <= recording_.rounds(); ++first, ++trials) {
        const std::vector<int> lengths =
            alerts_in(role, first, runs, factor,
                      slows_all ? std::nullopt : std::optional(trials % recording_.series()));
        alerted += !lengths.empty() && factor(lengths.back() - 1) != 1 ? 1 : 0;
      }
    }
    return 100.0 * alerted / trials;
  }

  static void slow_down(stats::EncodedValues& series, double factor) {
    stats::Pool times;
    times.add_distribution(series.distribution);
    stats::ValueList slower;
    times.for_each([&](Number time, std::uint64_t count) {
      while (count-- > 0) slower.push(Number::integer(std::llround(time.as_real() * factor)));
    });
    series = stats::encode_values(std::move(slower));
  }

  Recording recording_;
  std::unique_ptr<Database> database_ = open_scratch_warehouse();
};

}  // namespace
}  // namespace latdb

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw latdb::Error("usage: gate_replay RECORDING");
    latdb::Replay replay(argv[1]);
    const bool gate_is_good = replay.print_gate();
    return replay.print_history() && gate_is_good ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs((std::string(error.what()) + '\n').c_str(), stderr);
    return 2;
  }
}

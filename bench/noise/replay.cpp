// Replays a recording of real noise through latency_gate and latency_trend, over the real tables,
// and prints how often they fail unchanged builds and catch changes. A trial starts at every round.
// Exits with 1 if a rate misses its target.
//
//   gate_replay RECORDING

#include <fmt/format.h>

#include <cmath>

#include "bench/noise/recording.hpp"
#include "bench/stored_execution.hpp"
#include "ext/stats/pool.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/rounds.hpp"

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
  double passed_pct = 0;  // Of the series' medians.
  double rounds = 0;      // That a regressed median took, on average.
};

class Replay {
 public:
  explicit Replay(const std::string& path) : recording_(path) {
    if (recording_.rounds() < 40) throw Error("{} has fewer than 40 rounds", path);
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
    fmt::print("\n{}\n", rule);
    std::map<std::string, Outcome> raced;
    for (const Procedure& procedure : procedures) {
      if (procedure.rounds == 1 && !recording_.has_samples()) continue;
      fmt::print("| {} |", procedure.title);
      for (const Contest& contest : present) {
        const Outcome outcome = compare(procedure, contest);
        fmt::print(" {:.1f} |", outcome.failed_pct);
        raced.try_emplace(contest.head, outcome);
      }
      fmt::print("\n");
    }
    const Outcome& slower = raced["plus10"];
    fmt::print(
        "\n`race` caught the median of `plus10` after {:.0f} rounds, and passed it in {:.1f}%.\n",
        slower.rounds, slower.passed_pct);
    return raced["same"].failed_pct <= 2 && slower.failed_pct >= 85 &&
           raced["tail"].failed_pct >= 90;
  }

  bool print_history() {
    fmt::print(
        "\n| Earlier runs | Unchanged | One series +20% | One +50% | All +20% | All +50% |\n");
    fmt::print("|--:|--:|--:|--:|--:|--:|\n");
    double unchanged = 0;
    for (const int earlier : {5, 10, 20, 30}) {
      unchanged = alerted_pct(earlier, 1, true);
      fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", earlier, unchanged,
                 alerted_pct(earlier, 1.2, false), alerted_pct(earlier, 1.5, false),
                 alerted_pct(earlier, 1.2, true), alerted_pct(earlier, 1.5, true));
    }
    return unchanged <= 4;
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
          if (procedure.looks > 0) set_round(*database_, source, {"race", i + 1, procedure.looks});
        }
      }
      const Rows found = database_->query(
          "SELECT count(DISTINCT name) FILTER (WHERE verdict = 'regressed') AS failed, "
          "  count(*) FILTER (WHERE stat = 'p50' AND verdict = 'ok') AS passed, "
          "  count(*) FILTER (WHERE stat = 'p50' AND verdict = 'regressed') AS caught, "
          "  total(rounds) FILTER (WHERE stat = 'p50' AND verdict = 'regressed') AS rounds "
          "FROM latency_gate WHERE base = 'base' AND head = 'head'");
      database_->execute_script("ROLLBACK TO trial; RELEASE trial");
      const Row& counts = found.rows.at(0);
      const double failed = counts["failed"].real();
      outcome.failed_pct +=
          share * (contest.is_innocent && failed > 0 ? recording_.series() : failed);
      outcome.passed_pct += share * counts["passed"].real();
      outcome.rounds += counts["rounds"].real();
      caught += counts["caught"].real();
    }
    outcome.rounds /= std::max(caught, 1.0);
    return outcome;
  }

  // Each run is one execution. In the latest two, one series or all are slower by `factor`.
  double alerted_pct(int earlier, double factor, bool slows_all) {
    int trials = 0;
    int alerted = 0;
    for (const char* const role : {"base1", "base2", "same"}) {
      for (int first = 0; first + earlier + 2 <= recording_.rounds(); ++first, ++trials) {
        const int slowed = trials % recording_.series();
        database_->execute("SAVEPOINT trial");
        for (int i = 0; i < earlier + 2; ++i) {
          Recording::Execution execution = recording_.execution(role, first + i);
          for (int series = 0; i >= earlier && series < recording_.series(); ++series) {
            if (slows_all || series == slowed)
              slow_down(execution[static_cast<std::size_t>(series)], factor);
          }
          store(std::to_string(i), 0, execution);
        }
        const Value alert = database_->value(
            "SELECT max(p50_alert) FROM latency_trend WHERE position = ?1 AND (?2 OR name = ?3)",
            {earlier + 2, slows_all, std::to_string(slowed)});
        database_->execute_script("ROLLBACK TO trial; RELEASE trial");
        alerted += alert.integer() == 1 ? 1 : 0;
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

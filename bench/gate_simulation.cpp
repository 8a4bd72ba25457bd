// Measures how often the gate fails unchanged builds and catches planted regressions, and how often
// a trend marks a step. The samples are synthetic and seeded; the verdicts come from latency_gate
// over the real tables. Exits with 1 if a rate misses its target.
//
//   gate_simulation [BUILDS]

#include <fmt/format.h>

#include <cmath>

#include "bench/seeded_noise.hpp"
#include "bench/stored_execution.hpp"
#include "ext/stats/gate/steps.hpp"
#include "ext/stats/sample_order.hpp"
#include "ext/values/quantity.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

constexpr int series_count = 20;
constexpr int samples_per_execution = 2000;
constexpr double log_deviation = 0.3;
constexpr double neighbour_correlation = 0.9;
constexpr double execution_noise = 0.03;

// What is planted in head's first series: factors on its slowest twentieth and on the rest.
struct Plant {
  const char* run;
  double body;
  double tail;
};
constexpr Plant unchanged{"unchanged", 1, 1};
constexpr Plant slower_median{"median", 1.1, 1.1};
constexpr Plant slower_tail{"tail", 1, 1.2};

stats::EncodedValues execute_once(Noise& noise, const Plant& plant) {
  constexpr double start_of_tail = 1.645;
  const double fresh = std::sqrt(1 - neighbour_correlation * neighbour_correlation);
  const double median_us = 10'000 * std::exp(execution_noise * noise.normal());
  stats::ValueList values;
  double z = noise.normal();
  for (int i = 0; i < samples_per_execution; ++i) {
    z = neighbour_correlation * z + fresh * noise.normal();
    const double factor = z > start_of_tail ? plant.tail : plant.body;
    values.push(Number::integer(std::llround(median_us * std::exp(log_deviation * z) * factor)));
  }
  return stats::encode_values(std::move(values));
}

struct Rates {
  double false_alarm_pct = 0;
  double median_caught_pct = 0;
  double tail_caught_pct = 0;
};

Rates simulate_builds(int builds, int executions) {
  Noise noise;
  const std::unique_ptr<Database> database = open_scratch_warehouse();
  const auto share_if = [&](const Plant& plant, const std::string& condition) {
    const Value found = database->value(
        "SELECT 1 FROM latency_gate WHERE base = 'base' AND head = ?1 AND " + condition,
        {plant.run});
    return found.is_null() ? 0 : 100.0 / builds;
  };
  const auto execute_all = [&] {
    std::vector<stats::EncodedValues> series(series_count);
    for (stats::EncodedValues& each : series) each = execute_once(noise, unchanged);
    return series;
  };

  Rates rates;
  for (int build = 0; build < builds; ++build) {
    database->execute("SAVEPOINT trial");
    for (int execution = 0; execution < executions; ++execution) {
      store_execution(*database, "base", execution, execute_all(), samples_per_execution);
      std::vector<stats::EncodedValues> head = execute_all();
      for (const Plant& plant : {unchanged, slower_median, slower_tail}) {
        head.front() = execute_once(noise, plant);
        store_execution(*database, plant.run, execution, head, samples_per_execution);
      }
    }
    const std::string caught = "verdict = 'regressed' AND name = '0' AND stat = ";
    rates.false_alarm_pct += share_if(unchanged, "verdict IN ('regressed', 'now_failing')");
    rates.median_caught_pct += share_if(slower_median, caught + "'p50'");
    rates.tail_caught_pct += share_if(slower_tail, caught + "'p99'");
    database->execute_script("ROLLBACK TO trial; RELEASE trial");
  }
  return rates;
}

// The percentage of histories in which a step is marked. One planted halfway counts only if it is
// marked within a run of its place.
double simulate_histories(int histories, std::size_t runs, double step, double outlier) {
  Noise noise;
  int marked = 0;
  for (int i = 0; i < histories; ++i) {
    std::vector<double> history(runs);
    for (std::size_t run = 0; run < runs; ++run) {
      history[run] = std::exp(execution_noise * noise.normal()) * (run >= runs / 2 ? step : 1);
    }
    history[static_cast<std::size_t>(i) % runs] *= outlier;
    bool is_marked = false;
    for (const stats::Step& found : stats::find_steps(history, 0.05)) {
      is_marked |= step == 1 || (found.index + 1 >= runs / 2 && found.index <= runs / 2 + 1);
    }
    marked += is_marked ? 1 : 0;
  }
  return 100.0 * marked / histories;
}

int simulate(int builds) {
  bool meets_targets = true;
  fmt::print(
      "| Executions a side | Unchanged builds failed | p50 +10% caught | p99 +20% caught |\n");
  fmt::print("|--:|--:|--:|--:|\n");
  for (const int executions : {1, 3, 5, 10}) {
    const Rates rates = simulate_builds(builds, executions);
    fmt::print("| {} | {:.1f}% | {:.1f}% | {:.1f}% |\n", executions, rates.false_alarm_pct,
               rates.median_caught_pct, rates.tail_caught_pct);
    if (executions < 10) continue;
    meets_targets =
        rates.false_alarm_pct <= 5 && rates.median_caught_pct >= 75 && rates.tail_caught_pct >= 90;
  }

  fmt::print("\n| Runs | Flat, marked | One run doubled, marked | +10% found | +20% found |\n");
  fmt::print("|--:|--:|--:|--:|--:|\n");
  for (const std::size_t runs : {8U, 20U, 100U}) {
    const auto rate = [&](double step, double outlier) {
      return simulate_histories(builds * 5, runs, step, outlier);
    };
    fmt::print("| {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.1f}% |\n", runs, rate(1, 1), rate(1, 2),
               rate(1.1, 1), rate(1.2, 1));
  }
  return meets_targets ? 0 : 1;
}

}  // namespace
}  // namespace latdb

int main(int argc, char** argv) {
  const std::int64_t builds = argc > 1 ? latdb::parse_digits(argv[1]).value_or(0) : 400;
  if (argc > 2 || builds < 1 || builds > 1'000'000) {
    fmt::print(stderr, "usage: gate_simulation [BUILDS]\n");
    return 2;
  }
  return latdb::simulate(static_cast<int>(builds));
}

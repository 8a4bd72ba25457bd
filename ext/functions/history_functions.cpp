// The functions behind the alerts and relative steps of latency_trend.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>
#include <vector>

#include "ext/functions/families.hpp"
#include "ext/functions/gate_arguments.hpp"
#include "ext/stats/blob.hpp"
#include "ext/stats/gate/history.hpp"
#include "ext/stats/gate/steps.hpp"
#include "ext/stats/gate/suite.hpp"

namespace latdb::ext {
namespace {

// Of p50 and p99.
template <class Value>
using BothStats = std::array<Value, 2>;
using SuiteLevels = std::map<std::int64_t, BothStats<stats::SuiteMiddle>>;  // By run.

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

struct RunTimes {
  std::int64_t run = 0;
  BothStats<double> times{};
  bool is_accepted = false;

  // From the arguments p50, p99 and run, which come first.
  static RunTimes read(const Arguments& arguments) {
    RunTimes row{arguments.size() > 2 ? arguments.integer(2, INT64_MIN, INT64_MAX) : 0};
    for (const int index : {0, 1}) {
      const std::optional<Number> time = arguments.number(index);
      if (time && time->as_real() < 0) arguments.reject(index, "a number that is not negative");
      row.times[static_cast<std::size_t>(index)] = time ? time->as_real() : no_figure;
    }
    return row;
  }
};

// Each time over the series' usual level, or 0 where there is none.
std::vector<double> ratios_to_usual(std::span<const RunTimes> rows, std::size_t stat) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(),
                         [&](const RunTimes& row) { return row.times[stat]; });
  const double usual = stats::usual_level(values);
  for (double& value : values) value = std::isnormal(value / usual) ? value / usual : 0;
  return values;
}

class SuiteAggregate final : public Aggregate {
 public:
  void step(const Arguments& arguments) override {
    const RunTimes row = RunTimes::read(arguments);
    run_times_.try_emplace(row.run, arguments.text(3));
    series_[std::string(arguments.text(4))].push_back(row);
  }

  Result finish() override {
    std::map<std::int64_t, BothStats<std::vector<double>>> ratios;
    const auto is_earlier = [&](const RunTimes& one, const RunTimes& other) {
      return std::tie(run_times_[one.run], one.run) < std::tie(run_times_[other.run], other.run);
    };
    for (auto& [name, rows] : series_) {
      if (!std::ranges::is_sorted(rows, is_earlier)) std::ranges::sort(rows, is_earlier);
      for (const std::size_t stat : {0U, 1U}) {
        const std::vector<double> of_series = ratios_to_usual(rows, stat);
        for (std::size_t i = 0; i < rows.size(); ++i) {
          if (of_series[i] > 0) ratios[rows[i].run][stat].push_back(of_series[i]);
        }
      }
    }
    stats::BlobWriter writer(stats::BlobKind::suite);
    for (auto& [run, of_run] : ratios) {
      if (std::max(of_run[0].size(), of_run[1].size()) < 2) continue;
      writer.signed_varint(run);
      for (std::vector<double>& of_stat : of_run) {
        for (const double ratio : stats::SuiteMiddle::of(std::move(of_stat)).ratios)
          writer.real(ratio);
      }
    }
    return Blob{std::move(writer).finish()};
  }

 private:
  std::unordered_map<std::int64_t, std::string> run_times_;
  std::unordered_map<std::string, std::vector<RunTimes>> series_;
};

// Fills in the runs that `levels` already has.
void read_suite_levels(std::string_view blob, SuiteLevels& levels) {
  stats::BlobReader reader(blob, stats::BlobKind::suite);
  while (reader.remaining() > 0) {
    const auto wanted = levels.find(reader.signed_varint());
    BothStats<stats::SuiteMiddle> middles;
    for (stats::SuiteMiddle& middle : middles) {
      for (double& ratio : middle.ratios) {
        ratio = reader.real();
        reader.require(ratio == 0 || (ratio > 0 && std::isnormal(ratio)));
      }
    }
    if (wanted != levels.end()) wanted->second = middles;
  }
}

constexpr std::array<std::string_view, 7> history_keys{
    "level", "limit", "alert", "since", "by_suite", "p50_step_pct", "p99_step_pct"};

// A figure depends on the rows after its own as well as those before. So the frame runs from the
// current row to the end, and the rows that have left it are kept.
class HistoryRow final : public WindowAggregate {
 public:
  void step(const Arguments& arguments) override {
    if (!figures_.empty()) {
      throw std::invalid_argument(
          "the frame must be ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING");
    }
    enum Parameter : std::uint8_t { budget = 3, suites, kind, accepted };
    rows_.emplace_back(RunTimes::read(arguments)).is_accepted =
        arguments.has(accepted) && arguments.integer(accepted, 0, 1) == 1;
    if (rows_.size() > 1) return;
    metric_ = metric_argument(arguments, kind);
    budget_ = budget_argument(arguments, budget, 0.5, metric_);
    // Only times move together with the speed of the machine.
    if (arguments.has(suites) && metric_.text() == "time")
      suites_ = arguments.blob(suites).value_or("");
  }

  void inverse(const Arguments&) override { ++current_; }

  Result current() override {
    if (current_ >= rows_.size()) return {};
    if (figures_.empty()) work_out();
    stats::BlobWriter writer(stats::BlobKind::history);
    for (const double figure : figures_[current_]) writer.real(figure);
    return Blob{std::move(writer).finish()};
  }

  Result finish() override { return current(); }

 private:
  // The rows that have the statistic, and their places among all.
  struct History {
    std::vector<stats::HistoryRun> runs;
    std::vector<std::size_t> places;
  };

  void work_out() {
    SuiteLevels levels;
    for (const RunTimes& row : rows_) levels.try_emplace(row.run);
    if (!suites_.empty()) read_suite_levels(suites_, levels);
    figures_.resize(rows_.size());
    for (auto& figures : figures_) figures.fill(no_figure);
    for (const std::size_t stat : {0U, 1U}) {
      const std::vector<double> ratios = ratios_to_usual(rows_, stat);
      History history;
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (std::isnan(rows_[i].times[stat])) continue;
        history.runs.push_back({rows_[i].times[stat], levels[rows_[i].run][stat].level(ratios[i]),
                                rows_[i].is_accepted});
        history.places.push_back(i);
      }
      if (stat == 0) add_checks(history);
      add_relative_steps(history, stat);
    }
  }

  void add_checks(const History& history) {
    const auto checks = stats::check_history(history.runs, budget_, metric_);
    for (std::size_t i = 0; i < checks.size(); ++i) {
      const std::optional<stats::HistoryCheck>& check = checks[i];
      if (!check) continue;
      const std::optional<std::size_t> since = check->since;
      // A run without a value is no recovery, so an alert stands through it.
      const std::size_t place = history.places[i];
      const std::size_t next = i + 1 < checks.size() ? history.places[i + 1] : rows_.size();
      std::fill_n(figures_.begin() + static_cast<std::ptrdiff_t>(place), since ? next - place : 1,
                  std::array{check->level, check->limit, since ? 1.0 : 0.0,
                             since ? static_cast<double>(history.places[*since] + 1) : no_figure,
                             check->is_with_suite ? 1.0 : 0.0, no_figure, no_figure});
    }
  }

  void add_relative_steps(const History& history, std::size_t stat) {
    std::vector<double> relative;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < history.runs.size(); ++i) {
      const double value = history.runs[i].value / history.runs[i].others;
      if (!std::isfinite(value)) continue;
      relative.push_back(value);
      places.push_back(history.places[i]);
    }
    for (const stats::Step& step : stats::find_steps(relative, stat == 0 ? 0.05 : 0.1)) {
      figures_[places[step.index]][history_keys.size() - 2 + stat] = step.percent();
    }
  }

  std::vector<RunTimes> rows_;
  stats::Metric metric_;
  stats::Budget budget_;
  std::string suites_;
  std::size_t current_ = 0;
  std::vector<std::array<double, history_keys.size()>> figures_;  // In the order of the keys.
};

Result history_value(const Arguments& arguments) {
  const auto* const key = std::ranges::find(history_keys, arguments.text(1));
  if (key == history_keys.end()) {
    arguments.reject(
        1, "'level', 'limit', 'alert', 'since', 'by_suite', 'p50_step_pct' or 'p99_step_pct'");
  }
  const auto blob = arguments.blob(0);
  if (!blob) return {};
  stats::BlobReader reader(*blob, stats::BlobKind::history);
  double figure = no_figure;
  for (const auto* each = history_keys.begin(); each <= key; ++each) figure = reader.real();
  if (std::isnan(figure)) return {};
  return key->ends_with("_pct") || std::isinf(figure) ? real_result(figure)
                                                      : Number::narrowest(figure);
}

}  // namespace

Family history_functions() {
  static constexpr Function functions[] = {
      aggregate<SuiteAggregate>("suite_levels(p50, p99, run, run_time, series)"),
      aggregate<HistoryRow>(
          "history_row(p50, p99 [, run [, budget [, suites [, kind [, accepted]]]]])"),
      scalar("history_value(h, key)", history_value),
  };
  return functions;
}

}  // namespace latdb::ext

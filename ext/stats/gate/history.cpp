#include "ext/stats/gate/history.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/steps.hpp"

namespace latdb::stats {
namespace {

using Values = std::span<const double>;
using Checks = std::vector<std::optional<HistoryCheck>>;

constexpr std::size_t runs_of_first_level = 10;
constexpr std::size_t runs_of_step = 2;
constexpr std::size_t runs_of_gain = 5;
constexpr std::size_t runs_of_creep = 8;

Values latest(Values values, std::size_t most) {
  return values.last(std::min(values.size(), most));
}
Values before_step(Values values) { return values.first(values.size() - runs_of_step); }

// How far a series moves by itself, from the moves between neighbouring runs, which neither a step
// nor a creep disturbs much.
struct Noise {
  explicit Noise(Values values) {
    std::vector<double> moves(values.size() - 1);
    for (std::size_t i = 0; i < moves.size(); ++i) moves[i] = std::abs(values[i + 1] - values[i]);
    const auto quartile = moves.begin() + std::ssize(moves) / 4;
    std::ranges::nth_element(moves, quartile);
    // Besides the luck of each run, a machine's speed wanders for hours at a time.
    constexpr double most_wander = 0.08;
    lasting = std::max(5 * *quartile, std::min(15 * *quartile, most_wander));
    // One outlying run makes two large moves.
    std::ranges::nth_element(moves, moves.begin() + 2, std::greater());
    moves[0] = moves[1] = moves[2];
    sigma = std::sqrt(std::inner_product(moves.begin(), moves.end(), moves.begin(), 0.0) /
                      static_cast<double>(2 * moves.size()));
    // Few runs may just have missed the machine's bad spells.
    sudden = 5 * sigma * std::max(1.0, 30 / static_cast<double>(values.size()));
  }

  double sigma;
  double sudden;   // What two runs must rise by,
  double lasting;  // and what many must.
};

// Follows one series run by run. Its values are logarithms, in which a rise is worse.
class Watch {
 public:
  Watch(std::span<const HistoryRun> runs, std::vector<double> values, Budget budget, Metric metric)
      : runs_(runs), values_(std::move(values)), budget_(budget), metric_(metric) {}

  // Takes in the next run.
  std::optional<HistoryCheck> advance() {
    calm_.push_back(values_[calm_.size()]);
    const Values so_far = Values(values_).first(calm_.size());
    if (!accepted_at_ && so_far.size() <= runs_of_first_level) level_ = median_of(so_far);
    std::optional<Noise> noise;
    if (so_far.size() >= runs_of_first_level + runs_of_step)
      noise.emplace(latest(before_step(so_far), 100));
    if (runs_[so_far.size() - 1].is_accepted) accept(so_far, noise ? noise->sudden : 0);
    if (!noise) return std::nullopt;

    const double step_limit =
        std::max(level_, median_of(latest(before_step(calm_), 10))) + margin(noise->sudden);
    follow_alert(so_far, step_limit, *noise);
    if (since_) calm_.back() = level_;
    const Values gain = latest(so_far, runs_of_gain);
    // A level that followed every good spell of the machine would end too low to keep.
    if (exceeds(level_ - std::ranges::max(gain), margin(2 * noise->lasting)))
      level_ = median_of(gain);
    if (so_far.size() < shortest_history) return std::nullopt;
    return HistoryCheck{unscaled(level_), unscaled(since_ ? recovery_ : step_limit), since_,
                        since_ && is_with_suite(*since_)};
  }

 private:
  double unscaled(double value) const { return std::exp(metric_.sign() * value); }
  double margin(double of_noise = 0) const {
    return std::max(of_noise, Scale{true, unscaled(level_), metric_}.allowed_shift(budget_));
  }

  // A run that was a little lucky must not set a level that the next cannot keep.
  void accept(Values so_far, double sudden) {
    const double usual = median_of(latest(so_far, runs_of_gain));
    const double own = so_far.back();
    level_ = own > usual || usual - own > margin(sudden) ? own : usual;
    // What came before is no guide to what the next runs should take.
    for (double& value : std::span(calm_).last(std::min<std::size_t>(calm_.size(), 12)))
      value = level_;
    accepted_at_ = so_far.size() - 1;
    since_.reset();
  }

  void follow_alert(Values so_far, double step_limit, const Noise& noise) {
    const auto runs_over = [&](double limit) {
      const auto is_over = [&](double value) { return exceeds(value - level_, limit - level_); };
      return static_cast<std::size_t>(std::find_if_not(so_far.rbegin(), so_far.rend(), is_over) -
                                      so_far.rbegin());
    };
    const double creep_limit = level_ + margin(noise.lasting);
    std::size_t streak = runs_over(step_limit);
    if (streak < runs_of_step)
      streak = std::min(runs_over(level_ + margin()), runs_over_suite(noise));
    if (streak < runs_of_step && runs_over(creep_limit) >= runs_of_creep)
      streak = runs_over(creep_limit);

    if (streak < runs_of_step) {
      if (runs_over(recovery_) == 0) since_.reset();
    } else if (!since_) {
      since_ = so_far.size() - streak;
      const double rise = std::ranges::min(latest(so_far, runs_of_step)) - level_;
      recovery_ = level_ + std::min(std::max(margin(), 0.75 * rise),
                                    margin(std::max(noise.lasting, 4 * noise.sigma)));
    }
  }

  // Noise that all series share can hide a step in one. This gives how many of the latest runs have
  // stepped against the other series, or 0 where those are no steadier a yardstick.
  std::size_t runs_over_suite(const Noise& own) const {
    const std::size_t end = calm_.size();
    if (accepted_at_ && end - *accepted_at_ <= runs_of_gain + runs_of_step) return 0;
    std::vector<double> others;
    std::vector<double> relative;
    for (std::size_t i = end - std::min<std::size_t>(end, 32); i < end; ++i) {
      if (runs_[i].others <= 0 && i + runs_of_step >= end) return 0;
      if (runs_[i].others <= 0) continue;
      relative.push_back(values_[i] - others.emplace_back(std::log(runs_[i].others)));
    }
    if (relative.size() < runs_of_first_level + runs_of_step) return 0;
    const auto rise_of = [](Values values, double value) {
      return value - median_of(latest(before_step(values), 5));
    };
    const Noise noise(before_step(relative));
    // Where the others got faster, a series that stayed as it was did not get slower.
    const bool have_others_gained =
        rise_of(others, std::ranges::max(latest(others, runs_of_step))) <
        -2 * Noise(before_step(others)).sigma;
    const double rise = rise_of(relative, std::ranges::min(latest(relative, runs_of_step)));
    return noise.sigma < own.sigma && !have_others_gained && exceeds(rise, margin(noise.sudden))
               ? runs_of_step
               : 0;
  }

  // Whether the other series have risen by half as much, or more, since before the alert.
  bool is_with_suite(std::size_t since) const {
    const std::size_t now = calm_.size() - 1;
    std::vector<double> earlier;
    for (const HistoryRun& run : runs_.first(since).last(std::min<std::size_t>(since, 5))) {
      if (run.others > 0) earlier.push_back(run.others);
    }
    return !earlier.empty() && runs_[now].others > 0 &&
           2 * std::log(runs_[now].others / median_of(earlier)) > values_[now] - level_;
  }

  std::span<const HistoryRun> runs_;
  std::vector<double> values_;
  Budget budget_;
  Metric metric_;
  std::vector<double> calm_;  // The values so far, with the level in place of those that alerted.
  double level_ = 0;
  std::optional<std::size_t> accepted_at_;
  std::optional<std::size_t> since_;
  double recovery_ = 0;
};

// A limit is the user's own word, so it needs no history, and no run can be accepted beyond it.
Checks check_limit(std::span<const HistoryRun> runs, double limit, const Metric& metric) {
  Checks checks(runs.size());
  std::size_t streak = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    streak = exceeds(metric.sign() * runs[i].value, metric.sign() * limit) ? streak + 1 : 0;
    if (i + 1 < runs_of_step) continue;
    checks[i] = HistoryCheck{Change::unknown, limit,
                             streak >= runs_of_step ? std::optional(i + 1 - streak) : std::nullopt};
  }
  return checks;
}

}  // namespace

Checks check_history(std::span<const HistoryRun> runs, Budget budget, const Metric& metric) {
  if (budget.is_limit()) return check_limit(runs, budget.amount_in(metric), metric);
  Checks checks(runs.size());
  if (runs.size() < shortest_history) return checks;
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), &HistoryRun::value);
  // Zero has no logarithm, so a low value stands in for it, and is shown as zero again.
  const double least = std::ranges::min(values) > 0 ? 0 : least_positive(values);
  values = history_logarithms(values);
  for (double& value : values) value *= metric.sign();
  Watch watch(runs, std::move(values), budget, metric);
  for (std::optional<HistoryCheck>& check : checks) {
    check = watch.advance();
    if (!check) continue;
    check->level = exceeds(least, check->level) ? 0 : without_rounding_error(check->level);
    if (check->level == 0 && budget.kind == Budget::Kind::percent) check->limit = 0;
  }
  if (metric.better != Metric::Better::unknown) return checks;
  // Either way may be the worse one.
  const Checks of_falls = check_history(runs, budget, {metric.kind, Metric::Better::higher});
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (of_falls[i].value_or(HistoryCheck()).since) checks[i] = of_falls[i];
  }
  return checks;
}

}  // namespace latdb::stats

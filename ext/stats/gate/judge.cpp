// Change::judge(): from the evidence of two sides to a verdict.
#include <algorithm>
#include <cmath>

#include "ext/stats/gate/failures.hpp"
#include "ext/stats/gate/paired.hpp"
#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {
namespace {

using Method = Change::Method;

// Whether a rerun would give just the same.
bool is_exact(const Evidence& side, const Metric& metric) {
  using enum Metric::Kind;
  const bool can_tell =
      metric.kind == count || metric.kind == size || (metric.kind == number && side.fewest_n > 1);
  return can_tell && side.is_constant();
}

// The values of two sides that both have some.
class Comparison {
 public:
  Comparison(const Evidence& base, const Evidence& head, const Rules& rules)
      : base_{base, *base.find(rules.p), base.find(rules.p)->by_execution},
        head_{head, *head.find(rules.p), head.find(rules.p)->by_execution},
        rules_(rules),
        p_(rules.p),
        alpha_(base.alpha),
        tick_(common_tick(base, head, rules.metric)),
        method_(choose_method()),
        scale_{is_positive(base_) && is_positive(head_), base_.typical(), rules.metric} {
    for (Side* const side : {&base_, &head_}) {
      for (double& value : side->scaled) value = scaled(value);
      std::ranges::sort(side->scaled);
    }
    shift_ = estimate_shift();
  }

  void fill(Change& change) const {
    if (method_ != Method::exact && !compares_unlike_extremes() &&
        are_paired(base_.evidence, head_.evidence)) {
      judge_rounds(change, base_.evidence, head_.evidence, rules_);
    } else {
      describe(change);
      decide(change);
    }
    if (!is_decided(change.verdict)) decide_by_medians(change);
    if (rules_.metric.better == Metric::Better::unknown &&
        (change.verdict == Verdict::improved || change.verdict == Verdict::faster)) {
      change.verdict = Verdict::inconclusive;
      change.is_over_budget = true;
      change.note = "it fell, and only --metric NAME:lower or NAME:higher can say if that is good";
    }
  }

 private:
  struct Side {
    const Evidence& evidence;
    const Evidence::Quantile& quantile;
    std::vector<double> scaled;  // Of each execution, in ascending order.

    double typical() const { return sorted_median(quantile.by_execution); }
    bool has_few() const { return scaled.size() <= Evidence::most_judged_by_samples; }
  };

  void describe(Change& change) const {
    change.method = method_;
    const bool has_single_values = base_.scaled.size() == 1 && head_.scaled.size() == 1;
    if (rules_.budget.is_limit() || has_single_values || method_ == Method::exact)
      return scale_.describe_to(head_.typical(), shift_, change);
    Scale from = scale_;
    if (method_ != Method::hodges_lehmann) from.base = scale_.unscaled(mean_of(base_.scaled));
    from.describe(shift_, change);
  }

  void decide(Change& change) const {
    const Budget budget = rules_.budget;
    const bool is_limit = budget.is_limit();
    // What the budget bounds: head's own value, or the shift.
    const Interval bounded = is_limit ? typical_of_head() : shift_;
    const double allowed =
        is_limit ? scaled(budget.amount_in(rules_.metric)) : scale_.allowed_shift(budget);
    const double gain =
        is_limit ? scale_.allowed_shift(Budget::default_for(p_, rules_.metric)) : allowed;
    const bool is_over = exceeds(bounded.estimate, allowed);
    const bool is_within = !exceeds(bounded.high, allowed) && !std::isnan(bounded.high);
    const bool is_worse = shift_.low > 0 && is_visible();
    const bool is_better = shift_.high < 0 && is_visible();
    change.is_over_budget = is_over;

    if (compares_unlike_extremes()) {
      change.verdict = Verdict::too_few_samples;
      change.low_pct = change.high_pct = Change::unknown;
      change.note = lack_note(rough_count_text(samples_beyond_extreme()), " samples an execution");
      return;
    }
    if (is_worse || is_better)
      change.proven = is_worse ? Change::Proven::worse : Change::Proven::better;
    if (const bool breaks_limit = is_limit && exceeds(bounded.low, allowed);
        is_over && (is_worse || breaks_limit)) {
      change.verdict = breaks_limit || holds_for_reruns(1) ? Verdict::regressed : Verdict::slower;
      if (is_limit) change.note = broken_limit_note(budget, scale_);
    } else if (is_within && is_better && exceeds(-shift_.estimate, gain)) {
      change.verdict = holds_for_reruns(-1) ? Verdict::improved : Verdict::faster;
    } else if (is_within) {
      change.verdict = Verdict::ok;
    } else if (method_ == Method::order_statistics && !std::isfinite(bounded.high - bounded.low)) {
      change.verdict = Verdict::too_few_samples;
      change.note = unbounded_note();
    } else {
      change.verdict = Verdict::inconclusive;
      const bool is_clock_too_coarse =
          !is_visible() && !is_limit &&
          exceeds(scale_.allowed_shift({Budget::Kind::amount, tick_}), allowed);
      const double room =
          is_over && !is_limit ? shift_.estimate : std::abs(allowed - bounded.estimate);
      const double reach =
          is_over ? bounded.estimate - bounded.low : bounded.high - bounded.estimate;
      change.note = is_clock_too_coarse ? coarse_clock_note(tick_) : wide_note(reach, room);
    }
  }

  // A change in the median that is beyond any noise needs no interval.
  void decide_by_medians(Change& change) const {
    const bool is_of_medians = p_ == 0.5 || (base_.evidence.n == base_.scaled.size() &&
                                             head_.evidence.n == head_.scaled.size());
    // Where many samples leave it open, the median lies between two modes, and jumps for no reason.
    constexpr std::uint64_t many_samples = 20;
    if (!is_of_medians || (method_ == Method::order_statistics && fewest_n() >= many_samples))
      return;
    const bool is_worse = change.is_over_budget && are_medians_far_apart(1);
    if (!is_worse && (change.is_over_budget || !are_medians_far_apart(-1))) return;
    if (is_within_scatter()) {
      // Stated noise asks for a decision, and there is none to give.
      if (rules_.noise_pct) return;
      change.verdict = is_worse ? Verdict::slower : Verdict::faster;
      change.note = "so few samples differ as much by chance in the other series";
      return;
    }
    change.verdict = is_worse ? Verdict::regressed : Verdict::improved;
    change.proven = is_worse ? Change::Proven::worse : Change::Proven::better;
    change.note = "the medians are at least 2.5 times apart, which is beyond the noise of reruns";
  }

  // A benchmark's one result is steady, but a log's one request is not. This tells whether a few
  // samples drawn from a log-normal series with the usual scatter could be as far apart.
  bool is_within_scatter() const {
    if (method_ != Method::order_statistics || !rules_.metric.is_time()) return false;
    const double sigma = std::log(rules_.scatter) / normal_critical(0.05);
    const double error = sigma * std::sqrt(1 / static_cast<double>(base_.evidence.n) +
                                           1 / static_cast<double>(head_.evidence.n));
    const double ratio = std::max(head_.typical(), tick_) / std::max(base_.typical(), tick_);
    return std::abs(std::log(ratio)) < normal_critical(alpha_ / 2) * error;
  }

  // Whether the median of each of head's executions is that far from each of base's: on the worse
  // side for a `way` of 1, and on the better one for -1.
  bool are_medians_far_apart(double way) const {
    const bool is_head_above = way * rules_.metric.sign() > 0;
    const double upper = (is_head_above ? head_ : base_).evidence.least_median;
    const double lower = (is_head_above ? base_ : head_).evidence.most_median;
    const double factor = std::max(beyond_any_noise, 1 + rules_.noise_pct.value_or(0) / 100);
    // A time of 0 is only less than the clock's tick.
    return !exceeds(factor * (lower > 0 ? lower : tick_), upper) && exceeds(upper - lower, tick_);
  }

  // Whether a change that the samples prove is also one that a rerun would not undo.
  bool holds_for_reruns(double way) const {
    return method_ != Method::order_statistics || rules_.noise_pct || is_exact(base_) ||
           is_exact(head_) || are_medians_far_apart(way);
  }

  bool is_visible() const { return exceeds(std::abs(head_.typical() - base_.typical()), tick_); }
  bool is_exact(const Side& side) const { return stats::is_exact(side.evidence, rules_.metric); }

  Method choose_method() const {
    if (is_exact(base_) && is_exact(head_)) return Method::exact;
    const std::size_t fewer = std::min(base_.scaled.size(), head_.scaled.size());
    if (fewer == 1 && base_.has_few() && head_.has_few()) return Method::order_statistics;
    if (ranks_suffice(base_.scaled.size(), head_.scaled.size(), alpha_)) {
      return Method::hodges_lehmann;
    }
    return fewer == 1 ? Method::prediction : Method::welch;
  }

  // The ends of the interval that the samples of a side with few executions give.
  std::pair<double, double> own_bounds(const Side& side) const {
    const Evidence& evidence = side.evidence;
    // Stated noise covers the luck of a median from too few samples, so their range is enough.
    if (is_exact(side) || (rules_.noise_pct > 0 && p_ == 0.5))
      return {std::max(side.quantile.low, evidence.min),
              std::min(side.quantile.high, evidence.max)};
    return {side.quantile.low, side.quantile.high};
  }

  bool is_positive(const Side& side) const {
    const double low = own_bounds(side).first;
    return side.quantile.by_execution.front() > 0 &&
           (method_ != Method::order_statistics || low > 0 || std::isinf(low));
  }

  double scaled(double value) const { return scale_.scaled(value); }

  Interval own_interval(const Side& side) const {
    const double estimate = sorted_median(side.scaled);
    if (is_exact(side)) return {estimate, estimate, estimate};
    const auto [low, high] = own_bounds(side);
    return {estimate, std::min(scaled(low), scaled(high)), std::max(scaled(low), scaled(high))};
  }

  // The median of head's executions, which is the value that the user sees beside a limit.
  Interval typical_of_head() const {
    const std::vector<double>& values = head_.scaled;
    const double median = scaled(head_.typical());
    if (method_ != Method::order_statistics && values.size() > 1) {
      return median_interval(values, median, alpha_);
    }
    const Interval around = own_interval(head_);
    return {median, std::min(around.low, median), std::max(around.high, median)};
  }

  Interval estimate_shift() const {
    if (method_ == Method::hodges_lehmann)
      return hodges_lehmann(base_.scaled, head_.scaled, alpha_);
    if (method_ == Method::welch || method_ == Method::prediction)
      return welch(base_.scaled, head_.scaled, alpha_);
    const Interval shift = difference(own_interval(base_), own_interval(head_));
    return {shift.estimate, shift.low - stated_noise(), shift.high + stated_noise()};
  }

  // As a shift. It is 0 where several executions show their own noise.
  double stated_noise() const {
    const bool is_unmeasured = method_ == Method::order_statistics ||
                               (method_ == Method::exact && base_.has_few() && head_.has_few());
    return Scale{scale_.is_logarithmic, scale_.base}.allowed_shift(
        {Budget::Kind::percent, is_unmeasured ? rules_.noise_pct.value_or(0) : 0});
  }

  double samples_beyond_extreme() const { return std::round(1 / std::min(p_, 1 - p_)); }

  // The p99 of a short execution is its maximum, which grows with the number of samples.
  bool compares_unlike_extremes() const {
    if (method_ == Method::order_statistics || method_ == Method::exact) return false;
    const auto length = [](const Side& side) {
      return static_cast<double>(side.evidence.n) / static_cast<double>(side.scaled.size());
    };
    const double shorter = std::min(length(base_), length(head_));
    return p_ != 0.5 && shorter < samples_beyond_extreme() &&
           std::max(length(base_), length(head_)) > 2 * shorter;
  }

  std::uint64_t fewest_n() const {
    return std::min(base_.evidence.fewest_n, head_.evidence.fewest_n);
  }

  std::string lack_note(const std::string& needed, const char* what = " samples") const {
    return stat_name(p_) + " needs " + needed + what + ", has " + count_text(fewest_n());
  }

  std::string unbounded_note() const {
    const Fraction p(p_);
    const std::uint64_t needed = samples_for_interval(p, alpha_);
    if (fewest_n() < needed) return lack_note(count_text(needed));
    const double stretch = std::max(base_.quantile.stretch, head_.quantile.stretch);
    const std::uint64_t more =
        std::max(samples_for_interval(p, alpha_, stretch), fewest_n() + fewest_n() / 4);
    return lack_note("about " + rough_count_text(static_cast<double>(more)));
  }

  // What it takes to narrow an interval's `reach` to the `room` that would settle the verdict.
  std::string wide_note(double reach, double room) const {
    constexpr double most_growth = 100;
    const double growth = std::max(reach / room * (reach / room), 1.25);
    if (stated_noise() > reach / 2) return "reruns differ by too much to tell";
    if (method_ == Method::order_statistics) {
      if (base_.scaled.size() != head_.scaled.size()) return "needs more executions on each side";
      if (growth <= most_growth) {
        return lack_note("about " + rough_count_text(static_cast<double>(fewest_n()) * growth));
      }
    } else {
      const auto has = static_cast<double>(std::min(base_.scaled.size(), head_.scaled.size()));
      const double variance =
          std::max(sample_variance(base_.scaled), sample_variance(head_.scaled));
      for (double k = has + 1; k <= has * most_growth; k = std::ceil(k * 1.2)) {
        if (student_critical(alpha_ / 2, 2 * k - 2) * std::sqrt(2 * variance / k) > room) continue;
        return stat_name(p_) + " needs about " + rough_count_text(k) + " executions a side, has " +
               count_text(static_cast<std::uint64_t>(has));
      }
    }
    return near_budget_note(stat_name(p_));
  }

  Side base_;
  Side head_;
  const Rules& rules_;
  double p_;
  double alpha_;
  double tick_;
  Method method_;
  Scale scale_;
  Interval shift_;
};

Change::Side side_summary(const Evidence& evidence, const Evidence::Quantile* quantile) {
  if (quantile == nullptr || quantile->by_execution.empty()) return {};
  return {evidence.n, quantile->by_execution.size(), sorted_median(quantile->by_execution)};
}

// A limit needs no base, so a series that only head has is held to it too.
void hold_to_limit_alone(Change& change, const Evidence& head, const Rules& rules) {
  Change against_itself;
  Comparison(head, head, rules).fill(against_itself);
  change.is_over_budget = against_itself.is_over_budget;
  if (against_itself.verdict != Verdict::regressed) return;
  change.verdict = Verdict::regressed;
  change.note = broken_limit_text(rules.budget, rules.metric);
}

}  // namespace

Change Change::judge(const std::optional<Evidence>& base, const std::optional<Evidence>& head,
                     const Rules& rules) {
  Change change;
  if (base) change.base = side_summary(*base, base->find(rules.p));
  if (head) change.head = side_summary(*head, head->find(rules.p));
  if (!head) {
    change.verdict = Verdict::removed;
    return change;
  }
  if (!base) {
    change.verdict = Verdict::added;
    if (rules.budget.is_limit() && change.head.executions > 0)
      hold_to_limit_alone(change, *head, rules);
  } else if (change.base.executions > 0 && change.head.executions > 0) {
    Comparison(*base, *head, rules).fill(change);
  } else {
    change.verdict = Verdict::too_few_samples;
    change.note = base->n > 0   ? "head has no times"
                  : head->n > 0 ? "base has no times"
                                : "neither side has times";
  }
  weigh_failures(change, base, *head, rules);
  return change;
}

}  // namespace latdb::stats

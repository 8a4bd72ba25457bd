// Change::judge(): from the evidence of two sides to a verdict.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ext/stats/gate/change.hpp"
#include "ext/stats/gate/paired.hpp"
#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {
namespace {

using Method = Change::Method;

// Wilson's interval.
Interval failed_share(const Evidence& side) {
  const auto n = static_cast<double>(side.n_samples);
  const double share = static_cast<double>(side.n_failed) / n;
  const double z = normal_critical(side.alpha / 2);
  const double pull = z * z / n;
  const double middle = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull);
  return {share, middle - reach, middle + reach};
}

bool fails_more_often(const Evidence& base, const Evidence& head) {
  if (head.n_failed == 0 || base.n_failed == 0) return head.n_failed > 0;
  const Interval before = failed_share(base);
  const Interval after = failed_share(head);
  // With enough samples any difference is significant, so the odds must also rise by a tenth.
  const bool is_material =
      after.estimate * (1 - before.estimate) > 1.1 * before.estimate * (1 - after.estimate);
  return is_material && difference(before, after).low > 0;
}

// Failures come in bursts, so where executions can be compared, a rise must not be the luck of one.
bool executions_confirm_failures(const Evidence& base, const Evidence& head) {
  const std::vector<double>& before = base.failed_shares;
  const std::vector<double>& after = head.failed_shares;
  if (base.n_failed == 0 || std::min(before.size(), after.size()) < 3) return true;
  if (welch(before, after, 0.05).low > 0) return true;
  // Welch's interval widens as head's executions fail more unevenly, so base's spread alone also
  // gets a say: could one of its executions fail as often as head's do, the worst aside?
  const double rest = (std::reduce(after.begin(), after.end()) - std::ranges::max(after)) /
                      static_cast<double>(after.size() - 1);
  return rest > failed_share(base).high && welch(before, {&rest, 1}, 0.05).low > 0;
}

std::string failure_note(const Evidence& base, const Evidence& head) {
  return count_text(head.n_failed) + " of " + count_text(head.n_samples) + " failed, against " +
         count_text(base.n_failed) + " of " + count_text(base.n_samples) + " in base";
}

// The times of two sides that both have some.
class Comparison {
 public:
  Comparison(const Evidence& base, const Evidence& head, const Evidence::Quantile& of_base,
             const Evidence::Quantile& of_head)
      : base_{base, of_base, of_base.by_execution},
        head_{head, of_head, of_head.by_execution},
        p_(of_base.p),
        alpha_(base.alpha),
        method_(choose_method()),
        scale_{is_positive(base_) && is_positive(head_), base_.typical()} {
    for (Side* const side : {&base_, &head_}) {
      for (double& value : side->scaled) value = scaled(value);
    }
    shift_ = estimate_shift();
  }

  void fill(Change& change, Budget budget) const {
    change.method = method_;
    change.delta_pct = scale_.percent(shift_.estimate);
    change.low_pct = scale_.percent(shift_.low);
    change.high_pct = scale_.percent(shift_.high);

    const bool is_limit = budget.kind == Budget::Kind::limit;
    // What the budget bounds: head's own value, or the shift.
    const Interval bounded = is_limit ? typical_of_head() : shift_;
    const double allowed = is_limit ? scaled(budget.amount) : scale_.allowed_shift(budget);
    const double gain = is_limit ? scale_.allowed_shift(Budget::default_for(p_)) : allowed;
    const bool is_over = exceeds(bounded.estimate, allowed);
    const double tick = common_tick(base_.evidence, head_.evidence);
    const bool is_visible = exceeds(std::abs(head_.typical() - base_.typical()), tick);
    const bool is_slower = shift_.low > 0 && is_visible;
    change.is_over_budget = is_over;

    if (compares_unlike_extremes()) {
      change.verdict = Verdict::too_few_samples;
      change.low_pct = change.high_pct = Change::unknown;
      change.note = lack_note(rough_count_text(samples_beyond_extreme()), " samples an execution");
    } else if (are_paired(base_.evidence, head_.evidence)) {
      judge_rounds(change, base_.evidence, head_.evidence, p_, budget);
    } else if (is_over && (is_slower || (is_limit && exceeds(bounded.low, allowed)))) {
      change.verdict = Verdict::regressed;
      if (is_limit) change.note = over_limit_note(budget, base_.typical());
    } else if (const bool is_within = !exceeds(bounded.high, allowed) && !std::isnan(bounded.high);
               is_within && shift_.high < 0 && is_visible && exceeds(-shift_.estimate, gain)) {
      change.verdict = Verdict::improved;
    } else if (is_within) {
      change.verdict = Verdict::ok;
    } else if (method_ == Method::order_statistics && !std::isfinite(bounded.high - bounded.low)) {
      change.verdict = Verdict::too_few_samples;
      change.note = unbounded_note();
    } else {
      change.verdict = Verdict::inconclusive;
      const bool is_clock_too_coarse =
          !is_visible && !is_limit &&
          exceeds(scale_.allowed_shift({Budget::Kind::increase, tick}), allowed);
      const double room =
          is_over && !is_limit ? shift_.estimate : std::abs(allowed - bounded.estimate);
      const double reach =
          is_over ? bounded.estimate - bounded.low : bounded.high - bounded.estimate;
      change.note = is_clock_too_coarse ? coarse_clock_note(tick) : wide_note(reach, room);
    }
  }

 private:
  struct Side {
    const Evidence& evidence;
    const Evidence::Quantile& quantile;
    std::vector<double> scaled;  // Of each execution.

    double typical() const { return sorted_median(quantile.by_execution); }
    bool has_few() const { return scaled.size() <= Evidence::most_judged_by_samples; }
  };

  Method choose_method() const {
    const std::size_t fewer = std::min(base_.scaled.size(), head_.scaled.size());
    if (fewer == 1 && base_.has_few() && head_.has_few()) return Method::order_statistics;
    if (ranks_suffice(base_.scaled.size(), head_.scaled.size(), alpha_)) {
      return Method::hodges_lehmann;
    }
    return fewer == 1 ? Method::prediction : Method::welch;
  }

  bool is_positive(const Side& side) const {
    const double low = side.quantile.low;
    return side.quantile.by_execution.front() > 0 &&
           (method_ != Method::order_statistics || low > 0 || std::isinf(low));
  }

  double scaled(double time) const { return scale_.scaled(time); }

  // For a side with few executions.
  Interval own_interval(const Side& side) const {
    return {sorted_median(side.scaled), scaled(side.quantile.low), scaled(side.quantile.high)};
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
    if (method_ == Method::order_statistics) {
      return difference(own_interval(base_), own_interval(head_));
    }
    const auto estimate = method_ == Method::hodges_lehmann ? hodges_lehmann : welch;
    return estimate(base_.scaled, head_.scaled, alpha_);
  }

  double samples_beyond_extreme() const { return std::round(1 / std::min(p_, 1 - p_)); }

  // The p99 of a short execution is its maximum, which grows with the number of samples.
  bool compares_unlike_extremes() const {
    if (method_ == Method::order_statistics) return false;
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
    if (fewest_n() < needed) {
      // The figure for one comparison is the one that can be looked up, and shows what -p saves.
      const std::uint64_t alone = samples_for_interval(p, 0.05);
      const double comparisons = std::round(0.05 / alpha_);
      const bool is_shared = std::abs(comparisons * alpha_ - 0.05) < 1e-7 && alone < needed;
      if (!is_shared || fewest_n() >= alone) return lack_note(count_text(needed));
      return lack_note(count_text(alone)) + "; among " +
             count_text(static_cast<std::uint64_t>(comparisons)) + " comparisons it needs " +
             count_text(needed);
    }
    const double stretch = std::max(base_.quantile.stretch, head_.quantile.stretch);
    const std::uint64_t more =
        std::max(samples_for_interval(p, alpha_, stretch), fewest_n() + fewest_n() / 4);
    return lack_note("about " + rough_count_text(static_cast<double>(more)));
  }

  // What it takes to narrow an interval's `reach` to the `room` that would settle the verdict.
  std::string wide_note(double reach, double room) const {
    constexpr double most_growth = 100;
    const double growth = std::max(reach / room * (reach / room), 1.25);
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
  double p_;
  double alpha_;
  Method method_;
  Scale scale_;
  Interval shift_;
};

Change::Side side_summary(const Evidence& evidence, const Evidence::Quantile* quantile) {
  if (quantile == nullptr || quantile->by_execution.empty()) return {};
  return {evidence.n, quantile->by_execution.size(), sorted_median(quantile->by_execution)};
}

}  // namespace

Change Change::judge(const std::optional<Evidence>& base, const std::optional<Evidence>& head,
                     double p, Budget budget) {
  Change change;
  if (base) change.base = side_summary(*base, base->find(p));
  if (head) change.head = side_summary(*head, head->find(p));
  if (!base || !head) {
    change.verdict = base ? Verdict::removed : Verdict::added;
    return change;
  }
  if (change.base.executions > 0 && change.head.executions > 0) {
    Comparison(*base, *head, *base->find(p), *head->find(p)).fill(change, budget);
  } else {
    change.verdict = Verdict::too_few_samples;
    change.note = base->n > 0   ? "head has no times"
                  : head->n > 0 ? "base has no times"
                                : "neither side has times";
  }
  if (!fails_more_often(*base, *head)) return change;
  if (executions_confirm_failures(*base, *head)) {
    change.verdict = Verdict::now_failing;
    change.note = failure_note(*base, *head);
  } else if (change.verdict != Verdict::regressed) {
    change.verdict = Verdict::inconclusive;
    change.note = failure_note(*base, *head) + ", but the executions disagree";
  }
  return change;
}

}  // namespace latdb::stats

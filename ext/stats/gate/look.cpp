#include "ext/stats/gate/look.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {
namespace {

// With fewer, the faster half is one value and has no spread.
constexpr std::size_t fewest_rounds = 3;

// What one of the two tests makes of the rounds.
struct Finding {
  Change::Method method;
  Scale scale;
  Interval shift;   // With the confidence that proves a change.
  bool is_visible;  // The sides are more than a tick apart.

  bool is_over(Budget budget) const { return exceeds(shift.estimate, scale.allowed_shift(budget)); }
  bool is_slower() const { return is_visible && shift.low > 0; }
  bool is_faster_by(Budget gain) const {
    return is_visible && shift.high < 0 && exceeds(-shift.estimate, scale.allowed_shift(gain));
  }
};

class Look {
 public:
  Look(std::span<const double> base, std::span<const double> head, const LookRules& rules)
      : rules_(rules),
        alpha_(rules.alpha / rules.looks),
        scale_{std::min(std::ranges::min(base), std::ranges::min(head)) > 0, median_of(base),
               rules.metric},
        head_median_(median_of(head)),
        base_(scaled(base)),
        head_(scaled(head)),
        means_(rules.are_duets ? difference_shift(base_, head_, base_.size() / 5)
                               : faster_half_shift(base_, head_)),
        by_means_(find_by_means()) {}

  Change decide() const {
    Change change = base_.size() < fewest_rounds ? too_few()
                    : rules_.budget.is_limit()   ? against_limit()
                                                 : against_shift();
    change.rounds = base_.size();
    return change;
  }

 private:
  std::vector<double> scaled(std::span<const double> times) const {
    std::vector<double> values(times.begin(), times.end());
    for (double& value : values) value = scale_.scaled(value);
    return values;
  }

  double reach(double tail) const {
    return base_.size() < fewest_rounds ? HUGE_VAL
                                        : student_critical(tail, means_.degrees) * means_.error;
  }

  // Passing a regression is a mistake about one comparison, so this is not shared among them.
  double passing_bound() const { return means_.estimate() + reach(0.05 / rules_.looks); }

  Finding find_by_means() const {
    const double shift = means_.estimate();
    const double from = scale_.unscaled(means_.base);
    return {rules_.are_duets ? Change::Method::pair_differences : Change::Method::faster_halves,
            {scale_.is_logarithmic, from, rules_.metric},
            {shift, shift - reach(alpha_ / 2), shift + reach(alpha_ / 2)},
            exceeds(std::abs(scale_.unscaled(means_.head) - from), rules_.tick)};
  }

  std::optional<Finding> find_by_ranks() const {
    if (rules_.are_duets || !ranks_suffice(base_.size(), head_.size(), alpha_)) return std::nullopt;
    const Interval shift = hodges_lehmann(in_order(base_), in_order(head_), alpha_);
    const double head = scale_.unscaled(scale_.scaled(scale_.base) + shift.estimate);
    return Finding{Change::Method::hodges_lehmann, scale_, shift,
                   exceeds(std::abs(head - scale_.base), rules_.tick)};
  }

  // The first of the two tests whose finding `holds`.
  template <class Holds>
  std::optional<Finding> proof(Holds holds) const {
    if (holds(by_means_)) return by_means_;
    const std::optional<Finding> by_ranks = find_by_ranks();
    return by_ranks && holds(*by_ranks) ? by_ranks : std::nullopt;
  }

  Change report(const Finding& finding, Verdict verdict) const {
    Change change;
    change.verdict = verdict;
    change.method = finding.method;
    Interval shown = finding.shift;
    if (finding.method != Change::Method::hodges_lehmann) shown.high = passing_bound();
    rules_.budget.is_limit() ? scale_.describe_to(head_median_, shown, change)
                             : finding.scale.describe(shown, change);
    if (finding.is_slower()) change.proven = Change::Proven::worse;
    if (finding.is_visible && finding.shift.high < 0) change.proven = Change::Proven::better;
    return change;
  }

  double scaled_limit() const { return scale_.scaled(rules_.budget.amount_in(rules_.metric)); }

  Change passed() const {
    const auto gain = proof([&](const Finding& found) { return found.is_faster_by(rules_.gain); });
    return report(gain.value_or(by_means_), gain ? Verdict::improved : Verdict::ok);
  }

  Change too_few() const {
    Change change = report(by_means_, Verdict::too_few_samples);
    change.is_over_budget = rules_.budget.is_limit()
                                ? exceeds(scale_.scaled(head_median_), scaled_limit())
                                : by_means_.is_over(rules_.budget);
    change.note = "needs " + count_text(fewest_rounds) + " rounds, has " + count_text(base_.size());
    return change;
  }

  Change against_shift() const {
    const Budget budget = rules_.budget;
    if (const auto regression = proof(
            [&](const Finding& found) { return found.is_over(budget) && found.is_slower(); })) {
      Change change = report(*regression, Verdict::regressed);
      change.is_over_budget = true;
      return change;
    }
    const double allowed = by_means_.scale.allowed_shift(budget);
    const bool are_means_within = !exceeds(passing_bound(), allowed);
    if (are_means_within && !exceeds(difference_shift(base_, head_, base_.size() / 4).estimate(),
                                     scale_.allowed_shift(budget))) {
      return passed();
    }
    Change change = report(by_means_, Verdict::inconclusive);
    change.is_over_budget = by_means_.is_over(budget);
    const double shift = means_.estimate();
    // As from three or four rounds, whose interval may span a factor of a million.
    if (change.high_pct > 10'000 && change.low_pct < -99)
      change.low_pct = change.high_pct = Change::unknown;
    if (are_means_within) {
      change.note = rules_.stat + " is within budget in head's faster rounds, but not in the rest";
    } else if (!by_means_.is_visible &&
               exceeds(by_means_.scale.allowed_shift({Budget::Kind::amount, rules_.tick}),
                       allowed)) {
      change.note = rules_.stat == slow_name ? "slow differs by no more than one operation"
                                             : coarse_clock_note(rules_.tick);
    } else {
      change.note = change.is_over_budget ? wide_note(reach(alpha_ / 2), shift)
                                          : wide_note(passing_bound() - shift, allowed - shift);
    }
    return change;
  }

  Change against_limit() const {
    const double limit = scaled_limit();
    const Interval head = median_interval(in_order(head_), scale_.scaled(head_median_), alpha_);
    if (!exceeds(head.high, limit)) return passed();
    const bool is_over = exceeds(head.estimate, limit);
    const auto slower = is_over ? proof(std::mem_fn(&Finding::is_slower)) : std::nullopt;
    const bool is_proven = slower || exceeds(head.low, limit);
    Change change =
        report(slower.value_or(by_means_), is_proven ? Verdict::regressed : Verdict::inconclusive);
    change.is_over_budget = is_over;
    change.note = is_proven
                      ? broken_limit_note(rules_.budget, scale_)
                      : wide_note(is_over ? head.estimate - head.low : head.high - head.estimate,
                                  std::abs(limit - head.estimate));
    return change;
  }

  // What it takes to narrow an interval's `width` on one side to the `room` that would decide.
  std::string wide_note(double width, double room) const {
    const double growth = std::max(width / room * (width / room), 1.25);
    if (!(growth <= 100)) return near_budget_note(rules_.stat);
    // Powers of two keep the table's notes few.
    const double needed =
        std::exp2(std::ceil(std::log2(static_cast<double>(base_.size()) * growth)));
    return "may need " + count_text(static_cast<std::uint64_t>(needed)) + " rounds, has " +
           count_text(base_.size());
  }

  const LookRules& rules_;
  double alpha_;  // Of this look, on both sides together.
  Scale scale_;   // From base's median.
  double head_median_;
  std::vector<double> base_;  // Scaled, round by round.
  std::vector<double> head_;
  PairShift means_;
  Finding by_means_;
};

}  // namespace

Change look_at(std::span<const double> base, std::span<const double> head, const LookRules& rules) {
  return Look(base, head, rules).decide();
}

}  // namespace latdb::stats

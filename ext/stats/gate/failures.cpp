#include "ext/stats/gate/failures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/scale.hpp"

namespace latdb::stats {
namespace {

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

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return count_text(part) + " of " + count_text(whole);
}

std::string failure_note(const std::optional<Evidence>& base, const Evidence& head) {
  return share_text(head.n_failed, head.n_samples) + " failed" +
         (base ? ", against " + share_text(base->n_failed, base->n_samples) + " in base" : "");
}

void count_against_limit(Change& change, const Evidence& head, const Rules& rules) {
  const LimitTally tally =
      LimitTally::of(*rules.succeeded, head.n_failed, rules.p, rules.budget, rules.metric);
  if (!tally.is_broken) return;
  change.verdict = Verdict::regressed;
  change.is_over_budget = true;
  change.note = share_text(tally.beyond, tally.total) + " samples failed or are " +
                broken_limit_text(rules.budget, rules.metric);
}

}  // namespace

LimitTally LimitTally::of(Pool& succeeded, std::uint64_t n_failed, double p, Budget limit,
                          const Metric& metric) {
  const std::uint64_t total = succeeded.count() + n_failed;
  if (total == 0) return {};
  const Standing standing = succeeded.count() == 0
                                ? Standing()
                                : succeeded.standing(Number::narrowest(limit.amount_in(metric)));
  const std::uint64_t rank = Fraction(p).nearest_rank(total);
  if (metric.prefers_higher()) {
    const std::uint64_t beyond = standing.below + n_failed;
    return {total, beyond, beyond >= rank};
  }
  return {total, total - standing.at_or_below, standing.at_or_below < rank};
}

void weigh_failures(Change& change, const std::optional<Evidence>& base, const Evidence& head,
                    const Rules& rules) {
  if (head.n_failed == 0) return;
  // How quickly a request fails says nothing of how quickly it would be served.
  if (head.n_failed == head.n_samples && base && change.verdict != Verdict::regressed) {
    change.verdict = Verdict::too_few_samples;
    change.note = "every sample of head failed";
  }
  if (rules.has_failure_budget) return;
  if (rules.budget.is_limit() && rules.succeeded != nullptr && change.verdict != Verdict::regressed)
    count_against_limit(change, head, rules);
  if (!base || !fails_more_often(*base, head)) return;
  if (executions_confirm_failures(*base, head)) {
    change.verdict = Verdict::now_failing;
    change.note = failure_note(base, head);
  } else if (change.verdict < Verdict::slower) {
    change.verdict = Verdict::inconclusive;
    change.note = failure_note(base, head) + ", but the executions disagree";
  }
}

Change Change::of_failures(const std::optional<Evidence>& base, const std::optional<Evidence>& head,
                           double most_pct) {
  const auto summary = [](const std::optional<Evidence>& side) -> Side {
    if (!side || side->n_samples == 0) return {};
    return {side->n, side->failed_shares.size(),
            static_cast<double>(side->n_failed) * 100 / static_cast<double>(side->n_samples)};
  };
  Change change;
  change.base = summary(base);
  change.head = summary(head);
  change.is_over_budget = head && exceeds(change.head.value, most_pct);
  change.verdict = change.is_over_budget ? Verdict::now_failing
                   : !head               ? Verdict::removed
                   : !base               ? Verdict::added
                                         : Verdict::ok;
  if (head && change.is_over_budget) change.note = failure_note(base, *head);
  return change;
}

}  // namespace latdb::stats

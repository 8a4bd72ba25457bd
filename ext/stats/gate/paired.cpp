#include "ext/stats/gate/paired.hpp"

#include <algorithm>
#include <cmath>

#include "ext/stats/gate/look.hpp"
#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {
namespace {

struct RoundPair {
  const Round* base;
  const Round* head;
};
using RoundPairs = std::span<const RoundPair>;

// The rounds in which both sides have times, in order. If some are duets, only those.
std::vector<RoundPair> round_pairs(const Evidence& base, const Evidence& head) {
  std::vector<RoundPair> pairs;
  auto other = head.rounds.begin();
  for (const Round& round : base.rounds) {
    while (other != head.rounds.end() && other->number < round.number) ++other;
    if (other == head.rounds.end()) break;
    if (other->number == round.number) pairs.push_back({&round, &*other});
  }
  const auto took_turns = [](RoundPair pair) { return !pair.base->is_duet; };
  if (!std::ranges::all_of(pairs, took_turns)) std::erase_if(pairs, took_turns);
  return pairs;
}

template <class Value>
std::vector<double> of_each(RoundPairs pairs, Value value) {
  std::vector<double> values;
  values.reserve(pairs.size());
  for (const RoundPair& pair : pairs) values.push_back(value(pair));
  return values;
}

// Takes the race's looks again, and stops at the first that decides. A race that was cut short had
// its last look early. A pass that looks like a gain gives way to a later look that proves one.
template <class LookAt>
Change first_decision(RoundPairs pairs, std::uint64_t looks, LookAt look) {
  std::optional<Change> passed;
  std::size_t seen = 0;
  for (std::uint64_t taken = 1;; ++taken) {
    const std::size_t before = seen;
    while (seen < pairs.size() &&
           (taken >= looks || pairs[seen].base->number <= taken * rounds_between_looks))
      ++seen;
    const bool is_last = seen == pairs.size();
    if (seen == before && !is_last) continue;
    Change change = look(pairs.first(seen));
    const bool is_gain = change.proven == Change::Proven::better;
    if (!passed && !is_gain && change.verdict == Verdict::ok &&
        change.delta_pct < -likely_fall_pct) {
      passed = change;
    } else if (is_decided(change.verdict) && (!passed || is_gain)) {
      return change;
    }
    if (is_last) return passed.value_or(change);
  }
}

// An operation is slow against its own execution's median, so a faster median alone makes more of
// them, and a slower one fewer. Neither is a change in the tail.
class SlowCounts {
 public:
  SlowCounts(RoundPairs all, LookRules rules)
      : rules_(std::move(rules)),
        length_(std::min(typical_length(all, &RoundPair::base),
                         typical_length(all, &RoundPair::head))) {}

  Change look(RoundPairs pairs) const {
    Change change = look_with(pairs, 0);
    const Interval medians = shift_of_medians(pairs);
    if (change.verdict == Verdict::improved && medians.estimate > 0 &&
        look_with(pairs, medians.estimate).verdict != Verdict::improved) {
      change.verdict = Verdict::ok;
      change.proven = Change::Proven::nothing;
      change.note = "fewer operations are slow only because the median is slower";
    }
    if (change.verdict <= Verdict::too_few_samples || medians.estimate >= 0) return change;

    if (medians.high < 0) {
      if (Change fair = look_with(pairs, medians.estimate); fair.verdict <= Verdict::improved) {
        change.verdict = Verdict::ok;
        change.is_over_budget = false;
        change.proven = Change::Proven::nothing;
        change.note = "more operations are slow only because the median is faster";
        return change;
      }
    }
    if (change.verdict == Verdict::regressed &&
        look_with(pairs, medians.low).verdict != Verdict::regressed) {
      change.verdict = Verdict::inconclusive;
      change.note = "more operations are slow, but perhaps only because the median is faster";
    }
    return change;
  }

 private:
  static double typical_length(RoundPairs pairs, const Round* RoundPair::*side) {
    return median_of(
        of_each(pairs, [&](RoundPair pair) { return static_cast<double>((pair.*side)->n); }));
  }

  // In logarithms, with 95% confidence at each end. Zero if it cannot be told.
  static Interval shift_of_medians(RoundPairs pairs) {
    const PairShift halves = faster_half_shift(
        of_each(pairs, [](RoundPair pair) { return std::log(pair.base->tail.median); }),
        of_each(pairs, [](RoundPair pair) { return std::log(pair.head->tail.median); }));
    if (halves.degrees == 0) return {};
    const double reach = student_critical(0.05, halves.degrees) * halves.error;
    return {halves.estimate(), halves.estimate() - reach, halves.estimate() + reach};
  }

  // As if the execution had the usual number of operations.
  double count(const Round& round, double stretch) const {
    return static_cast<double>(round.tail.count_beyond(stretch)) *
           (length_ / static_cast<double>(round.n));
  }

  // Raises the bound of the side whose median is faster by `shift` to that of the other.
  Change look_with(RoundPairs pairs, double shift) const {
    const double of_base = std::exp(std::max(shift, 0.0));
    const double of_head = std::exp(std::max(-shift, 0.0));
    return look_at(of_each(pairs, [&](RoundPair pair) { return 1 + count(*pair.base, of_base); }),
                   of_each(pairs, [&](RoundPair pair) { return 1 + count(*pair.head, of_head); }),
                   rules_);
  }

  LookRules rules_;
  double length_;
};

}  // namespace

bool are_paired(const Evidence& base, const Evidence& head) {
  return !base.race.empty() && base.race == head.race && base.looks == head.looks &&
         !round_pairs(base, head).empty();
}

void judge_rounds(Change& change, const Evidence& base, const Evidence& head, const Rules& rules) {
  const auto in_base = static_cast<std::size_t>(base.find(rules.p) - base.quantiles.data());
  const auto in_head = static_cast<std::size_t>(head.find(rules.p) - head.quantiles.data());
  const std::vector<RoundPair> all = round_pairs(base, head);
  const LookRules of_look{
      stat_name(rules.p),
      rules.budget,
      rules.budget.is_limit() ? Budget::default_for(rules.p, rules.metric) : rules.budget,
      common_tick(base, head, rules.metric),
      base.alpha,
      static_cast<double>(base.looks),
      rules.metric,
      all.front().base->is_duet};
  const auto look = [&](RoundPairs pairs) {
    return look_at(of_each(pairs, [&](RoundPair pair) { return pair.base->quantiles[in_base]; }),
                   of_each(pairs, [&](RoundPair pair) { return pair.head->quantiles[in_head]; }),
                   of_look);
  };
  Change judged = first_decision(all, base.looks, look);
  judged.base = {change.base.n, change.base.executions, judged.base.value};
  judged.head = {change.head.n, change.head.executions, judged.head.value};
  change = std::move(judged);
  // The rounds that head lacks may be just those in which it was slow.
  if (change.verdict <= Verdict::improved && head.rounds.size() * 4 < base.rounds.size() * 3) {
    change.verdict = Verdict::inconclusive;
    change.note = "head has times in only " + count_text(head.rounds.size()) + " rounds, base in " +
                  count_text(base.rounds.size());
  }
}

std::optional<Change> judge_slow_counts(const Evidence& base, const Evidence& head, Budget budget) {
  const auto is_positive = [](const Round& round) { return round.tail.median > 0; };
  if (!are_paired(base, head) || !std::ranges::all_of(base.rounds, is_positive) ||
      !std::ranges::all_of(head.rounds, is_positive))
    return std::nullopt;
  const std::vector<RoundPair> pairs = round_pairs(base, head);
  const SlowCounts counts(pairs, {std::string(slow_name),
                                  budget,
                                  budget,
                                  /*tick=*/1,
                                  base.alpha,
                                  static_cast<double>(base.looks),
                                  {},
                                  pairs.front().base->is_duet});
  Change change =
      first_decision(pairs, base.looks, [&](RoundPairs so_far) { return counts.look(so_far); });
  // The rounds were judged by their counts plus one, which have logarithms. The counts are shown.
  const double from = change.base.value;
  const auto rise = [&](double percent) { return std::max(from * percent / 100, 1 - from); };
  Scale{false, from - 1}.describe(
      {std::max(change.head.value, 1.0) - from, rise(change.low_pct), rise(change.high_pct)},
      change);
  change.base = {base.n, base.rounds.size(), change.base.value};
  change.head = {head.n, head.rounds.size(), change.head.value};
  return change;
}

}  // namespace latdb::stats

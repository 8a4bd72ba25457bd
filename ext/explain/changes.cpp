#include "ext/explain/changes.hpp"

#include <cmath>

#include "ext/explain/evidence.hpp"
#include "ext/explain/standouts.hpp"

namespace latdb::explain {
namespace {

using Limits = std::vector<std::optional<Number>>;

// For the dozen conditions that are nominated.
constexpr double least_evidence_of_change = 7;
constexpr double least_rise_in_rate = 1.3;
constexpr double least_rise_in_median = 1.1;
constexpr double least_rise_in_share = 1.2;
constexpr std::size_t most_changes = 5;

double as_double(std::int64_t count) { return static_cast<double>(count); }

// Of `seen` against `expected` slow samples. It prefers the smaller of two subgroups with one
// excess.
double weight_of(double seen, double expected) {
  expected = std::max(expected, 0.5);
  return seen <= expected ? 0 : seen * std::log(seen / expected) - seen + expected;
}

class ChangeFinder {
 public:
  explicit ChangeFinder(Inquiry& inquiry)
      : inquiry_(inquiry),
        table_(inquiry.table),
        base_(*inquiry.sides.front()),
        head_(*inquiry.sides.back()),
        head_rows_(table_.rows_of_side(true)),
        pooled_limits_(
            inquiry.numbers.size(),
            stats::nearest_percentile(base_.values().all, stats::Fraction(inquiry.fraction))) {
    for (stats::Pool& series : base_.values().by_series) {
      base_medians_.emplace_back();
      if (series.count() > 0)
        base_medians_.back() = stats::nearest_percentile(series, stats::Fraction(0.5));
    }
  }

  std::vector<Subgroup> find() && {
    for (const Standout& standout : find_standouts(table_)) {
      table_.is_time(standout.terms.back()) ? add_incident(standout) : judge(standout.terms, true);
    }
    nominate_by_contrast();
    nominate_series();
    std::ranges::stable_sort(found_, std::greater(), &Subgroup::weight);

    std::vector<Subgroup> shown;
    RowList slow = head_rows_;
    std::erase_if(slow, [&](std::uint32_t row) { return table_.is_slow[row] == 0; });
    RowList unexplained = slow;
    for (Subgroup& each : found_) {
      const std::size_t own = table_.rows_where(slow, each.terms).size();
      if (shown.size() == most_changes ||
          table_.rows_where(unexplained, each.terms).size() * 2 < own)
        continue;
      unexplained = table_.rows_where(unexplained, each.terms, false);
      shown.push_back(std::move(each));
    }
    return shown;
  }

 private:
  // Base has no such time to compare with, and has bursts of its own.
  void add_incident(const Standout& standout) {
    std::optional<Subgroup> incident = inquiry_.subgroup(standout.terms);
    if (!incident) return;
    if (standout.is_stretch) {
      const auto rate = [&](Values& values) {
        return as_double(values.count_above(base_.limits())) / as_double(values.count());
      };
      if (incident->values.back().count_above(head_.limits()) * 2 < head_.slow_count() ||
          rate(head_.values()) < least_rise_in_rate * rate(base_.values()))
        return;
    }
    incident->kind = standout.is_stretch ? Subgroup::Kind::stretch : Subgroup::Kind::slow;
    incident->weight = standout.is_stretch ? 0 : standout.evidence;
    found_.push_back(std::move(*incident));
  }

  WindowCounts slow_within(const Terms& terms) const {
    WindowCounts counts;
    for (std::uint32_t row = 0; row < table_.is_slow.size(); ++row) {
      if (table_.holds(terms, row)) counts.add(table_, row, table_.is_slow[row] != 0);
    }
    return counts;
  }

  // A subgroup may have got slower and still not be slow. It then takes more of head's slow samples
  // than of base's, which a slowdown of everything would not make it do.
  void nominate_by_contrast() {
    constexpr int rounds = 3;
    RowList slow;
    for (std::uint32_t row = 0; row < table_.is_slow.size(); ++row) {
      if (table_.is_slow[row] != 0) slow.push_back(row);
    }
    for (int round = 0; round < rounds; ++round) {
      const Search search(table_, slow, table_.is_head, Search::Time::is_left_out);
      const std::vector<Candidate> candidates = search.candidates();
      const auto best = std::ranges::find_if(candidates, [&](const Candidate& each) {
        const WindowCounts counts = slow_within(each.terms);
        return rate_evidence(counts.cases(true), counts.rows(true), counts.cases(false),
                             counts.rows(false)) /
                   counts.dispersion() >=
               each.cost + least_evidence;
      });
      if (best == candidates.end()) return;
      const Terms terms = search.rounded(best->terms);
      judge(terms, false);
      slow = table_.rows_where(slow, terms, false);
    }
  }

  // With their own limits, whole series never stand out within a run.
  void nominate_series() {
    constexpr std::size_t most = 3;
    std::array<std::vector<std::pair<double, Term>>, 2> ranked;  // By rate, and by share.
    for (std::uint32_t index = 0; index < table_.axes.size(); ++index) {
      const Axis& axis = table_.axes[index];
      if (!axis.is_of_series || axis.kind != Axis::Kind::values) continue;
      std::map<std::uint32_t, std::uint32_t> codes;  // By series.
      for (const std::uint32_t row : head_rows_)
        codes.try_emplace(table_.series[row], axis.codes[row]);
      std::map<std::uint32_t, std::array<double, 2>> gains;
      for (const auto& [series, code] : codes) {
        gains[code][0] += gain_of(series, base_.limits(), true);
        gains[code][1] += gain_of(series, pooled_limits_, false);
      }
      for (const auto& [code, gain] : gains) {
        for (std::size_t i = 0; i < ranked.size(); ++i) {
          if (gain[i] > 0) ranked[i].push_back({gain[i], {index, code, code}});
        }
      }
    }
    for (auto& terms : ranked) {
      std::ranges::sort(terms, std::greater());
      for (const auto& [gain, term] : std::span(terms).first(std::min(most, terms.size())))
        judge({term}, false);
    }
  }

  // How many more of the series' samples are above its limit in head than base would suggest, going
  // by the series' own traffic, or by that of all.
  double gain_of(std::uint32_t series, const Limits& limits, bool by_own_traffic) {
    if (series >= limits.size() || !limits[series]) return 0;
    std::array<double, 2> above{};
    std::array<double, 2> counts{};
    for (std::size_t side = 0; side < 2; ++side) {
      Values& values = inquiry_.sides[side]->values();
      counts[side] = as_double(values.count());
      if (series >= values.by_series.size() || values.by_series[series].count() == 0) continue;
      stats::Pool& pool = values.by_series[series];
      above[side] = static_cast<double>(pool.count() - pool.count_at_or_below(*limits[series]));
      if (by_own_traffic) counts[side] = static_cast<double>(pool.count());
    }
    return above[1] - above[0] * counts[1] / counts[0];
  }

  // How many times the median of the samples outside the subgroup is that in base, but at least 1.
  double rise_of_rest(Subgroup& subgroup) {
    double sum = 0;
    double weights = 0;
    for (std::size_t series = 0; series < std::min(base_.limits().size(), head_.limits().size());
         ++series) {
      std::array<double, 2> medians{};
      double weight = HUGE_VAL;
      for (std::size_t side = 0; side < 2; ++side) {
        std::vector<stats::Pool>& own = subgroup.values[side].by_series;
        if (series >= own.size()) own.resize(series + 1);
        stats::Pool& all = inquiry_.sides[side]->values().by_series[series];
        medians[side] = percentile_without(all, own[series], 0.5).value_or(Number()).as_real();
        weight = std::min(weight, static_cast<double>(all.count() - own[series].count()));
      }
      if (medians[0] <= 0 || medians[1] <= 0) continue;
      sum += weight * std::log(medians[1] / medians[0]);
      weights += weight;
    }
    return sum > 0 ? std::exp(sum / weights) : 1;
  }

  bool is_of_whole_series(const Terms& terms) const {
    return terms.size() == 1 && table_.axes[terms[0].axis].is_of_series;
  }

  // How many times as often the middle one of the other series is above base's `limits`, which
  // for head are raised by `factor`. By their sum, two series that got slower would hide each
  // other.
  double rise_of_middle_series(Subgroup& subgroup, const Limits& limits, double factor) {
    std::vector<std::pair<double, double>> rises;  // With their weights.
    double weights = 0;
    for (std::size_t series = 0; series < std::min(limits.size(), head_.limits().size());
         ++series) {
      stats::Pool& base = base_.values().by_series[series];
      stats::Pool& head = head_.values().by_series[series];
      if (!limits[series] || head.count() == 0 || subgroup.values[1].by_series[series].count() > 0)
        continue;
      const auto rate = [&](stats::Pool& pool, double raised_by) {
        const Number limit = Number::real(limits[series]->as_real() * raised_by);
        return static_cast<double>(pool.count() - pool.count_at_or_below(limit) + 1) /
               static_cast<double>(pool.count() + 1);
      };
      weights += rises
                     .emplace_back(rate(head, factor) / rate(base, 1),
                                   std::min(base.count(), head.count()))
                     .second;
    }
    std::ranges::sort(rises);
    // Of two that are about as large, it is the lower.
    double passed = 0;
    for (const auto& [rise, weight] : rises) {
      if ((passed += weight) >= 0.4 * weights) return rise;
    }
    return HUGE_VAL;
  }

  struct Exceeding {
    double evidence() const { return rate_evidence(above[1], counts[1], above[0], counts[0]); }
    double rise() const { return above[1] / counts[1] / (std::max(above[0], 0.5) / counts[0]); }

    std::array<double, 2> above{};
    std::array<double, 2> counts{1, 1};
  };

  // The subgroup's samples above base's `limits`, which for head are raised by `factor`. Head's
  // count is lowered by as much as that of the rest has risen all the same.
  Exceeding exceeding(Subgroup& subgroup, Limits limits, double factor) {
    const double middle = is_of_whole_series(subgroup.terms)
                              ? rise_of_middle_series(subgroup, limits, factor)
                              : HUGE_VAL;
    Exceeding own;
    std::array<double, 2> rates_of_rest{};
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::optional<Number>& limit : limits) {
        if (limit && side == 1 && factor > 1) limit = Number::real(limit->as_real() * factor);
      }
      Values& all = inquiry_.sides[side]->values();
      own.above[side] = as_double(subgroup.values[side].count_above(limits));
      own.counts[side] = as_double(subgroup.values[side].count_with_limit(limits));
      const double rest = as_double(all.count_with_limit(limits)) - own.counts[side];
      if (own.counts[side] == 0 || rest == 0) return {};
      rates_of_rest[side] = (as_double(all.count_above(limits)) - own.above[side] + 1) / (rest + 1);
    }
    own.above[1] /= std::max(1.0, std::min(middle, rates_of_rest[1] / rates_of_rest[0]));
    return own;
  }

  // How many times as often it is slow as in base, beyond what happened to the rest. 0 without
  // evidence. Bursts may swamp the tail, and leave the median to show it.
  double rise_in_rate(Subgroup& subgroup, double needed) {
    const double factor = rise_of_rest(subgroup);
    const Exceeding tail = exceeding(subgroup, base_.limits(), factor);
    if (tail.evidence() / slow_within(subgroup.terms).dispersion() >= needed &&
        tail.rise() >= least_rise_in_rate)
      return tail.rise();
    const Exceeding body = exceeding(subgroup, base_medians_, factor * least_rise_in_median);
    return body.evidence() >= 2 * needed ? std::max(body.rise(), tail.rise()) : 0;
  }

  // How many times its share of the samples is that in base. 0 without evidence.
  double rise_in_share(Subgroup& subgroup, double needed) {
    WindowCounts counts;
    for (std::uint32_t row = 0; row < table_.is_slow.size(); ++row) {
      if (table_.is_slow[row] == 0) counts.add(table_, row, table_.holds(subgroup.terms, row));
    }
    const double evidence = rate_evidence(counts.cases(true), counts.rows(true),
                                          counts.cases(false), counts.rows(false));
    const double rise =
        as_double(subgroup.values[1].count()) / as_double(head_.values().count()) /
        (std::max(as_double(subgroup.values[0].count()), 0.5) / as_double(base_.values().count()));
    return evidence / counts.dispersion() >= needed && rise >= least_rise_in_share ? rise : 0;
  }

  bool is_slower_than_rest(Values& own) {
    const double slow = as_double(own.count_above(pooled_limits_));
    const double rest = as_double(head_.values().count() - own.count());
    const double slow_of_rest = as_double(head_.values().count_above(pooled_limits_)) - slow;
    return rest > 0 && slow * rest > 1.5 * slow_of_rest * as_double(own.count()) &&
           rate_evidence(slow, as_double(own.count()), slow_of_rest, rest) >=
               least_evidence_of_change;
  }

  void judge(const Terms& terms, bool stands_out) {
    if (!judged_.insert(terms).second) return;
    std::optional<Subgroup> subgroup = inquiry_.subgroup(terms);
    if (!subgroup) return;
    // A series was chosen among all of them by these very counts.
    const bool is_series = is_of_whole_series(terms) && !stands_out;
    const double needed = least_evidence_of_change +
                          (is_series ? std::log(table_.axes[terms[0].axis].code_count()) : 0);
    const double rate = rise_in_rate(*subgroup, needed);
    const bool is_slow = stands_out || (is_series && is_slower_than_rest(subgroup->values[1]));
    const double share = is_slow ? rise_in_share(*subgroup, needed) : 0;
    if (rate == 0 && share == 0) return;
    subgroup->kind = rate >= share ? Subgroup::Kind::slower : Subgroup::Kind::mix;
    const Limits& limits = is_series && rate < share ? pooled_limits_ : base_.limits();
    const double expected = as_double(subgroup->values[0].count_above(limits)) *
                            as_double(head_.values().count()) / as_double(base_.values().count());
    // Where base had the worse bursts, few of head's samples are above its limits.
    const std::int64_t seen =
        std::max(subgroup->values[1].count_above(limits),
                 is_series ? 0 : subgroup->values[1].count_above(head_.limits()));
    subgroup->weight = weight_of(as_double(seen), expected);
    found_.push_back(std::move(*subgroup));
  }

  Inquiry& inquiry_;
  const SampleTable& table_;
  Side& base_;
  Side& head_;
  RowList head_rows_;
  Limits pooled_limits_;  // For each series, the percentile of all of base.
  Limits base_medians_;
  std::set<Terms> judged_;
  std::vector<Subgroup> found_;
};

}  // namespace

std::vector<Subgroup> find_changes(Inquiry& inquiry) { return ChangeFinder(inquiry).find(); }

}  // namespace latdb::explain

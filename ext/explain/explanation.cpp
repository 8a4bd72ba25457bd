#include "ext/explain/explanation.hpp"

#include <list>

#include "ext/base/error.hpp"
#include "ext/explain/answer_rows.hpp"
#include "ext/explain/changes.hpp"
#include "ext/explain/contrast.hpp"
#include "ext/explain/extra_time.hpp"
#include "ext/explain/failures.hpp"
#include "ext/explain/pooling.hpp"
#include "ext/explain/slowest.hpp"
#include "ext/explain/standouts.hpp"
#include "ext/secrets/masking.hpp"
#include "ext/stats/gate/budget.hpp"

namespace latdb::explain {
namespace {

Value percent(double part, double whole) { return whole > 0 ? Value(100 * part / whole) : Value(); }

// n, n_slow, slow_pct, all_pct, with_us and without_us, of the subgroup's values at `index`.
std::vector<Value> figures_of(Subgroup& subgroup, std::size_t index, std::span<Side* const> sides) {
  Side& side = *sides.last(subgroup.values.size())[index];
  Values& own = subgroup.values[index];
  const Threshold& threshold = side.thresholds()[subgroup.threshold];
  const std::int64_t slow = own.count_above(threshold.limits);
  const auto [with, without] = Contrast(subgroup, sides).percentiles(index, threshold.fraction);
  return {own.count(),
          slow,
          percent(static_cast<double>(slow), static_cast<double>(threshold.slow_count)),
          percent(static_cast<double>(own.count()), static_cast<double>(side.values().count())),
          with,
          without};
}

std::vector<Value> finding_row(Inquiry& inquiry, Subgroup& subgroup, std::size_t rank,
                               const std::string& metric, Lookalikes& conditions) {
  constexpr std::array kinds{"slow", "stretch", "slower", "mix", "symptom"};
  const SampleTable& table = inquiry.table;
  Side& head = *inquiry.sides.back();
  const auto shown = [&](const Terms& terms) {
    return conditions.numbered(table.condition(terms), table.shown_condition(terms));
  };
  std::vector<Value> row{rank, kinds.at(static_cast<std::size_t>(subgroup.kind)),
                         shown(subgroup.terms)};
  std::vector<Value> figures = figures_of(subgroup, subgroup.values.size() - 1, inquiry.sides);
  row.insert(row.end(), figures.begin(), figures.end());
  std::vector<std::string> equivalents;
  for (const Terms& terms : find_equivalents(table, subgroup.terms))
    equivalents.push_back(shown(terms));
  row.push_back(equivalents.empty() ? Value() : Value(join(equivalents, "; ")));
  figures = subgroup.values.size() == 2 ? figures_of(subgroup, 0, inquiry.sides)
                                        : std::vector<Value>(figures.size());
  row.insert(row.end(), figures.begin(), figures.end());
  row.insert(row.end(), {stats::stat_name(head.thresholds()[subgroup.threshold].fraction), metric});
  return row;
}

// For each of the subgroup's values.
std::vector<Explanation::Curves> curves_of(Subgroup& subgroup, std::span<Side* const> sides,
                                           std::span<const double> fractions) {
  Contrast contrast(subgroup, sides);
  std::vector<Explanation::Curves> all(subgroup.values.size());
  for (std::size_t side = 0; side < all.size(); ++side) {
    for (const double fraction : fractions) {
      const auto [with, without] = contrast.percentiles(side, fraction);
      all[side].with.push_back(with.value_or(Number()));
      all[side].without.push_back(without.value_or(Number()));
    }
    const std::uint64_t own = subgroup.values[side].all.count();
    const std::uint64_t others = sides.last(all.size())[side]->values().all.count() - own;
    all[side].with.resize(stats::points_to_maximum(fractions, own));
    all[side].without.resize(stats::points_to_maximum(fractions, others));
  }
  return all;
}

std::vector<Subgroup> find_subgroups(Inquiry& inquiry) {
  using enum Subgroup::Kind;
  if (inquiry.sides.size() == 2) return find_changes(inquiry);
  std::vector<Subgroup> all;
  const auto add = [&](const Standout& standout, Subgroup::Kind kind) {
    std::optional<Subgroup> subgroup = inquiry.subgroup(standout.terms, kind, standout.threshold);
    if (subgroup) all.push_back(std::move(*subgroup));
  };
  for (const Standout& standout : find_standouts(inquiry.table))
    add(standout, standout.is_stretch ? stretch : slow);
  for (const Standout& standout :
       find_symptoms(inquiry.table, all.empty() ? 0 : all.front().threshold))
    add(standout, symptom);
  return all;
}

// Throws unless each has samples.
void read_sides(std::span<Side* const> sides, const Question& question, SeriesNumbers& numbers,
                std::set<std::string>& warnings) {
  std::vector<const Slicer*> slicers;
  for (Side* const side : sides) slicers.push_back(&side->slicer());
  for (std::string& warning : check_fields(slicers)) warnings.insert(std::move(warning));
  for (Side* const side : sides) side->read(numbers, question.fractions(), question.above);
  require_times(slicers);
  warnings.merge(idle_conditions(slicers));
  for (Side* const side : sides) {
    warnings.merge(side->slicer().warnings());
    // They may be timeouts, and so the slowest of all.
    if (const std::int64_t untimed = side->values().without_value;
        untimed > 0 && side->values().failed > 0) {
      warnings.insert(
          fmt::format("run {1} has {0} without a {2}, which cannot count as slow; latdb report "
                      "--where {2}= --by FIELD shows where",
                      counted(untimed, "sample"), in_quotes(side->slicer().run().name()),
                      side->metric().field().typed));
    }
    if (side->values().count() > 0) continue;
    if (side->values().by_series.empty())
      require_no_samples(std::array<const Slicer*, 1>{&side->slicer()});
    throw Error("run {} has no sample with a {} to explain", in_quotes(side->slicer().run().name()),
                side->metric().field().typed);
  }
}

void warn_of_thin_series(Side& side, double fraction, std::set<std::string>& warnings) {
  std::uint64_t in_thin = 0;
  for (const stats::Pool& series : side.values().by_series) {
    const std::uint64_t count = series.count();
    if (count > 0 && stats::Fraction(fraction).nearest_rank(count) == count) in_thin += count;
  }
  if (in_thin * 10 <= side.values().all.count()) return;
  warnings.insert(
      fmt::format("{} of run {} in series too small to have any above their {}; --by{} or --above "
                  "would take them in",
                  counted(static_cast<std::int64_t>(in_thin), "sample"),
                  in_quotes(side.slicer().run().name()) + (in_thin == 1 ? " is" : " are"),
                  stats::stat_name(fraction), fraction > 0.5 ? ", a lower -p" : ""));
}

// The search for one metric, with one way to group the samples.
class Investigation {
 public:
  Investigation(Tables& tables, const Question& question, Selection selection)
      : tables_(tables), question_(question) {
    read(selection);
    if (selection.by.empty()) pooled_by_ = pooling_for(sides_);
    if (!pooled_by_.empty()) {
      selection.add("--by", pooled_by_);
      read(selection);
    }
    has_groups_ = !selection.by.empty() || selection.every_s;
    if (question.above.empty())
      warn_of_thin_series(*sides_.back(), question.fractions().back(), warnings_);

    std::vector<Slicer*> slicers;
    for (Side* const side : sides_) slicers.push_back(&side->slicer());
    survey_ = survey_fields(slicers);
    if (!survey_.left_out.empty())
      warnings_.insert("there are too many fields to search these too: " +
                       listed(survey_.left_out));
    Gathered gathered = gather(sides_, numbers_, survey_);
    table_ = std::make_unique<SampleTable>(gathered, question, *slicers.back());
    Inquiry inquiry{sides_, numbers_, *table_, warnings_};
    subgroups_ = find_subgroups(inquiry);
  }

  // Whether a finding blames a field for which `is_meant` holds.
  bool blames(const auto& is_meant) const {
    return std::ranges::any_of(subgroups_, [&](const Subgroup& subgroup) {
      return subgroup.kind == Subgroup::Kind::slow &&
             std::ranges::any_of(subgroup.terms, [&](const Term& term) {
               return is_meant(table_->axes[term.axis].field);
             });
    });
  }

  Explanation conclude(std::set<std::string>& warnings) {
    warnings.merge(warnings_);
    Side& head = *sides_.back();
    const std::size_t first = subgroups_.empty() ? 0 : subgroups_.front().threshold;
    Explanation result{head.metric().field().typed, head.slicer().selector().kind_of(0),
                       head.thresholds()[first].fraction, has_groups_, pooled_by_};
    std::vector<SlowSamples> slow;
    for (Side* const side : sides_) {
      Values& values = side->values();
      result.totals.push_back(
          {values.count(), side->thresholds()[first].slow_count,
           stats::nearest_percentile(values.all, stats::Fraction(result.fraction)),
           values.count_above(sides_.front()->thresholds()[first].limits)});
      slow.push_back({side->slicer(), numbers_, side->thresholds()[first].limits});
    }
    result.times = extra_time_rows(slow, survey_, warnings);
    result.slowest = slowest_rows(slow.back(), survey_);

    for (const Axis& axis : table_->axes) {
      if (result.fields.empty() || result.fields.back() != axis.field)
        result.fields.push_back(axis.field);
    }
    Inquiry inquiry{sides_, numbers_, *table_, warnings};
    std::vector<std::vector<Value>> findings;
    Lookalikes conditions;
    for (Subgroup& subgroup : subgroups_) {
      findings.push_back(
          finding_row(inquiry, subgroup, findings.size() + 1, result.metric, conditions));
      result.curves.push_back(curves_of(subgroup, sides_, question_.plotted));
    }
    result.findings =
        rows_of({"rank", "kind", "condition", "n", "n_slow", "slow_pct", "all_pct", "with_us",
                 "without_us", "same_as", "n_base", "n_slow_base", "slow_base_pct", "all_base_pct",
                 "with_base_us", "without_base_us", "stat", "metric"},
                std::move(findings));
    if (question_.is_for_people && question_.selection.metrics.empty()) locate_failures(result);
    return result;
  }

 private:
  // Failures may be quick, so they get a search of their own, in which they are the slow samples.
  void locate_failures(Explanation& result) {
    std::vector<Explanation::Failures> totals = notable_failures(sides_, *table_, numbers_);
    if (totals.empty()) return;
    Question question{{question_.runs.back()}, sides_.back()->slicer().selector().selection()};
    question.above = "0";
    question.is_for_people = true;
    question.selection.by.clear();
    question.selection.every_s.reset();
    question.selection.metrics = {"failed"};
    question.selection.add("--where", without_scanners);
    const Investigation search(tables_, question, question.selection);
    for (const Subgroup& each : search.subgroups_) {
      const Values& own = each.values.back();
      if (each.kind != Subgroup::Kind::symptom && own.failed * 10 >= totals.back().n_failed)
        result.failures.push_back(
            {search.table_->shown_condition(each.terms), own.samples, own.failed});
    }
    if (!result.failures.empty()) result.failure_totals = std::move(totals);
  }

  void read(const Selection& selection) {
    owned_.clear();
    sides_.clear();
    numbers_ = {};
    for (const std::string& run : question_.runs)
      sides_.push_back(&owned_.emplace_back(
          tables_, run, question_.sides.selections(selection).at(sides_.size())));
    read_sides(sides_, question_, numbers_, warnings_);
  }

  Tables& tables_;
  const Question& question_;
  std::list<Side> owned_;
  std::vector<Side*> sides_;
  SeriesNumbers numbers_;
  std::string pooled_by_;
  bool has_groups_ = false;
  FieldSurvey survey_;
  std::unique_ptr<SampleTable> table_;
  std::vector<Subgroup> subgroups_;
  std::set<std::string> warnings_;
};

Explanation answer_for_metric(Tables& tables, const Question& question, Selection selection,
                              std::set<std::string>& warnings) {
  Investigation grouped(tables, question, selection);
  // Within one run, a field cannot stand out while each of its values has a limit of its own.
  if (selection.by.empty() || question.runs.size() == 2 || !question.above.empty() ||
      grouped.blames([](const std::string&) { return true; }))
    return grouped.conclude(warnings);
  const std::vector<Grouping> by = std::exchange(selection.by, {});
  Investigation plain(tables, question, selection);
  const auto is_grouped_by = [&](const std::string& field) {
    return std::ranges::any_of(
        by, [&](const Grouping& each) { return Field(field).is_called(each.field); });
  };
  if (!plain.blames(is_grouped_by)) return grouped.conclude(warnings);
  Explanation result = plain.conclude(warnings);
  result.leaves_out_by = true;
  return result;
}

}  // namespace

std::vector<Explanation> answer(Tables& tables, const Question& question,
                                std::set<std::string>& warnings) {
  if (question.runs.size() == 1 && !question.sides.is_empty())
    throw Error(
        "--base-where and --head-where need a base and a head; name one run twice to compare parts "
        "of it");
  std::vector<Explanation> all;
  Selection selection = question.selection;
  for (std::size_t i = 0; i < std::max<std::size_t>(question.selection.metrics.size(), 1); ++i) {
    if (!selection.metrics.empty()) selection.metrics = {question.selection.metrics[i]};
    all.push_back(answer_for_metric(tables, question, selection, warnings));
  }
  return all;
}

}  // namespace latdb::explain

#include "src/render/gate_conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/base/text.hpp"
#include "ext/stats/gate/rates.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

using stats::Verdict;
using Answer = GateConclusion::Answer;
using AllSeries = std::span<const JudgedSeries>;

// The median's, or else the first.
const Row& central_row(const JudgedSeries& series) {
  const auto is_median = [](const Row& row) { return row["stat"].text() == "p50"; };
  const auto median = std::ranges::find_if(series.stats, is_median);
  return median != series.stats.end() ? *median : series.stats.front();
}

// Whether a change of `percent` in the row would be one that even a single sample shows.
bool is_gross(const Row& row, const Value& percent) {
  const double ratio = 1 + percent.real() / 100;
  return metric_of(row).prefers_higher() ? ratio * stats::beyond_any_noise <= 1
                                         : ratio >= stats::beyond_any_noise;
}

// Of the rows for the same resource as `median`, the one that keeps it from counting as judged;
// null if it counts. Noise may leave it undecided, as long as it looks fine and its median cannot
// be grossly worse.
const Row* doubt_about(const JudgedSeries& series, const Row& median, const GateTerms& terms) {
  if (verdict_of(median) == Verdict::inconclusive) {
    const Value& worst_case = median[metric_of(median).prefers_higher() ? "low_pct" : "high_pct"];
    const bool is_within_noise = terms.has_stated_noise && median["evidence"].text() == "samples" &&
                                 median["proven"].is_null();
    if (worst_case.is_null() || is_gross(median, worst_case) ||
        (is_suspect(median) && !is_within_noise))
      return &median;
  } else if (verdict_of(median) > Verdict::improved) {
    return &median;
  }
  const auto tail = std::ranges::find_if(series.stats, [&](const Row& row) {
    return resource_of(row) == resource_of(median) && is_suspect(row) &&
           figure_of(row) != stats::slow_name && is_gross(row, row["delta_pct"]);
  });
  return tail == series.stats.end() ? nullptr : &*tail;
}

// Whether an undecided wall time looks slower than a busy machine would often make it: by a fifth,
// and with an interval that all but proves it, if it has one.
bool seems_to_wait(const Row& wall) {
  const double change_pct = wall["delta_pct"].real();
  const Value& low_pct = wall["low_pct"];
  const bool is_nearly_proven = low_pct.is_null() ? verdict_of(wall) == Verdict::too_few_samples
                                                  : low_pct.real() > -change_pct / 10;
  return is_suspect(wall) && change_pct > 20 && (is_nearly_proven || is_gross(wall, change_pct));
}

// As doubt_about(), for the series. Its CPU time can speak for a wall time that noise has left
// open.
const Row* open_question(const JudgedSeries& series, const GateTerms& terms) {
  if (series.worst >= Verdict::slower) return nullptr;
  const Row& wall = central_row(series);
  const Row* const of_wall = doubt_about(series, wall, terms);
  const Row* const cpu = counterpart(series.stats, wall, cpu_time_name);
  if (cpu == nullptr) return of_wall;
  if (const Row* const of_cpu = doubt_about(series, *cpu, terms))
    return is_suspect(*cpu) && !stats::is_decided(verdict_of(wall)) ? of_cpu : of_wall;
  return seems_to_wait(wall) ? of_wall : nullptr;
}

// How much of one metric was judged.
struct Coverage {
  void add(const JudgedSeries& series, const Row* question) {
    const Row& row = series.stats.front();
    const bool is_series_judged = question == nullptr;
    const std::array counts{row["n_base"].integer(), row["n_head"].integer()};
    for (std::size_t side = 0; side < counts.size(); ++side) {
      samples[side] += counts[side];
      unjudged[side] += is_series_judged ? 0 : counts[side];
    }
    has_judged |= is_series_judged;
    if (is_series_judged) return;
    ++unjudged_series;
    if (example != nullptr && counts[0] + counts[1] <= example_samples) return;
    example = question;
    example_samples = counts[0] + counts[1];
  }

  // In percent, of the side that fares worse.
  std::int64_t unjudged_pct() const {
    return std::max(unjudged[0] * 100 / std::max<std::int64_t>(samples[0], 1),
                    unjudged[1] * 100 / std::max<std::int64_t>(samples[1], 1));
  }
  bool falls_short() const { return !has_judged || unjudged_pct() >= 50; }

  std::array<std::int64_t, 2> samples{};  // Of base and head.
  std::array<std::int64_t, 2> unjudged{};
  bool has_judged = false;
  std::int64_t unjudged_series = 0;
  const Row* example = nullptr;  // Of the largest series that was not judged.
  std::int64_t example_samples = 0;
};

std::string what_would_serve(const Row& row) {
  const std::string title = in_quotes(series_title(row));
  if (const Verdict verdict = verdict_of(row);
      verdict == Verdict::added || verdict == Verdict::removed) {
    return fmt::format(
        "{} is only in {}. Group by what both runs have with --by, or choose series with --where",
        title, verdict == Verdict::added ? "head" : "base");
  }
  const std::string& note = row["note"].text();
  // Where a note does not ask for more data, more would not help.
  if (!contains(note, "need") && !contains(note, "noise") && !contains(note, "reruns"))
    return fmt::format("{}: {}", title, note);
  const bool is_single_result = row["evidence"].text() == "samples" &&
                                row["stat"].text() == "p50" &&
                                verdict_of(row) == Verdict::too_few_samples;
  return fmt::format("{}: {}. {}{}", title, note,
                     row["rounds"].is_null() ? "latdb race repeats the two builds until it can tell"
                                             : "More rounds or a wider --budget would serve",
                     is_single_result ? ", and --noise says how far reruns differ" : "");
}

std::string shortfall_reason(const Coverage& coverage, const std::string& of_metric) {
  const std::string what = !coverage.has_judged
                               ? "could judge nothing" + of_metric
                               : fmt::format("could not judge {} with {}% of a side's samples{}",
                                             counted(coverage.unjudged_series, "series", "series"),
                                             coverage.unjudged_pct(), of_metric);
  return fmt::format(
      "the gate {}. {}", what,
      coverage.example == nullptr ? "No series has it" : what_would_serve(*coverage.example));
}

bool seems_to_break_limit(const Row& row) {
  return is_suspect(row) && (limit_of(row) || stats::is_rate(row["stat"].text()));
}

// "checkout p50 +3.0%, search p99 -2.1% and 2 more"; empty if there is none.
std::string changes_within_budget(AllSeries all) {
  std::vector<const Row*> changed;
  for (const JudgedSeries& series : all) {
    if (series.worst >= Verdict::slower) continue;
    const auto first_proven = [&](std::string_view way) {
      return std::ranges::find_if(series.stats, [&](const Row& row) {
        return row["proven"].text() == way && row["over_budget"].integer() == 0 &&
               (verdict_of(row) == Verdict::ok || verdict_of(row) == Verdict::inconclusive);
      });
    };
    // What got worse comes first, so that a gain does not hide the CPU time that it cost.
    auto found = first_proven("worse");
    const bool has_improved = series.worst == Verdict::improved || series.worst == Verdict::faster;
    if (found == series.stats.end() && !has_improved) found = first_proven("better");
    if (found != series.stats.end()) changed.push_back(&*found);
  }
  std::stable_partition(changed.begin(), changed.end(),
                        [](const Row* row) { return (*row)["proven"].text() == "worse"; });
  constexpr std::size_t most_named = 3;
  std::vector<std::string> named;
  for (const Row* row : std::span(changed).first(std::min(changed.size(), most_named))) {
    const Value& delta = (*row)["delta_pct"];
    named.push_back(fmt::format("{} {} {}", series_title(*row), (*row)["stat"].text(),
                                delta.is_null() ? "up from 0" : readable_change(delta)));
  }
  return join(named, ", ") +
         (changed.size() > most_named
              ? fmt::format(" and {} more", with_commas(std::ssize(changed) - std::ssize(named)))
              : "");
}

class Tally {
 public:
  Tally(AllSeries all, const GateTerms& terms)
      : all_(all), terms_(terms), coverage_(std::max<std::size_t>(terms.metrics.size(), 1)) {
    for (const JudgedSeries& series : all)
      coverage_[series.metric].add(series, open_question(series, terms));
  }

  GateConclusion conclusion() const {
    GateConclusion result = answer();
    result.headline = {headline(), result.answer == Answer::failed                  ? Style::bad
                                   : result.answer == Answer::unjudged || has_gap() ? Style::caution
                                                                                    : Style::good};
    return result;
  }

 private:
  // Of the series whose worst verdict passes the test.
  std::string counts(const auto& test) const {
    VerdictCounts counts;
    for (const JudgedSeries& series : all_) {
      if (test(series.worst)) counts.add(series.worst);
    }
    return counts.text();
  }
  std::string failing(bool is_strict) const {
    return counts([&](Verdict verdict) { return stats::fails_gate(verdict, is_strict); });
  }
  bool has_gap() const { return !failing(/*is_strict=*/true).empty(); }
  std::int64_t slower() const {
    return std::ranges::count(all_, Verdict::slower, &JudgedSeries::worst);
  }

  // A busy series that only base has, where head has about as many more 404s for no route. Until
  // base was read, nothing told those from a scanner's.
  const Row* lost_route() const {
    constexpr double busy = 0.05;
    for (const JudgedSeries& series : all_) {
      if (series.worst != Verdict::removed) continue;
      const Row& row = series.stats.front();
      const double share = static_cast<double>(row["n_base"].integer()) /
                           static_cast<double>(coverage_[series.metric].samples[0]);
      if (share >= busy && terms_.not_found_rise * 2 >= share) return &row;
    }
    return nullptr;
  }

  GateConclusion answer() const {
    const bool has_pair = any_row(all_, [](const Row& row) { return !row["evidence"].is_null(); });
    if (const std::string failed = failing(terms_.is_strict && has_pair); !failed.empty())
      return {Answer::failed, "the gate failed: " + failed};
    if (slower() > 0) {
      return {
          Answer::unjudged,
          fmt::format("the gate could not judge: {} slower in these samples, but a rerun might be "
                      "too. latdb race repeats the two builds until it can tell, and --noise "
                      "says how far reruns differ",
                      counted(slower(), "series is", "series are"))};
    }
    if (const Row* const lost = lost_route()) {
      return {
          Answer::unjudged,
          fmt::format(
              "the gate could not judge {}, whose requests in head may be those in (not found). "
              "Ingest head again with --replace, now that the route is known",
              in_quotes(series_title(*lost)))};
    }
    for (std::size_t i = 0; i < coverage_.size(); ++i) {
      if (!coverage_[i].falls_short()) continue;
      return {Answer::unjudged,
              shortfall_reason(coverage_[i], coverage_.size() > 1
                                                 ? " of --metric " + in_quotes(terms_.metrics[i])
                                                 : "")};
    }
    for (const JudgedSeries& series : all_) {
      const auto row = std::ranges::find_if(series.stats, seems_to_break_limit);
      if (row == series.stats.end()) continue;
      return {Answer::unjudged,
              fmt::format("the gate could not judge the limit {}={}, which head seems to break. {}",
                          (*row)["stat"].text(), (*row)["budget"].text(), what_would_serve(*row))};
    }
    return {};
  }

  std::string outcome() const {
    if (any_row(all_, is_worse_than_base)) return "Head is worse";
    if (any_row(all_, breaks_limit)) {
      const auto is_new = [](const Row& row) {
        return breaks_limit(row) && !row["note"].text().ends_with("as base was");
      };
      return any_row(all_, is_new) ? "Head breaks a limit" : "Both runs break a limit";
    }
    if (slower() > 0) return "Head's samples are slower, but a rerun's might be too";
    if (lost_route() != nullptr) return "A route may now give 404";
    if (std::ranges::none_of(coverage_, &Coverage::has_judged)) return "Nothing could be judged";
    if (std::ranges::any_of(coverage_, &Coverage::falls_short)) return "Too little could be judged";
    if (any_row(all_, seems_to_break_limit)) return "A limit could not be judged";
    return has_gap() ? "No regression is proven" : "No regression";
  }

  std::string headline() const {
    std::string text = outcome();
    const bool is_calm = failing(/*is_strict=*/false).empty() && slower() == 0;
    const auto suspects = std::ranges::count_if(all_, &JudgedSeries::is_suspect);
    const bool are_all_times =
        !any_row(all_, [](const Row& row) { return !metric_of(row).is_time() && is_suspect(row); });
    if (is_calm && suspects > 0)
      text += ", but " + counted(suspects, "series looks", "series look") +
              (are_all_times ? " slower" : " worse");
    if (const std::string changes = changes_within_budget(all_); !changes.empty()) {
      const bool is_the_news = text.starts_with("No regression") && suspects == 0;
      text = (is_the_news ? "" : text + ". ") + "Changed within budget: " + changes;
    }
    const std::string notable = counts([&](Verdict verdict) {
      return verdict >= Verdict::added ||
             (is_calm && (verdict == Verdict::improved || verdict == Verdict::faster));
    });
    if (!notable.empty())
      text += fmt::format(". Of {} series: {}", with_commas(std::ssize(all_)), notable);
    return text + '.';
  }

  AllSeries all_;
  const GateTerms& terms_;
  std::vector<Coverage> coverage_;  // By metric.
};

}  // namespace

GateConclusion conclude(AllSeries all, const GateTerms& terms) {
  return Tally(all, terms).conclusion();
}

}  // namespace latdb

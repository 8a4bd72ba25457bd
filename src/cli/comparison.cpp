#include "src/cli/comparison.hpp"

#include <algorithm>

#include "ext/stats/gate/budget.hpp"
#include "src/cli/selection_options.hpp"
#include "src/error.hpp"
#include "src/query/series_choice.hpp"
#include "src/query/tags.hpp"
#include "src/query/thin_series.hpp"
#include "src/query/views.hpp"
#include "src/store/profiles.hpp"
#include "src/store/rounds.hpp"

namespace latdb {
namespace {

std::string describe_run(Database& database, const std::string& run) {
  const std::int64_t count = count_executions(database, run);
  return count == 1 ? in_quotes(run)
                    : fmt::format("{} ({})", in_quotes(run), counted(count, "execution"));
}

void warn_if_unpaired(Workspace& workspace, std::span<const JudgedSeries> all) {
  const auto unpaired = std::ranges::count_if(all, [](const JudgedSeries& series) {
    return !series.stats.front()["evidence"].is_null() &&
           std::ranges::all_of(series.stats,
                               [](const Row& row) { return row["rounds"].is_null(); });
  });
  if (unpaired == 0 || !share_a_race(workspace.whole(), workspace.runs()[0], workspace.runs()[1]))
    return;
  workspace.warn(
      fmt::format("{} judged without pairing, since the runs hold more than the rounds of one race",
                  counted(unpaired, "series is", "series are")));
}

// The highest percentile that regressed.
std::optional<double> fraction_to_explain(const Rows& gate) {
  std::optional<double> highest;
  for (const Row& row : gate) {
    if (row["verdict"].text() == "regressed")
      highest = std::max(highest.value_or(0), stats::parse_stat(row["stat"].text()).value_or(0.99));
  }
  return highest;
}

}  // namespace

void require_percent_budgets(Database& database, const std::vector<StatBudget>& given) {
  const auto is_time = [](const std::string& budget) { return !budget.ends_with('%'); };
  const auto is_in_force = [&](const Row& budget) {
    return is_time(budget["budget"].text()) &&
           std::ranges::count(given, budget["stat"].text(), &StatBudget::stat) == 0;
  };
  if (std::ranges::any_of(given, is_time, &StatBudget::budget) ||
      std::ranges::any_of(budget_rows(database).rows, is_in_force)) {
    throw Error(
        "a budget that is a time cannot judge a --metric that is not one; give --budget in "
        "percent");
  }
}

void warn_if_budgets_need_names(Workspace& workspace) {
  const auto is_for_some = [](const Row& budget) { return budget["pattern"].text() != "*"; };
  if (workspace.stand_in() != nullptr && !workspace.stand_in()->keeps_names() &&
      std::ranges::any_of(budget_rows(workspace.database()).rows, is_for_some)) {
    workspace.warn("these groups have no names, so of the stored budgets only those for '*' apply");
  }
}

void declare_budgets(Arguments& arguments, std::vector<StatBudget>& budgets,
                     const std::string& help) {
  arguments.add(
      "--budget", "STAT=BUDGET", Arguments::Count::any,
      [&budgets](const std::string& text) {
        for (StatBudget& budget : StatBudget::parse(text)) budgets.push_back(std::move(budget));
      },
      help);
}

void Comparison::declare(Arguments& arguments) {
  arguments.flag("--gate", is_gate_, "Exit with 1 if a series regressed or now fails");
  arguments.flag("--strict", is_strict_,
                 "As --gate, and also if a series was removed or could not be judged");
  declare_budgets(arguments, budgets_,
                  "For every series: p99=10%, p99=+5ms, or a limit such as p99=250ms; repeatable");
  arguments.percentiles(fractions_, "Judge this percentile instead of 0.5 and 0.99; repeatable");
  arguments.flag("--by-stat", is_by_stat_, "Print the rows of latency_gate as they are");
  arguments.output_format(format_, &has_format_);
  declare_selection(arguments, selection_);
  declare_sides(arguments, sides_);
}

void Comparison::declare_html(Arguments& arguments) {
  arguments.text("--html", "FILE", page.path, "Also write the page that latdb html would");
}

bool Comparison::has_options() const {
  return is_gate_ || is_strict_ || is_by_stat_ || has_format_ || !budgets_.empty() ||
         !fractions_.empty() || !sides_.is_empty();
}

void Comparison::check() const {
  if (page.path == "-" && is_printed_)
    throw Error("the page and the rows cannot both go to stdout; name a file for the page");
  if (std::ranges::any_of(fractions_, [](double p) { return p == 0 || p == 1; })) {
    throw Error("-p must be above 0 and below 1: a minimum or maximum has no interval");
  }
  sides_.selections(selection_);
}

Detail Comparison::detail() const {
  if (page.is_wanted()) return Detail::packed;
  const std::array<Selection, 2> selections = sides_.selections(selection_);
  return std::min(detail_for(selections[0], SliceDepth::orders),
                  detail_for(selections[1], SliceDepth::orders));
}

Rows Comparison::judge(Workspace& workspace, std::vector<std::string> background) const {
  const std::array<Selection, 2> selections = sides_.selections(selection_);
  const std::string base = sides_.name(0, workspace.runs()[0]);
  const std::string head = sides_.name(1, workspace.runs()[1]);
  if (base == head && (is_gate_ || is_strict_)) {
    throw Error(
        "base and head are the same run, {}, so the gate has nothing to compare; --base-where "
        "and --head-where compare parts of one",
        in_quotes(base));
  }
  SeriesChoice{selection_.names}.check(workspace.whole(), workspace.runs());
  workspace.warn_of_unlike_readings();
  if (!selections[0].is_empty()) {
    SliceRequest request{
        {{workspace.runs()[0], selections[0], base}}, SliceDepth::orders, std::move(background)};
    if (base != head) request.sides.push_back({workspace.runs()[1], selections[1], head});
    workspace.slice(std::move(request));
    check_budgets(workspace);
  }
  Database& database = workspace.database();
  override_gate(database, fractions_, budgets_);
  if (const std::vector<std::string> unused = budgets_left_out(database, head); !unused.empty()) {
    workspace.warn("-p leaves out the stored budgets " + listed(unused));
  }
  Rows gate = gate_rows(database, base, head, workspace.groups(), columns_needed(),
                        workspace.condition_for(selection_.names));
  if (gate.empty() && (is_printed_ || is_gate_ || is_strict_)) {
    throw Error("neither {} nor {} has samples; latdb profile diff compares profiles",
                in_quotes(base), in_quotes(head));
  }
  return gate;
}

int Comparison::report(const Session& session, Workspace& workspace) {
  const explain::Question question{workspace.runs(), selection_, sides_};
  const Rows gate = judge(
      workspace, page.is_wanted() ? page.prepare(workspace, question) : std::vector<std::string>());
  const std::vector<JudgedSeries> series = judged_series(gate);
  const Outcome outcome = gate_outcome(series, workspace.groups());
  warn_if_unpaired(workspace, series);
  const std::string advice = advice_if_thin(workspace, series);
  // First, since a reader of the rows may stop early and so end the program.
  if (page.is_wanted()) write_page(workspace, question, gate, outcome, advice);
  session.out.set_status_if_unread(outcome.status);
  if (is_printed_) {
    print(session.out, workspace, gate, series);
    session.out.flush();
    if (!advice.empty()) tell("note: " + advice);
  }
  if (is_for_people(format_) && !page.is_wanted()) {
    const auto is_profiled = [&](const std::string& run) {
      return has_profile(workspace.whole(), run);
    };
    if (std::ranges::all_of(workspace.runs(), is_profiled))
      tell("both runs have a profile: latdb profile diff shows where the time moved");
    point_to_explain(workspace, gate);
  }
  if (!outcome.reason.empty()) tell("latdb: " + outcome.reason);
  return outcome.status;
}

void Comparison::write_page(Workspace& workspace, explain::Question question, const Rows& gate,
                            const Outcome& outcome, const std::string& advice) {
  question.fraction = fraction_to_explain(gate).value_or(question.fraction);
  const bool has_passed = (is_gate_ || is_strict_) && outcome.status == exit_success;
  page.write(workspace, question,
             PageSubject::Gate{gate, is_strict_, has_passed ? "the gate passed" : outcome.reason,
                               outcome.status != exit_success, advice});
}

void Comparison::print(Output& out, Workspace& workspace, const Rows& gate,
                       const std::vector<JudgedSeries>& series) const {
  const std::string base = sides_.name(0, workspace.runs()[0]);
  const std::string head = sides_.name(1, workspace.runs()[1]);
  Database& database = workspace.database();
  const Groups& groups = workspace.groups();
  if (is_by_stat_) {
    write_rows(out, format_, groups.present(gate));
  } else if (is_for_people(format_)) {
    write_gate_report(out, format_,
                      {describe_run(database, base), describe_run(database, head), series,
                       is_strict_, differing_tags(database, base, head), selection_.filter_text()});
  } else {
    const Rows diff =
        diff_rows(database, base, head, groups, workspace.condition_for(selection_.names));
    write_rows(out, format_, groups.present(judged_rows(diff, series)));
  }
}

// The same question, as far as `explain` takes it.
void Comparison::point_to_explain(const Workspace& workspace, const Rows& gate) const {
  const std::optional<double> highest = fraction_to_explain(gate);
  if (!highest) return;
  std::vector<std::string> words = workspace.runs();
  if (*highest != 0.99) words.insert(words.end(), {"-p", fmt::to_string(*highest)});
  words.insert(words.end(), selection_.words.begin(), selection_.words.end());
  words.insert(words.end(), sides_.words.begin(), sides_.words.end());
  std::ranges::transform(words, words.begin(), as_shell_word);
  tell("to see which samples got slower: latdb explain " + join(words, " "));
}

void Comparison::check_budgets(Workspace& workspace) const {
  warn_if_budgets_need_names(workspace);
  if (workspace.groups().has_only_times()) return;
  require_percent_budgets(workspace.database(), budgets_);
  workspace.warn("a --metric is not a time; the gate takes a rise in it as worse");
}

std::string Comparison::advice_if_thin(Workspace& workspace,
                                       std::span<const JudgedSeries> all) const {
  using enum stats::Verdict;
  const auto unjudged = std::ranges::count_if(all, [](const JudgedSeries& series) {
    return series.worst == too_few_samples || series.worst == added || series.worst == removed;
  });
  if (unjudged * 2 <= std::ssize(all)) return {};
  std::string advice =
      selection_.by.empty() ? thin_series_advice(workspace.whole(), workspace.runs()[1]) : "";
  if (!advice.empty() || (selection_.by.empty() && !selection_.every_s)) return advice;
  return "most groups are too thin to judge, or on one side only; try fewer fields, ranges such as "
         "--by seq_len:pow2, or no --every";
}

std::string Comparison::columns_needed() const {
  if (is_by_stat_ || page.is_wanted()) return "*";
  return fmt::format(
      "name, seq_len, labels, stat, verdict, delta_pct, over_budget, evidence, low_pct, "
      "high_pct, note, rounds, budget{}",
      is_for_people(format_)
          ? ", base_us, head_us, sources_base, sources_head, n_head, method, base_slow, head_slow"
          : "");
}

Comparison::Outcome Comparison::gate_outcome(std::span<const JudgedSeries> all,
                                             const Groups& groups) const {
  if (!is_gate_ && !is_strict_) return {};
  VerdictCounts every;
  VerdictCounts failing;
  std::set<std::size_t> compared_metrics;
  for (const JudgedSeries& series : all) {
    every.add(series.worst);
    if (stats::fails_gate(series.worst, is_strict_)) failing.add(series.worst);
    const Row& row = series.stats.front();
    if (series.worst == stats::Verdict::now_failing || !row["evidence"].is_null())
      compared_metrics.insert(groups.metric_of(row));
  }
  if (compared_metrics.empty()) {
    return {exit_error,
            fmt::format("the gate could compare nothing: no series has times in both runs ({})",
                        every.text())};
  }
  if (!failing.text().empty()) return {exit_finding, "the gate failed: " + failing.text()};
  for (std::size_t i = 0; i < selection_.metrics.size(); ++i) {
    if (compared_metrics.contains(i)) continue;
    return {exit_error,
            fmt::format("the gate could not judge --metric {}: no series has it in both runs",
                        in_quotes(selection_.metrics[i]))};
  }
  return {};
}

}  // namespace latdb

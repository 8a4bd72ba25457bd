#include "src/cli/comparison.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/values/timestamp.hpp"
#include "src/cli/route_choice.hpp"
#include "src/cli/selection_options.hpp"
#include "src/query/rate_budgets.hpp"
#include "src/query/risen_functions.hpp"
#include "src/query/tags.hpp"
#include "src/query/views.hpp"
#include "src/render/readable.hpp"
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
    return is_one_of(series.stats.front()["evidence"].text(), {"samples", "sources"}) &&
           std::ranges::all_of(series.stats,
                               [](const Row& row) { return row["rounds"].is_null(); });
  });
  if (unpaired == 0 ||
      !hold_more_than_a_race(workspace.whole(), workspace.runs()[0], workspace.runs()[1]))
    return;
  workspace.warn(
      fmt::format("{} judged without pairing, since the runs hold more than the rounds of one race",
                  counted(unpaired, "series is", "series are")));
}

// The highest percentile that rose over its budget. `explain` looks at high values only.
std::optional<double> fraction_to_explain(const Rows& gate) {
  std::optional<double> highest;
  for (const Row& row : gate) {
    if (is_one_of(row["verdict"].text(), {"regressed", "slower"}) && resource_of(row).empty() &&
        row["evidence"].text() != "exact" && !metric_of(row).prefers_higher())
      highest = std::max(highest.value_or(0), stats::parse_stat(row["stat"].text()).value_or(0.99));
  }
  return highest;
}

}  // namespace

void Comparison::declare(Arguments& arguments) {
  arguments.flag(
      "--gate", is_gate_,
      "Exit with 1 if a series regressed or now fails, and with 2 if too little could be judged");
  arguments.flag("--strict", is_strict_,
                 "As --gate, and also exit with 1 if any series was removed or left undecided");
  declare_budgets(arguments, rules_.budgets,
                  "For every series: p99=10%, p99=+5ms, a limit such as p99=250ms or "
                  "ttft:p99=200ms, failed=1%, or for a rate goodput_per_s=10% or the floor "
                  "goodput_per_s=10; repeatable");
  declare_objectives(arguments, selection_);
  arguments.add(
      "--noise", "PERCENT", Arguments::Count::optional,
      [this](const std::string& text) {
        const std::optional<stats::Budget> noise = stats::Budget::parse(text);
        if (!noise || noise->kind != stats::Budget::Kind::percent)
          throw Error("--noise takes a percentage such as 5%, not {}", in_quotes(text));
        rules_.noise_pct = noise->amount;
      },
      "How far reruns differ, such as 5%, so that one execution a side can be judged");
  arguments.percentiles(rules_.fractions,
                        "Judge this percentile instead of 0.5 and 0.99; repeatable");
  arguments.flag("--by-stat", is_by_stat_, "Print the rows of latency_gate as they are");
  arguments.output_format(format_, &has_format_);
  declare_selection(arguments, selection_);
  declare_sides(arguments, sides_);
}

void Comparison::declare_html(Arguments& arguments) {
  arguments.text("--html", "FILE", page.path, "Also write the page that latdb html would");
}

bool Comparison::needs_base() const {
  return has_gate() || is_by_stat_ || has_format_ ||
         !std::ranges::all_of(rules_.budgets, &StatBudget::needs_no_base) ||
         !rules_.fractions.empty() || rules_.noise_pct || !sides_.is_empty();
}

void Comparison::settle() {
  if (page.path == "-" && is_printed_)
    throw Error("the page and the rows cannot both go to stdout; name a file for the page");
  if (std::ranges::any_of(rules_.fractions, [](double p) { return p == 0 || p == 1; })) {
    throw Error("-p must be above 0 and below 1: a minimum or maximum has no interval");
  }
  rules_.is_gate = has_gate();
  sides_.selections(selection_);
  add_metrics_of(rules_.budgets, selection_);
  std::ranges::copy_if(rules_.budgets, std::back_inserter(page.limits.given),
                       &StatBudget::needs_no_base);
}

Detail Comparison::detail(const Session& session, std::span<const std::string> inputs,
                          ReadOptions& options) const {
  options.asks_for_resources = !selection_.has_chosen_metrics;
  if (page.is_wanted() || detail_for_budgets(session, inputs, rules_.budgets) == Detail::packed)
    return Detail::packed;
  const auto [base, head] = sides_.selections(selection_);
  std::ranges::copy(head.named_fields(),
                    std::back_inserter(options.asked_fields.emplace(base.named_fields())));
  return std::min(detail_for(base, SliceDepth::orders), detail_for(head, SliceDepth::orders));
}

Comparison::Fitted Comparison::fit_to(Workspace& workspace) const {
  Fitted fitted{selection_, "", ""};
  if (has_gate()) fitted.selection.now = current_time();
  add_stored_metrics(workspace.whole(), workspace.runs(), fitted.selection);
  fitted.resources = take_resources(workspace, fitted.selection);
  fitted.left_out =
      follow_routes(workspace.whole(), workspace.runs(), fitted.selection, /*is_judged=*/true);
  count_tokens(workspace, fitted.selection);
  fitted.pooling = pool_thin_series(workspace, fitted.selection, ThinFor::comparison, sides_,
                                    has_rate_budget(workspace.whole(), rules_.budgets));
  return fitted;
}

Rows Comparison::judge(Workspace& workspace, const Fitted& fitted,
                       std::vector<std::string> background) const {
  const Selection& selection = fitted.selection;
  const std::array<Selection, 2> selections = sides_.selections(selection);
  const std::string base = sides_.name(0, workspace.runs()[0]);
  const std::string head = sides_.name(1, workspace.runs()[1]);
  if (base == head && has_gate()) {
    throw Error(
        "base and head are the same run, {}, so the gate has nothing to compare; --base-where "
        "and --head-where compare parts of one",
        in_quotes(base));
  }
  workspace.warn_of_unlike_readings();
  SliceRequest request{
      {{workspace.runs()[0], selections[0], base}}, SliceDepth::orders, std::move(background)};
  if (base != head) request.sides.push_back({workspace.runs()[1], selections[1], head});
  request.keeps_successes = needs_successes(workspace, rules_.budgets);
  const bool judges_rates = request.keeps_executions =
      has_rate_budget(workspace.whole(), rules_.budgets);
  if (!selections[0].is_empty() || request.keeps_successes || judges_rates)
    workspace.slice(request);
  warn_of_assumptions(workspace);

  Database& database = workspace.database();
  apply_gate_rules(database, rules_, workspace.groups());
  if (const std::vector<std::string> unused = budgets_left_out(database, head);
      !unused.empty() && !rules_.fractions.empty()) {
    workspace.warn("-p leaves out the stored budgets " + listed(unused));
  }
  Rows gate = gate_rows(database, base, head, workspace.groups(), columns_needed(),
                        workspace.condition_for(selection.names));
  if (gate.empty() && (is_printed_ || has_gate())) {
    throw Error("neither {} nor {} has samples; latdb profile diff compares profiles",
                in_quotes(base), in_quotes(head));
  }
  if (judges_rates) gate = rates_of(workspace).with_verdicts(gate, rules_);
  for (const Resource& resource : fitted.resources)
    gate = with_resource(workspace, gate, resource, request, rules_);
  return gate;
}

int Comparison::report(const Session& session, Workspace& workspace,
                       const std::optional<std::vector<GateReport::Cause>>& commits) {
  const Fitted fitted = fit_to(workspace);
  explain::Question question{workspace.runs(), fitted.selection, sides_};
  const Rows gate =
      judge(workspace, fitted,
            page.is_wanted() ? page.prepare(workspace, question) : std::vector<std::string>());
  std::vector<JudgedSeries> series = judged_series(gate);
  for (JudgedSeries& each : series) each.metric = workspace.groups().metric_of(each.stats.front());
  std::vector<JudgedSeries> worst_first = series;
  if (is_for_people(format_) || page.is_wanted()) sort_worst_first(worst_first);
  const GateConclusion conclusion =
      conclude(worst_first,
               {is_strict_, rules_.noise_pct.has_value(), fitted.selection.metrics,
                rise_of_not_found(workspace.whole(), workspace.runs()[0], workspace.runs()[1])});
  GateReport report = gate_report(workspace, fitted, worst_first, conclusion);
  const std::optional<GateReport::Cause> functions =
      risen_functions(workspace.whole(), workspace.runs());
  if (commits) report.causes = *commits;
  if (functions && report.causes.empty()) report.causes.push_back(*functions);
  const int status = has_gate() ? exit_status_of(conclusion.answer) : exit_success;
  warn_if_unpaired(workspace, series);

  // First, since a reader of the rows may stop early and so end the program.
  if (page.is_wanted()) {
    question.fraction = fraction_to_explain(gate).value_or(question.fraction);
    const std::string outcome = status == exit_success ? "the gate passed" : conclusion.reason;
    page.write(workspace, question,
               PageSubject::Gate{report, has_gate() ? outcome : "", status != exit_success});
  }
  session.out.set_status_if_unread(status);
  const bool prints_report = is_printed_ && is_for_people(format_) && (!is_by_stat_ || commits);
  if (prints_report) {
    report.rates = rates_of(workspace).most_moved(series, fitted.selection.is_pooling);
    write_gate_report(session.out, format_, report);
  } else if (is_printed_ && !commits) {
    print_for_programs(session.out, workspace, gate, series);
  }
  session.out.flush();
  for (const std::string& remark : {fitted.left_out, fitted.pooling}) {
    if (!prints_report && !remark.empty()) tell("note: " + remark);
  }
  if (is_printed_ && !prints_report && functions && !commits)
    tell(functions->title + ' ' + join(functions->details, "; "));
  if (is_for_people(format_) && !page.is_wanted() && !commits) {
    const auto is_profiled = [&](const std::string& run) {
      return has_profile(workspace.whole(), run);
    };
    if (std::ranges::all_of(workspace.runs(), is_profiled))
      tell("both runs have a profile: latdb profile diff shows where the time moved");
    point_to_explain(workspace, fitted.selection, gate);
  }
  if (status != exit_success) tell("latdb: " + conclusion.reason);
  return status;
}

RateDiff Comparison::rates_of(Workspace& workspace) const {
  return {workspace.database(), sides_.name(0, workspace.runs()[0]),
          sides_.name(1, workspace.runs()[1]), workspace.groups()};
}

GateReport Comparison::gate_report(Workspace& workspace, const Fitted& fitted,
                                   std::span<const JudgedSeries> series,
                                   const GateConclusion& conclusion) const {
  const std::string base = sides_.name(0, workspace.runs()[0]);
  const std::string head = sides_.name(1, workspace.runs()[1]);
  Database& database = workspace.database();
  std::string heading = fmt::format("Base is {}, head is {}.", describe_run(database, base),
                                    describe_run(database, head));
  if (const std::string filter = selection_.filter_text(); !filter.empty())
    heading += fmt::format(" Only {}.", filter);
  if (const std::string tags = differing_tags(database, base, head); !tags.empty())
    heading += fmt::format(" Tags that differ: {}.", tags);
  std::vector<std::string> remarks{as_sentence(fitted.left_out), as_sentence(fitted.pooling),
                                   single_execution_remark(series, rules_.noise_pct),
                                   selection_.every_s ? zone_remark(selection_.zone) : ""};
  std::erase(remarks, "");
  const bool is_unjudged = has_gate() && conclusion.answer == GateConclusion::Answer::unjudged;
  return {series, conclusion.headline, heading, remarks, is_unjudged ? conclusion.reason : ""};
}

void Comparison::print_for_programs(Output& out, Workspace& workspace, const Rows& gate,
                                    std::span<const JudgedSeries> series) const {
  const Groups& groups = workspace.groups();
  if (is_by_stat_) return write_rows(out, format_, groups.present(gate));
  const std::string base = sides_.name(0, workspace.runs()[0]);
  const std::string head = sides_.name(1, workspace.runs()[1]);
  Database& database = workspace.database();
  const Rows diff =
      diff_rows(database, base, head, groups, workspace.condition_for(selection_.names));
  write_rows(
      out, format_,
      rates_of(workspace).with_rates(
          groups.present(judged_rows(diff, series, usual_stats(database, base, head))), series));
}

// The same question, as far as `explain` takes it.
void Comparison::point_to_explain(const Workspace& workspace, const Selection& selection,
                                  const Rows& gate) const {
  const std::optional<double> highest = fraction_to_explain(gate);
  if (!highest) return;
  std::vector<std::string> words = workspace.runs();
  if (*highest != 0.99) words.insert(words.end(), {"-p", fmt::to_string(*highest)});
  for (auto option = selection.words.begin(); option != selection.words.end(); option += 2) {
    if (*option != "--slo") words.insert(words.end(), option, option + 2);
  }
  for (const std::string& name : selection.names) words.insert(words.end(), {"--name", name});
  words.insert(words.end(), sides_.words.begin(), sides_.words.end());
  if (!selection.zone.is_utc()) words.insert(words.end(), {"--tz", selection.zone.name()});
  std::ranges::transform(words, words.begin(), as_shell_word);
  tell("to see which samples got slower: latdb explain " + join(words, " "));
}

std::string Comparison::columns_needed() const {
  if (is_by_stat_ || page.is_wanted() || needs_all_columns_) return "*";
  return fmt::format(
      "name, seq_len, labels, stat, verdict, delta_pct, over_budget, evidence, low_pct, high_pct, "
      "note, rounds, budget, proven, method, head_us, n_base, n_head, sources_base, sources_head{}",
      is_for_people(format_) ? ", base_us, base_slow, head_slow, base_failed_pct, head_failed_pct"
                             : "");
}

}  // namespace latdb

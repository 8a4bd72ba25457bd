#include "src/cli/gating.hpp"

#include <unistd.h>

#include <algorithm>

#include "ext/base/error.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/gate_rules.hpp"
#include "src/query/views.hpp"

namespace latdb {
namespace {

bool is_limit(const StatBudget& budget) {
  return budget.parsed().is_limit() && !budget.is_for_rate();
}

}  // namespace

void declare_budgets(Arguments& arguments, std::vector<StatBudget>& budgets,
                     const std::string& help) {
  arguments.add(
      "--budget", "STAT=BUDGET", Arguments::Count::any,
      [&budgets](const std::string& text) { StatBudget::add(budgets, text); }, help);
}

void add_metrics_of(std::span<const StatBudget> budgets, Selection& selection) {
  for (const StatBudget& budget : budgets) {
    const std::string metric = budget.metric();
    if (metric.empty()) continue;
    if (selection.metrics.empty()) {
      selection.add("--metric", "wall_us");
      // A bare --slo was meant for the latency, and not for what the budgets add.
      for (Objective& objective : selection.objectives) {
        if (objective.field.empty()) objective.field = "wall_us";
      }
    }
    const auto is_it = [&](const std::string& typed) { return is_same_metric(typed, metric); };
    if (std::ranges::none_of(selection.metrics, is_it)) selection.add("--metric", metric);
  }
}

void add_stored_metrics(Database& database, std::span<const std::string> runs, Selection& selection,
                        std::string_view figure) {
  if (selection.has_chosen_metrics) return;
  for (const StatBudget& budget : stored_budgets(database, runs.back())) {
    if (budget.metric().empty() || (!figure.empty() && budget.figure() != figure)) continue;
    const auto has_field = [&](const std::string& run) {
      RunContents contents(database.tables(), run);
      return RunField(contents, budget.metric(), RunField::Read::as_metric).exists();
    };
    if (std::ranges::any_of(runs, has_field)) {
      add_metrics_of({&budget, 1}, selection);
    } else if (selection.is_for_gate()) {
      throw Error(
          "the gate cannot judge the stored budget {}, since {} has no such field; store it for "
          "other series, or choose what to judge with --metric wall_us",
          budget.text(), in_quotes(runs.back()));
    }
  }
}

Detail detail_for_budgets(const Session& session, std::span<const std::string> inputs,
                          std::span<const StatBudget> given) {
  const auto needs_samples = [](const StatBudget& budget) {
    return is_limit(budget) || !budget.metric().empty();
  };
  if (std::ranges::any_of(given, needs_samples)) return Detail::packed;
  // As a Workspace does, this leaves the database alone if there is only stdin.
  const auto is_file = [&](const std::string& input) {
    return input == "-" ? inputs.size() > 1 : access(input.c_str(), F_OK) == 0;
  };
  const auto stored =
      std::ranges::any_of(inputs, is_file) ? open_stored_runs_if_any(session) : nullptr;
  return stored && std::ranges::any_of(stored_budgets(*stored), needs_samples)
             ? Detail::packed
             : Detail::distributions;
}

bool needs_successes(Workspace& workspace, std::span<const StatBudget> given) {
  Database& database = workspace.whole();
  return (std::ranges::any_of(given, is_limit) ||
          std::ranges::any_of(stored_budgets(database), is_limit)) &&
         has_failures(database, workspace.runs().back());
}

void count_tokens(Workspace& workspace, Selection& selection) {
  for (const std::string& run : workspace.runs()) {
    // Listing the parts of a large run would take longer than its report.
    const Value may_have = workspace.whole().value(
        "SELECT 1 FROM sources WHERE run = ?1 AND instr(plan, ?2) LIMIT 1", {run, tokens_field});
    selection.counts_tokens |=
        !may_have.is_null() && has_tokens(RunContents(workspace.whole().tables(), run));
  }
}

std::string pool_thin_series(Workspace& workspace, Selection& selection, ThinFor purpose,
                             const SideConditions& sides, bool is_about_rates) {
  if (!selection.by.empty()) return "";
  const std::vector<std::string> compared = sides.selections(selection)[0].compared;
  const std::optional<Pooling> pooling =
      selection.counts_tokens && (is_about_rates || !selection.objectives.empty())
          ? pooling_for_rates(workspace.whole(), workspace.runs(), compared)
          : pooling_for(workspace.whole(), workspace.runs(), purpose, compared);
  if (!pooling) return "";
  selection.add("--by", pooling->by);
  selection.is_pooling = true;
  return fmt::format("pooled by {}, since {}; --by chooses other groups", pooling->by,
                     pooling->reason);
}

std::string fit_to_report(Workspace& workspace, Selection& selection, const LimitRequest* limits,
                          bool pools) {
  count_tokens(workspace, selection);
  if (limits != nullptr) add_stored_metrics(workspace.whole(), workspace.runs(), selection);
  if (!pools) return "";
  // A sweep is read for what each load achieved.
  const bool is_about_rates =
      (limits != nullptr && has_rate_budget(workspace.whole(), limits->given)) ||
      (selection.counts_tokens && has_several_labels(workspace.whole(), workspace.runs().front()));
  return pool_thin_series(workspace, selection, limits != nullptr ? ThinFor::tail : ThinFor::median,
                          {}, is_about_rates);
}

void slice_for_report(Workspace& workspace, SliceRequest request, const LimitRequest* limits) {
  const Selection& selection = request.sides.front().selection;
  request.keeps_successes = limits != nullptr && needs_successes(workspace, limits->given);
  if (!selection.is_empty() || !selection.names.empty() || request.keeps_successes)
    workspace.slice(std::move(request));
  if (limits != nullptr) warn_of_assumptions(workspace);
}

void warn_of_assumptions(Workspace& workspace) {
  for (const auto& [name, kind] : workspace.groups().metrics()) {
    if (kind.better != stats::Metric::Better::unknown) continue;
    workspace.warn(fmt::format(
        "a rise in {0} is taken as worse; --metric {0}:higher or {0}:lower says which is better",
        name));
  }
  const auto is_for_some = [](const Row& budget) { return budget["pattern"].text() != "*"; };
  if (workspace.stand_in() != nullptr && !workspace.stand_in()->keeps_names() &&
      std::ranges::any_of(budget_rows(workspace.database()).rows, is_for_some)) {
    workspace.warn("these groups have no names, so of the stored budgets only those for '*' apply");
  }
}

int exit_status_of(GateConclusion::Answer answer) {
  using enum GateConclusion::Answer;
  return answer == passed ? exit_success : answer == failed ? exit_finding : exit_error;
}

}  // namespace latdb

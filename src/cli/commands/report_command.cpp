#include <algorithm>

#include "ext/values/timestamp.hpp"
#include "src/cli/gating.hpp"
#include "src/cli/reading_files.hpp"
#include "src/cli/route_choice.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/workspace.hpp"
#include "src/query/rate_budgets.hpp"
#include "src/query/report.hpp"
#include "src/query/views.hpp"
#include "src/render/prometheus.hpp"
#include "src/store/mixtures.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

// The run's statuses that no rule covers, if it has a budget that counts its failures.
std::string statuses_in_doubt(Database& database, const std::string& run,
                              std::span<const StatBudget> given) {
  const auto counts_failures = [](const StatBudget& budget) {
    return is_one_of(budget.stat, {stats::failed_name, stats::met_name});
  };
  const bool has_such_budget =
      std::ranges::any_of(given, counts_failures) ||
      !database.value("SELECT 1 FROM budgets WHERE stat IN ('failed', 'met') LIMIT 1").is_null();
  return has_such_budget ? unknown_statuses(database, run) : "";
}

GateConclusion conclude_report(const LimitTotals& totals, const std::string& doubtful_statuses) {
  using Answer = GateConclusion::Answer;
  const std::int64_t broken = totals.rows_broken;
  const std::int64_t judged = totals.rows_judged;
  if (broken > 0) {
    const std::string breach =
        fmt::format("a limit is broken in {} of {}", with_commas(broken), counted(judged, "row"));
    const std::string hint = totals.is_broken_by_failures
                                 ? ". A failed sample is over any limit, unless a budget such as "
                                   "failed=1% bounds failures by themselves"
                             : totals.is_floor_broken_by_failures
                                 ? ". Only successes count towards per_s"
                                 : "";
    return {Answer::failed, "the gate failed: " + breach + hint, breach + hint};
  }
  if (judged == 0) {
    return {
        Answer::unjudged,
        "the gate could judge nothing: no series with times has a limit; give one with --budget "
        "p99=200ms, or store it with latdb budget",
        "nothing could be judged"};
  }
  for (const auto& [metric, held] : totals.by_metric) {
    if (held.judged == 0 || held.unjudged < held.judged) continue;
    return {Answer::unjudged,
            fmt::format(
                "the gate could not judge {}% of the samples, since their series have no limit; "
                "store one with latdb budget '*' p99=1s, or choose series with --where name=NAME",
                held.unjudged * 100 / (held.unjudged + held.judged)),
            "too little could be judged"};
  }
  if (!doubtful_statuses.empty()) {
    return {Answer::unjudged,
            fmt::format("the gate could not judge the failures, since no rule covers these "
                        "statuses: {}. Read the file with --failed FIELD=REGEX for all that fail",
                        doubtful_statuses),
            "the failures could not be judged"};
  }
  return {Answer::passed, "", fmt::format("the limits hold in {}", counted(judged, "row"))};
}

class ReportCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"report", "Percentiles, total time and rate for each series of a run",
            "latdb report\n"
            "latdb report access.log --sort total --limit 10\n"
            "latdb report base --by name -p 0.999\n"
            "latdb report prod --where region=eu --by host --since 1h --every 5m\n"
            "latdb report prod --every 1h --slo 200ms --gate --budget p99=200ms\n"
            "latdb report vllm.json --slo ttft=200ms --slo tpot=50ms\n"
            "latdb report prod --since 5m --format prometheus\n"
            "latdb report run.log --metric kernel_us --format csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", inputs_, "A run, a KEY=VALUE tag or a file; else the latest run");
    arguments.percentiles(fractions_, "Add a percentile, as a fraction; repeatable");
    arguments.add(
        "--sort", "COLUMN", Arguments::Count::optional,
        [this](const std::string& column) { choice_.set_sort(column, fractions_); },
        "Put the largest first, by total, p99, n, per_s, failed_pct or another column");
    arguments.count(
        "--limit", limit_,
        "Show so many series, by default those that take most time; a table has 30, and 0 is all");
    declare_objectives(arguments, selection_);
    arguments.flag(
        "--gate", limits_.is_gate,
        "Exit with 1 if a stored limit or a --budget is broken, and with 2 if too little has one");
    arguments.add(
        "--budget", "STAT=LIMIT", Arguments::Count::any,
        [this](const std::string& text) { limits_.add(text); },
        "For every row: a limit such as p99=200ms, ttft:p99=200ms or failed=1%, or a floor such as "
        "per_s=100, and with --slo "
        "met=99.9% or goodput_per_s=10; repeatable");
    arguments.flag("--jobs", jobs_, "Print the summary of a column log");
    arguments.output_format(format_, nullptr, &is_prometheus_);
    declare_selection(arguments, selection_);
    arguments.series_names(selection_.names);
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run_on_inputs(const Session& session) override {
    if (jobs_) return report_jobs(session);
    if (is_prometheus_ && selection_.every_s)
      throw Error(
          "--format prometheus has one value for each series, so it takes no --every; choose the "
          "time with --since");
    const bool has_limits = limits_.is_gate || !limits_.is_empty();
    add_metrics_of(limits_.given, selection_);
    options_.metrics = selection_.metrics;
    const bool needs_all =
        has_limits && detail_for_budgets(session, inputs_, limits_.given) == Detail::packed;
    if (!needs_all) options_.asked_fields = selection_.named_fields();
    Workspace workspace(
        session, inputs_, 1, options_,
        needs_all ? Detail::packed : detail_for(selection_, SliceDepth::distributions));
    workspace.choose_series(selection_.names);
    const std::string left_out = follow_routes(workspace.whole(), workspace.runs(), selection_,
                                               has_limits || !selection_.objectives.empty());
    const std::string pooling = select(workspace, has_limits);
    const std::string& run = workspace.runs().front();
    std::optional<RunLimits> limits;
    if (has_limits) limits.emplace(workspace.database(), run, limits_, workspace.groups());
    if (limit_ >= 0) choice_.limit = limit_;
    choice_.is_for_people = is_for_people(format_);
    choice_.is_pooled = !pooling.empty();
    choice_.windows = selection_.windows();
    Report report = query_report(workspace.database(), run, workspace.groups(), fractions_,
                                 limits ? &*limits : nullptr, choice_);
    report.layout.zone = selection_.zone;
    limits.reset();
    workspace.forget_slice();
    const GateConclusion conclusion =
        has_limits ? conclude_report(report.totals,
                                     statuses_in_doubt(workspace.whole(), run, limits_.given))
                   : GateConclusion();
    const int status = limits_.is_gate ? exit_status_of(conclusion.answer) : exit_success;
    session.out.set_status_if_unread(status);
    if (report.rows.empty() && !is_prometheus_) {
      tell(fmt::format("run {} has no samples{}", in_quotes(run),
                       has_profile(workspace.whole(), run)
                           ? ", only a profile; latdb profile report shows it"
                           : ""));
    }
    if (has_limits && format_ == OutputFormat::markdown) {
      write_markdown_headline(session.out, conclusion.headline.text,
                              status == exit_error ? conclusion.reason : "");
    }
    print(
        session.out, workspace, report,
        {report.left_out, as_sentence(left_out), as_sentence(pooling), workspace.bucket_remark()});
    session.out.flush();
    if (status != exit_success) tell("latdb: " + conclusion.reason);
    return status;
  }

 private:
  void print(Output& out, Workspace& workspace, const Report& report,
             std::vector<std::string> remarks) const {
    std::erase(remarks, "");
    if (is_for_people(format_))
      return write_report(out, format_, report.rows, report.layout, std::move(remarks));
    if (is_prometheus_) {
      // Its remarks would be the same in every mail from cron.
      const std::string& run = workspace.runs().front();
      return write_prometheus(out, run, report.rows, report.layout,
                              last_dates(workspace.whole(), run));
    }
    write_rows(out, format_, report.rows);
    if (!remarks.empty()) tell(join(remarks, " "));
  }

  // Slices the run, and returns what to say if its series were pooled.
  std::string select(Workspace& workspace, bool has_limits) {
    // A dashboard must not go on showing the last minutes of a log that has stopped.
    if (limits_.is_gate || is_prometheus_) selection_.now = current_time();
    const LimitRequest* const limits = has_limits ? &limits_ : nullptr;
    // Without a verdict, a program gets the series as they are stored.
    std::string pooling = fit_to_report(workspace, selection_, limits,
                                        has_limits || is_for_people(format_) || is_prometheus_);
    SliceRequest request{{{workspace.runs().front(), selection_}}};
    request.may_be_empty = is_prometheus_ && !limits_.is_gate &&
                           std::ranges::any_of(selection_.where, &Condition::counts_back);
    request.keeps_silent_series = has_limits && has_rate_budget(workspace.whole(), limits_.given);
    slice_for_report(workspace, std::move(request), limits);
    return pooling;
  }

  int report_jobs(const Session& session) const {
    if (limits_.is_gate || !limits_.is_empty())
      throw Error("--jobs prints a fixed summary, and has no gate");
    if (!selection_.is_empty() || !selection_.names.empty() || !fractions_.empty() ||
        !choice_.sort.empty() || limit_ >= 0 || is_prometheus_) {
      throw Error(
          "--jobs prints a fixed summary, and takes no --by, -p or --metric, nor any other "
          "selection, order or --format prometheus");
    }
    Rows rows;
    try {
      Workspace workspace(session, inputs_, 1, options_, Detail::distributions);
      workspace.choose_series(selection_.names);
      rows = job_report_rows(workspace.database(), workspace.runs().front());
      std::erase_if(rows.rows, [&](const Row& row) {
        const auto is_its = [&](const auto& name) {
          return matches_pattern(row["name"].text(), name);
        };
        return !selection_.names.empty() && std::ranges::none_of(selection_.names, is_its);
      });
    } catch (const EmptyFile& empty) {
      tell(empty.what());  // The log's own script prints the heading alone.
    }
    for (const Row& row : rows) {
      const std::string name = in_quotes(row["name"].text());
      const Value& jobs = row["jobs"];
      if (jobs.is_null() || jobs.integer() == row["n"].integer()) continue;
      if (jobs.integer() == 0) {
        throw Error("{} declares 0 jobs on its first line, so it has no average per job", name);
      }
      tell(fmt::format("warning: {} has {} but declares {}, so its memory averages are not means",
                       name, counted(row["n"].integer(), "sample"),
                       counted(jobs.integer(), "job")));
    }
    format_ == OutputFormat::table ? write_job_summary(session.out, rows)
                                   : write_rows(session.out, format_, rows);
    return exit_success;
  }

  std::vector<double> fractions_;
  ReportChoice choice_;
  std::int64_t limit_ = -1;
  bool is_prometheus_ = false;
  bool jobs_ = false;
  LimitRequest limits_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace latdb

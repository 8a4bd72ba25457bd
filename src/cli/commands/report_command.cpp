#include <algorithm>

#include "src/cli/comparison.hpp"
#include "src/cli/reading_files.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/workspace.hpp"
#include "src/query/report.hpp"
#include "src/query/views.hpp"
#include "src/render/report_table.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

class ReportCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"report", "Percentiles for each series of a run",
            "latdb report\n"
            "latdb report base --by name -p 0.999\n"
            "latdb report prod --where region=eu --by host --since 1h --every 5m\n"
            "latdb report prod --every 1h --slo 200ms --gate --budget p99=200ms\n"
            "latdb report run.log --metric kernel_us --format csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", inputs_, "A run, a KEY=VALUE tag or a file; else the latest run");
    arguments.percentiles(fractions_, "Add a percentile, as a fraction; repeatable");
    arguments.add(
        "--slo", "TIME", Arguments::Count::optional,
        [this](const std::string& time) { selection_.add("--slo", time); },
        "Add met_pct: the share that succeeded within this time");
    arguments.flag("--gate", is_gate_, "Exit with 1 if a stored limit or a --budget is broken");
    arguments.add(
        "--budget", "STAT=LIMIT", Arguments::Count::any,
        [this](const std::string& text) { limits_.add(text); },
        "For every row: a limit such as p99=200ms, or with --slo met=99.9%; repeatable");
    arguments.flag("--jobs", jobs_, "Print the summary of a column log");
    arguments.output_format(format_);
    declare_selection(arguments, selection_);
    declare_read_options(arguments, options_);
  }

  int run_on_inputs(const Session& session) override {
    if (jobs_) return report_jobs(session);
    if (limits_.least_met_pct && selection_.objective.empty())
      throw Error("--budget met= needs --slo, to say what a request must meet");
    Workspace workspace(session, inputs_, 1, options_,
                        detail_for(selection_, SliceDepth::distributions));
    workspace.slice(selection_, SliceDepth::distributions);
    const std::string& run = workspace.runs().front();
    std::optional<RunLimits> limits;
    if (is_gate_ || !limits_.is_empty()) {
      warn_if_budgets_need_names(workspace);
      limits.emplace(workspace.database(), run, limits_);
      if (!limits->fractions().empty() && !workspace.groups().has_only_times())
        throw Error("a limit in time cannot judge a --metric that is not one");
    }
    const auto [rows, layout] = query_report(workspace.database(), run, workspace.groups(),
                                             fractions_, limits ? &*limits : nullptr);
    const auto [status, reason] = gate_outcome(rows);
    session.out.set_status_if_unread(status);
    if (rows.empty()) {
      tell(fmt::format("run {} has no samples{}", in_quotes(run),
                       has_profile(workspace.whole(), run)
                           ? ", only a profile; latdb profile report shows it"
                           : ""));
    }
    const std::string remark = workspace.bucket_remark();
    if (is_for_people(format_)) {
      write_report(session.out, format_, rows, layout, remark);
    } else {
      write_rows(session.out, format_, rows);
      if (!remark.empty()) tell(remark);
    }
    if (reason.empty()) return status;
    session.out.flush();
    tell("latdb: " + reason);
    return status;
  }

 private:
  std::pair<int, std::string> gate_outcome(const Rows& rows) const {
    if (!is_gate_) return {exit_success, ""};
    const auto count_with = [&](const char* column) {
      return std::ranges::count_if(rows, [&](const Row& row) { return !row[column].is_null(); });
    };
    if (const auto broken = count_with("broken"); broken > 0) {
      return {exit_finding,
              fmt::format("the gate failed: a limit is broken in {} of {}", with_commas(broken),
                          counted(count_with("verdict"), "row"))};
    }
    if (count_with("verdict") > 0) return {exit_success, ""};
    return {
        exit_error,
        "the gate could judge nothing: no series with times has a limit; give one with --budget "
        "p99=200ms, or store it with latdb budget"};
  }

  int report_jobs(const Session& session) const {
    if (is_gate_ || !limits_.is_empty())
      throw Error("--jobs prints a fixed summary, and has no gate");
    if (!selection_.is_empty() || !fractions_.empty()) {
      throw Error(
          "--jobs prints a fixed summary, and takes no --by, -p or --metric, nor any other "
          "selection");
    }
    Rows rows;
    try {
      Workspace workspace(session, inputs_, 1, options_, Detail::distributions);
      rows = job_report_rows(workspace.database(), workspace.runs().front());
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
  bool jobs_ = false;
  bool is_gate_ = false;
  LimitRequest limits_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace latdb

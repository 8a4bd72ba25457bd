#include <algorithm>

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
            "latdb report run.log --metric kernel_us --format csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", inputs_, "A run, a KEY=VALUE tag or a file; else the latest run");
    arguments.percentiles(fractions_, "Add a percentile, as a fraction; repeatable");
    arguments.flag("--jobs", jobs_, "Print the summary of a column log");
    arguments.output_format(format_);
    declare_selection(arguments, selection_);
    declare_read_options(arguments, options_);
  }

  int run_on_inputs(const Session& session) override {
    if (jobs_) return report_jobs(session);
    Workspace workspace(session, inputs_, 1, options_,
                        detail_for(selection_, SliceDepth::distributions));
    workspace.slice(selection_, SliceDepth::distributions);
    const std::string& run = workspace.runs().front();
    const auto [rows, layout] =
        query_report(workspace.database(), run, workspace.groups(), fractions_);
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
    return exit_success;
  }

 private:
  int report_jobs(const Session& session) const {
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
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace latdb

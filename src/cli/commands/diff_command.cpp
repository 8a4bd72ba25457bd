#include <algorithm>

#include "src/cli/reading_files.hpp"
#include "src/cli/workspace.hpp"
#include "src/error.hpp"
#include "src/query/views.hpp"
#include "src/render/gate_table.hpp"
#include "src/store/budgets.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

class DiffCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"diff", "Compare two runs, and gate on the result",
            "latdb diff base head\n"
            "latdb diff before.json after.json\n"
            "latdb diff commit=3f2a head --gate --budget p99=20% --format markdown"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUNS", "BASE HEAD", inputs_,
                    "BASE and HEAD: runs, KEY=VALUE tags or files; else the latest two runs");
    arguments.flag("--gate", is_gate_, "Exit with 1 if a series regressed or now fails");
    arguments.flag("--strict", is_strict_,
                   "As --gate, and also if a series was removed or could not be judged");
    arguments.add(
        "--budget", "STAT=BUDGET", Arguments::Count::any,
        [this](const std::string& text) {
          for (StatBudget& budget : StatBudget::parse(text)) budgets_.push_back(std::move(budget));
        },
        "For every series: p99=10%, p99=+5ms, or a limit such as p99=250ms; repeatable");
    arguments.percentiles(fractions_, "Judge this percentile instead of 0.5 and 0.99; repeatable");
    arguments.flag("--by-stat", is_by_stat_, "Print the rows of latency_gate as they are");
    arguments.output_format(format_);
    declare_read_options(arguments, options_);
  }

  int run_on_inputs(const Session& session) override {
    if (std::any_of(fractions_.begin(), fractions_.end(),
                    [](double p) { return p == 0 || p == 1; })) {
      throw Error("-p must be above 0 and below 1: a minimum or maximum has no interval");
    }
    Workspace workspace(session, inputs_, 2, options_, Detail::distributions);
    Database& database = workspace.database();
    const std::string& base = workspace.runs()[0];
    const std::string& head = workspace.runs()[1];
    if (base == head && (is_gate_ || is_strict_)) {
      throw Error("base and head are the same run, {}, so the gate has nothing to compare",
                  in_quotes(base));
    }
    workspace.warn_of_unlike_readings();
    override_gate(database, fractions_, budgets_);
    if (const std::vector<std::string> unused = budgets_left_out(database, head); !unused.empty()) {
      tell("warning: -p leaves out the stored budgets " + listed(unused));
    }
    const Rows gate = gate_rows(database, base, head, columns_needed());
    if (gate.empty()) {
      throw Error("neither {} nor {} has samples; latdb profile diff compares profiles",
                  in_quotes(base), in_quotes(head));
    }

    const std::vector<JudgedSeries> series = judged_series(gate);
    const Outcome outcome = gate_outcome(series);
    session.out.set_status_if_unread(outcome.status);
    if (is_by_stat_) {
      write_rows(session.out, format_, gate);
    } else if (is_for_people(format_)) {
      write_gate_report(session.out, format_,
                        {describe(database, base), describe(database, head), series, is_strict_});
    } else {
      write_judged_rows(session.out, format_, diff_rows(database, base, head), series);
    }
    session.out.flush();
    if (is_for_people(format_) && has_profile(database, base) && has_profile(database, head)) {
      tell("both runs have a profile: latdb profile diff shows where the time moved");
    }
    if (!outcome.reason.empty()) tell("latdb: " + outcome.reason);
    return outcome.status;
  }

 private:
  std::string columns_needed() const {
    if (is_by_stat_) return "*";
    return fmt::format(
        "name, seq_len, labels, stat, verdict, delta_pct, over_budget, evidence, low_pct, "
        "high_pct, note, {}",
        is_for_people(format_) ? "base_us, head_us, sources_base, sources_head" : "budget");
  }

  static std::string describe(Database& database, const std::string& run) {
    const std::int64_t count = count_executions(database, run);
    return count == 1 ? in_quotes(run)
                      : fmt::format("{} ({})", in_quotes(run), counted(count, "execution"));
  }

  struct Outcome {
    int status = exit_success;
    std::string reason;
  };

  Outcome gate_outcome(std::span<const JudgedSeries> all) const {
    if (!is_gate_ && !is_strict_) return {};
    VerdictCounts every;
    VerdictCounts failing;
    bool has_compared = false;
    for (const JudgedSeries& series : all) {
      every.add(series.worst);
      if (stats::fails_gate(series.worst, is_strict_)) failing.add(series.worst);
      has_compared |= series.worst == stats::Verdict::now_failing ||
                      !series.stats.front()["evidence"].is_null();
    }
    if (!has_compared) {
      return {exit_error,
              fmt::format("the gate could compare nothing: no series has times in both runs ({})",
                          every.text())};
    }
    if (failing.text().empty()) return {};
    return {exit_finding, "the gate failed: " + failing.text()};
  }

  bool is_gate_ = false;
  bool is_strict_ = false;
  bool is_by_stat_ = false;
  std::vector<StatBudget> budgets_;
  std::vector<double> fractions_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace latdb

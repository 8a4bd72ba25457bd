#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "ext/values/timestamp.hpp"
#include "src/cli/gating.hpp"
#include "src/cli/route_choice.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/gate_rules.hpp"
#include "src/query/series_choice.hpp"
#include "src/query/stand_in.hpp"
#include "src/query/tags.hpp"
#include "src/query/views.hpp"
#include "src/render/alert_table.hpp"
#include "src/render/readable.hpp"
#include "src/render/trend_table.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

class TrendCommand final : public Command {
 public:
  Help help() const override {
    return {"trend", "Follow series across runs, and find steps and alerts",
            "latdb trend\nlatdb trend decode --limit 10\nlatdb trend 'BM_Sort/*' --format csv\n"
            "latdb trend --tag branch=main --by-tag machine\nlatdb trend --tag branch=main --gate"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("NAME", "", name_,
                   "List the runs of the series of this name, in which * stands for any text");
    arguments.count("--limit", limit_,
                    "Show each series' latest N runs, or 0 for all; tables show 40 unless told");
    arguments.texts("--tag", "K=V", tags_, "Only the runs with this tag; repeatable");
    arguments.list("--by-tag", "KEY", by_tags_, "A history for each value of this tag; repeatable");
    arguments.flag("--gate", is_gate_,
                   "Exit with 1 while a series is worse than its accepted level");
    declare_budgets(arguments, budgets_,
                    "For alerts in every series: p50=10%, p50=+5ms or p50=250ms");
    arguments.output_format(format_);
    declare_selection(arguments, selection_);
    declare_zone(arguments, selection_.zone);
  }

  int run(const Session& session) override {
    for (const StatBudget& budget : budgets_) {
      if (budget.figure() != "p50") throw Error("--budget: alerts are on p50, not {}", budget.stat);
    }
    add_metrics_of(budgets_, selection_);
    const auto database = open_stored_runs(session);
    fetch_all_outlines(*database);
    const SqlCondition condition =
        name_.empty() ? SqlCondition() : SeriesChoice{{name_}}.condition();
    if (series_names(*database, condition).empty()) {
      const std::vector<std::string> names = series_names(*database);
      if (names.empty()) throw Error("the database holds no samples; latdb ingest FILE adds some");
      throw Error("no series is called {}; the names are {}", in_quotes(name_), listed(names));
    }

    const std::vector<std::string> runs = runs_with_series(*database, tags_, condition);
    if (runs.empty()) throw Error("no run with such series has the tags {}", join(tags_, ","));
    check_by_tags(*database, runs);
    fetch_runs(database->tables(), runs_with_tags(*database, tags_),
               DistantRuns::Need::distributions);
    if (is_gate_) {
      selection_.now = current_time();
      add_stored_metrics(*database, std::span(runs).last(1), selection_, "p50");
    }
    if (const std::string left_out = follow_routes(*database, runs, selection_, is_gate_);
        !left_out.empty())
      tell("note: " + left_out);
    pool_if_series_do_not_recur(*database, runs);
    const StringMap mixed_tags = mixed_tag_warnings(*database, runs, condition, by_tags_);
    if (is_gate_) part_by_tag_that_hides_an_alert(*database, runs, condition, mixed_tags);
    Alerts alerts([&](const std::string& run) { return tags_text(*database, run); });
    if (selection_.is_empty() && by_tags_.empty()) {
      if (!tags_.empty()) keep_histories_to(*database, runs);
      write(session.out, *database, {}, condition, alerts);
    } else {
      StandIn stand_in(*database, request_for(runs));
      for (const std::string& warning : stand_in.warnings()) tell("warning: " + warning);
      write(session.out, stand_in.database(), stand_in.groups(),
            selection_.is_empty() ? condition : SqlCondition(), alerts);
    }
    const GateConclusion conclusion = alerts.conclusion();
    const int status = is_gate_ ? exit_status_of(conclusion.answer) : exit_success;
    session.out.set_status_if_unread(status);
    session.out.flush();
    for (const auto& [tag, warning] : mixed_tags) {
      tell(std::ranges::count(by_tags_, tag) == 0
               ? "warning: " + warning
               : fmt::format("note: the history was parted as by --by-tag {}, which shows an alert",
                             tag));
    }
    if (const std::string remark = alerts.remark_on_short_histories();
        is_gate_ && !is_for_people(format_) && !remark.empty())
      tell("note: " + remark);
    if (const std::string run = alerts.run_to_accept(); is_for_people(format_) && !run.empty()) {
      // A window of --every is accepted with its run.
      tell("if the new level is meant to be: latdb accept " +
           as_shell_word(selection_.every_s ? runs.back() : run));
    }
    if (status != exit_success) tell("latdb: " + conclusion.reason);
    return status;
  }

 private:
  // A window of --every is no stored run, and has none.
  static std::string tags_text(Database& database, const std::string& run) {
    const Value tags = database.value("SELECT tags FROM latdb_run WHERE name = ?1", {run});
    return tags.is_null() ? "" : readable_pairs(tags.text());
  }

  void check_by_tags(Database& database, const std::vector<std::string>& runs) const {
    for (const std::string& key : by_tags_) {
      const auto has_tag = [&](const std::string& run) {
        return tags_of(database, find_run(database, run).value_or(0)).contains(key);
      };
      if (std::ranges::none_of(runs, has_tag))
        throw Error("--by-tag: no run has the tag {}", in_quotes(key));
    }
  }

  // A thin series that every run has makes a history all the same.
  void pool_if_series_do_not_recur(Database& database, std::span<const std::string> runs) {
    if (runs.size() < 2 || !(is_gate_ || is_for_people(format_))) return;
    Workspace latest(database, {runs[runs.size() - 2], runs.back()});
    if (share_most_series(database, latest.runs()[0], latest.runs()[1])) return;
    const std::string pooling = pool_thin_series(latest, selection_, ThinFor::median);
    if (!pooling.empty()) tell("note: " + pooling);
  }

  // Runs from two kinds of machine scatter so much together that no step stands out. Only the
  // latest run's kind is asked, since another may be long out of use.
  void part_by_tag_that_hides_an_alert(Database& database, const std::vector<std::string>& runs,
                                       const SqlCondition& condition, const StringMap& mixed_tags) {
    for (const auto& [tag, warning] : mixed_tags) {
      by_tags_.push_back(tag);
      StandIn parted(database, request_for(runs));
      apply_gate_rules(parted.database(), {budgets_, {0.5}}, parted.groups());
      Alerts alerts([](const std::string&) { return std::string(); });
      for_each_history(parted.database(), parted.groups(),
                       selection_.is_empty() ? condition : SqlCondition(),
                       [&](const Rows& history) {
                         if (history.rows.back()["run"].text() == runs.back())
                           alerts.add(history.rows);
                       });
      if (alerts.conclusion().answer == GateConclusion::Answer::failed) return;
      by_tags_.pop_back();
    }
  }

  SliceRequest request_for(const std::vector<std::string>& runs) const {
    Selection selection = selection_;
    // Where series stay whole, the unnamed ones are kept, as the suite.
    if (!name_.empty() && !selection.is_empty()) selection.names = {name_};
    // A sample without a time, or with a stray one, has no place in a history of windows.
    selection.leaves_out_strays = selection.every_s.has_value();
    SliceRequest request{
        {}, SliceDepth::distributions, {}, by_tags_, selection.every_s.has_value()};
    for (const std::string& run : runs) request.sides.push_back({run, selection});
    // The earlier runs are over, and count back from their own ends.
    for (SliceRequest::Side& side : std::span(request.sides).first(runs.size() - 1))
      side.selection.now.reset();
    return request;
  }

  void write(Output& out, Database& database, const Groups& groups, const SqlCondition& condition,
             Alerts& alerts) const {
    apply_gate_rules(database, {budgets_, {0.5}}, groups);
    // Until every series has been written, there is no verdict.
    if (is_gate_) out.set_status_if_unread(exit_error);
    const std::int64_t limit = limit_ >= 0 ? limit_ : is_for_people(format_) ? 40 : 0;
    const std::size_t most_runs = limit == 0 ? SIZE_MAX : static_cast<std::size_t>(limit);
    if (is_for_people(format_))
      return write_for_people(out, database, groups, condition, alerts, most_runs);
    std::unique_ptr<RowWriter> writer;
    for_each_history(database, groups, condition, [&](const Rows& history) {
      alerts.add(history.rows);
      if (!writer) writer = make_row_writer(out, format_, groups.columns(history.columns));
      for (const Row& row : std::span(history.rows).last(std::min(history.size(), most_runs))) {
        writer->add(groups.values(history.columns, row));
      }
    });
    if (writer) writer->finish();
  }

  void write_for_people(Output& out, Database& database, const Groups& groups,
                        const SqlCondition& condition, Alerts& alerts,
                        std::size_t most_runs) const {
    // Markdown opens with the conclusion, for which every series must have been seen.
    const bool concludes_first = format_ == OutputFormat::markdown;
    if (concludes_first) {
      for_each_history(database, groups, condition,
                       [&](const Rows& history) { alerts.add(history.rows); });
      const GateConclusion conclusion = alerts.conclusion();
      if (is_gate_ || conclusion.answer == GateConclusion::Answer::failed) {
        write_markdown_headline(out, conclusion.headline.text, is_gate_ ? conclusion.reason : "");
        if (alerts.write(out, format_)) out.write("\n");
      }
    }
    TrendWriter writer(out, format_, most_runs, !name_.empty(), selection_.zone);
    for_each_history(database, groups, condition, [&](const Rows& history) {
      writer.add(history.rows);
      if (!concludes_first) alerts.add(history.rows);
    });
    writer.finish();
    if (concludes_first) return;
    const GateConclusion conclusion = alerts.conclusion();
    if (!is_gate_ && conclusion.answer != GateConclusion::Answer::failed) return;
    out.write("\n");
    if (!alerts.write(out, format_))
      write_line(out, format_, conclusion.headline.text, conclusion.headline.style);
  }

  Selection selection_;
  std::vector<std::string> tags_;
  std::vector<std::string> by_tags_;
  std::string name_;
  bool is_gate_ = false;
  std::vector<StatBudget> budgets_;
  std::int64_t limit_ = -1;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_trend_command() { return std::make_unique<TrendCommand>(); }

}  // namespace latdb

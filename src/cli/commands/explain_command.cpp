#include "src/cli/reading_files.hpp"
#include "src/cli/route_choice.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/workspace.hpp"
#include "src/render/explanation_text.hpp"
#include "src/render/extra_time_text.hpp"

namespace latdb {
namespace {

class ExplainCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"explain", "Which samples are the slow ones, or which got slower",
            "latdb explain\n"
            "latdb explain prod --since 1h --above 200ms\n"
            "latdb explain base head -p 0.9 --format json"};
  }

  void declare(Arguments& arguments) override {
    using Count = Arguments::Count;
    arguments.texts("RUN", "[RUN | BASE HEAD]", inputs_,
                    "Runs, KEY=VALUE tags or files; else the latest run");
    arguments.add(
        "-p,--percentile", "P", Count::optional,
        [this](const std::string& fraction) { question_.add("-p", fraction); },
        "Slow is above this percentile of its series; else 0.99, 0.9 and 0.5 are tried");
    arguments.add(
        "--above", "TIME", Count::optional,
        [this](const std::string& time) { question_.add("--above", time); },
        "Slow is above this time, in every series");
    arguments.add(
        "--show", "TABLE", Count::optional, [this](const std::string& name) { choose_table(name); },
        "Print only the rows of findings, times or slowest; for programs, findings is the default");
    arguments.output_format(format_);
    declare_selection(arguments, selection_);
    declare_sides(arguments, question_.sides);
    arguments.series_names(selection_.names);
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run_on_inputs(const Session& session) override {
    Workspace workspace(session, inputs_, one_or_two_runs(inputs_), options_, Detail::packed);
    workspace.choose_series(selection_.names);
    question_.runs = workspace.runs();
    follow_routes(workspace.whole(), workspace.runs(), selection_);
    question_.selection = selection_;
    question_.is_for_people = is_for_people(format_);
    if (question_.runs.size() == 2) workspace.warn_of_unlike_readings();
    std::set<std::string> warnings;
    std::vector<explain::Explanation> answers =
        explain::answer(workspace.whole().tables(), question_, warnings);
    for (const std::string& warning : warnings) workspace.warn(warning);

    if (is_for_people(format_) && table_ == nullptr) {
      for (const explain::Explanation& answer : answers) {
        if (&answer != answers.data()) session.out.write("\n");
        write_explanation(session.out, format_, question_, answer);
      }
      return exit_success;
    }
    const Table table = table_ != nullptr ? table_ : &explain::Explanation::findings;
    Rows rows{(answers.front().*table).columns, {}};
    for (explain::Explanation& answer : answers)
      std::ranges::move((answer.*table).rows, std::back_inserter(rows.rows));
    write_rows(session.out, format_, rows);
    if (table == &explain::Explanation::findings)
      write_zone_remark(session.out, format_, selection_.zone);
    if (rows.empty() && table == &explain::Explanation::findings) {
      const std::string child = span_conclusion(answers.front(), question_.runs.size() == 2);
      tell(child.empty() ? "nothing stands out" : child + " --show times has the figures.");
    }
    return exit_success;
  }

 private:
  using Table = Rows explain::Explanation::*;

  void choose_table(const std::string& name) {
    table_ = name == "findings"  ? &explain::Explanation::findings
             : name == "times"   ? &explain::Explanation::times
             : name == "slowest" ? &explain::Explanation::slowest
                                 : nullptr;
    if (table_ == nullptr)
      throw Error("--show takes findings, times or slowest, not {}", in_quotes(name));
  }

  explain::Question question_;
  Table table_ = nullptr;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace latdb

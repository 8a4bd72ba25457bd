#include "src/cli/reading_files.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/cli/workspace.hpp"
#include "src/page/page.hpp"
#include "src/page/page_data.hpp"
#include "src/query/series_choice.hpp"
#include "src/query/views.hpp"
#include "src/render/output_file.hpp"

namespace latdb {
namespace {

class HtmlCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"html", "Write one self-contained page of plots, of one run or comparing two",
            "latdb html -o report.html\n"
            "latdb html base head -o report.html\n"
            "latdb html before.pb.gz after.pb.gz -o flame.html"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUNS", "RUN | BASE HEAD", inputs_,
                    "RUN, or BASE and HEAD: runs, KEY=VALUE tags or files; else the latest run");
    arguments.text("-o,--output", "FILE", path_, "The page to write; - is stdout",
                   Arguments::Count::required);
    arguments.series_names(choice_.names);
    arguments.flag("--all", all_, "List and plot every series, even if the page passes 2 MB");
    declare_selection(arguments, selection_);
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run_on_inputs(const Session& session) override {
    OutputFile file(path_, session.database_path, inputs_);
    Workspace workspace(session, inputs_, one_or_two_runs(inputs_), options_, Detail::packed);
    fetch_for_page(workspace.whole(), workspace.runs());
    choice_.check(workspace.database(), workspace.runs());
    workspace.warn_of_unlike_readings();
    selection_.names = choice_.names;
    if (!selection_.is_empty()) {
      // No other run has the same windows.
      workspace.slice(selection_, SliceDepth::timelines,
                      selection_.every_s ? std::vector<std::string>()
                                         : other_history_runs(workspace.whole(), workspace.runs()));
    }
    if (!workspace.groups().has_only_times()) {
      throw Error(
          "the page plots only times, and a --metric is not one; report, diff and hist take it");
    }
    write_page(file, page_data(workspace.database(), workspace.runs(), workspace.groups(),
                               selection_.is_empty() ? choice_.condition() : "1", all_));
    file.commit();
    if (path_ != "-") tell("wrote " + path_);
    return exit_success;
  }

 private:
  static void fetch_for_page(Database& database, const std::vector<std::string>& shown) {
    fetch_all_outlines(database);
    fetch_runs(database.tables(), shown, DistantRuns::Need::profiles);
    fetch_runs(database.tables(), other_history_runs(database, shown),
               DistantRuns::Need::distributions);
  }

  static std::vector<std::string> other_history_runs(Database& database,
                                                     const std::vector<std::string>& shown) {
    std::vector<std::string> names;
    for (const Row& run : history_runs(database, shown, most_history_runs)) {
      if (std::ranges::count(shown, run["name"].text()) == 0) names.push_back(run["name"].text());
    }
    return names;
  }

  std::string path_;
  SeriesChoice choice_;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> make_html_command() { return std::make_unique<HtmlCommand>(); }

}  // namespace latdb

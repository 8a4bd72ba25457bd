#include <limits>

#include "src/cli/reading_files.hpp"
#include "src/cli/series_choice.hpp"
#include "src/cli/workspace.hpp"
#include "src/page/page.hpp"
#include "src/page/page_plots.hpp"
#include "src/page/page_profile.hpp"
#include "src/page/page_sweeps.hpp"
#include "src/render/output_file.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

// With the styles and scripts, this keeps a page under 2 MB.
constexpr std::size_t page_data_bytes = 1'850'000;

JsonText page_runs(Database& database, const std::vector<std::string>& runs) {
  JsonItems items;
  for (const std::string& name : runs) {
    const Row run = database.query("SELECT * FROM runs WHERE name = ?1", {name}).rows.at(0);
    items.push_back(JsonText::object({{"name", page_name(name)},
                                      {"created_at", run["created_at"]},
                                      {"tags", page_name(readable_pairs(run["tags"].text()))},
                                      {"sources", run["sources"]},
                                      {"samples", run["samples"]}}));
  }
  return items;
}

class HtmlCommand final : public Command {
 public:
  Help help() const override {
    return {"html", "Write one self-contained page of plots, of one run or comparing two",
            "latdb html -o report.html\n"
            "latdb html base head -o report.html\n"
            "latdb html before.pb.gz after.pb.gz -o flame.html"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUNS", "RUN | BASE HEAD", runs_,
                    "RUN, or BASE and HEAD: runs, KEY=VALUE tags or files; else the latest run");
    arguments.text("-o,--output", "FILE", path_, "The page to write; - is stdout",
                   Arguments::Count::required);
    choice_.declare(arguments);
    arguments.flag("--all", all_, "List and plot every series, even if the page passes 2 MB");
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run(const Session& session) override {
    OutputFile file(path_, session.database_path, runs_);
    Workspace workspace(session, runs_, one_or_two_runs(runs_), options_, Detail::samples);
    choice_.check(workspace.database(), workspace.runs());
    workspace.warn_of_unlike_fields();
    write_page(file, page_data(workspace.database(), workspace.runs()));
    file.commit();
    if (path_ != "-") tell("wrote " + path_);
    return exit_success;
  }

 private:
  // The worst series come first, and so are the ones kept when there is no room for all.
  JsonText page_data(Database& database, const std::vector<std::string>& runs) const {
    const JsonText profile = page_profile(database, runs);
    const std::size_t room =
        all_ ? std::numeric_limits<std::size_t>::max() : page_data_bytes - profile.text().size();
    const auto [series, totals] = read_page_table(database, runs, choice_.condition());

    PageRows table;
    JsonItems rows;
    while (rows.size() < series.size() && table.bytes() < room / 2) {
      rows.push_back(table.add(series[rows.size()]));
    }
    PageSweeps sweeps(database, series);
    PagePlots plotter(database, runs, rows.size());
    JsonItems plots;
    for (std::size_t bytes = table.bytes();
         plots.size() < rows.size() && bytes + sweeps.bytes() < room;) {
      const PageSeries& next = series[plots.size()];
      bytes += plots.emplace_back(plotter.of(next, sweeps.use(next))).text().size();
    }
    if (plots.size() < series.size()) {
      tell(fmt::format(
          "to stay under 2 MB, the page lists the worst {} of {} and plots {}; "
          "--name chooses others, and --all keeps all",
          with_commas(std::ssize(rows)), counted(std::ssize(series), "series", "series"),
          with_commas(std::ssize(plots))));
    }
    return JsonText::object({{"version", Value(LATDB_VERSION)},
                             {"runs", page_runs(database, runs)},
                             {"totals", totals},
                             {"legend", table.legend()},
                             {"rows", rows},
                             {"plots", plots},
                             {"fractions", plotter.fractions()},
                             {"trend_runs", plotter.trend_runs()},
                             {"sweeps", sweeps.to_json()},
                             {"profile", profile}});
  }

  std::vector<std::string> runs_;
  std::string path_;
  SeriesChoice choice_;
  bool all_ = false;
  ReadOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_html_command() { return std::make_unique<HtmlCommand>(); }

}  // namespace latdb

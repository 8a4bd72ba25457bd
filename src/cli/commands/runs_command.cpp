#include "src/cli/selection_options.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/views.hpp"
#include "src/render/readable.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

class RunsCommand final : public Command {
 public:
  Help help() const override {
    return {"runs", "List the runs, oldest first", "latdb runs --tag machine=m7g --format json"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("--tag", "K=V", tags_, "Only the runs with this tag; repeatable");
    arguments.output_format(format_);
    declare_zone(arguments, zone_);
  }

  int run(const Session& session) override {
    const auto database = open_stored_runs(session);
    fetch_runs(database->tables(), runs_with_tags(*database, tags_), DistantRuns::Need::outline);
    const Rows runs = run_rows(*database, tags_);
    if (!is_for_people(format_)) {
      write_rows(session.out, format_, runs);
      return exit_success;
    }
    using Align = TextTable::Align;
    TextTable table;
    table.keep_long_text();
    table.add_column("name", Align::left);
    table.add_column("created (" + zone_.name() + ")", Align::left);
    for (const char* title : {"sources", "series", "samples"})
      table.add_column(title, Align::right);
    table.add_optional_column("packed", Align::right);
    table.add_optional_column("profiles", Align::right);
    table.add_optional_column("tags", Align::left);
    for (const Row& run : runs) {
      table.add_row({run["name"].text(), readable_second(run["created_at"], zone_),
                     readable_number(run["sources"]), readable_number(run["series"]),
                     readable_number(run["samples"]), packed_share(run),
                     run["profiles"].integer() > 0 ? readable_number(run["profiles"]) : "",
                     pairs_cell(run["tags"].text())});
    }
    write_table(session.out, format_, table);
    return exit_success;
  }

 private:
  static std::string packed_share(const Row& run) {
    return run["packed"].integer() == 0      ? ""
           : run["packed"] == run["samples"] ? "all"
                                             : readable_number(run["packed"]);
  }

  std::vector<std::string> tags_;
  TimeZone zone_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_runs_command() { return std::make_unique<RunsCommand>(); }

}  // namespace latdb

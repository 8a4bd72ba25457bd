#include <list>

#include "src/cli/reading_files.hpp"
#include "src/cli/route_choice.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/workspace.hpp"
#include "src/render/slowest_table.hpp"

namespace latdb {
namespace {

class SlowestCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"slowest", "The slowest samples, with their fields",
            "latdb slowest\n"
            "latdb slowest prod --since 1h --where status=200 --limit 50\n"
            "latdb slowest access.log --by name --limit 1 --format json"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "[RUN]", inputs_,
                    "A run, a KEY=VALUE tag or a file; else the latest run");
    arguments.count(
        "--limit", limit_,
        "List so many samples, not 10; with --by or --every, so many of each group, not 3");
    arguments.output_format(format_);
    declare_selection(arguments, selection_);
    arguments.series_names(selection_.names);
    declare_read_options(arguments, options_, /*with_name=*/false);
  }

  int run_on_inputs(const Session& session) override {
    if (limit_ == 0) throw Error("--limit takes a number from 1");
    if (limit_ < 0) limit_ = selection_.by.empty() && !selection_.every_s ? 10 : 3;
    Workspace workspace(session, inputs_, 1, options_, Detail::packed);
    workspace.choose_series(selection_.names);
    follow_routes(workspace.whole(), workspace.runs(), selection_);

    std::list<Slicer> slicers;  // The samples point into them.
    std::vector<SlowestList> lists;
    std::set<std::string> warnings;
    Selection one = selection_;
    for (std::size_t i = 0; i < std::max<std::size_t>(selection_.metrics.size(), 1); ++i) {
      if (!one.metrics.empty()) one.metrics = {selection_.metrics[i]};
      lists.push_back(
          list_of(slicers.emplace_back(workspace.whole().tables(), workspace.runs().front(), one),
                  warnings));
    }
    for (const std::string& warning : warnings) workspace.warn(warning);
    write_slowest_lists(session.out, format_, selection_, lists);
    return exit_success;
  }

 private:
  SlowestList list_of(Slicer& slicer, std::set<std::string>& warnings) const {
    const std::array<const Slicer*, 1> slicers{&slicer};
    for (std::string& warning : check_fields(slicers)) warnings.insert(std::move(warning));
    SlowestList list{slicer.selector().metrics().front().field().typed,
                     slicer.selector().kind_of(0),
                     explain::find_slowest(slicer, static_cast<std::size_t>(limit_))};
    require_times(slicers);
    warnings.merge(idle_conditions(slicers));
    warnings.merge(slicer.warnings());
    const std::string run = in_quotes(slicer.run().name());
    if (list.slowest.groups.empty()) {
      if (list.slowest.n_samples == 0) require_no_samples(slicers);
      throw Error("run {} has no sample with a {} to list", run, list.metric);
    }
    if (const std::int64_t failed = list.slowest.failed_without_value; failed > 0) {
      warnings.insert(fmt::format("{} of run {} failed without a {}, and cannot be listed",
                                  counted(failed, "sample"), run, list.metric));
    }
    return list;
  }

  std::int64_t limit_ = -1;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_slowest_command() { return std::make_unique<SlowestCommand>(); }

}  // namespace latdb

#include "src/cli/run_changing.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/store/maintain/old_samples.hpp"
#include "src/transfer/cluster/fetch/mirror.hpp"
#include "src/transfer/cluster/send/removal.hpp"
#include "src/transfer/cluster/send/sweep.hpp"

namespace latdb {
namespace {

class RmCommand final : public RunChangingCommand {
 public:
  RmCommand() : RunChangingCommand("remove", /*takes_until=*/true) {}

  Help help() const override {
    return {"rm", "Remove runs or their old samples, and give the space back",
            "latdb rm run.2 run.3\n"
            "latdb rm --older-than 90d --keep 10\n"
            "latdb rm prod --until 30d\n"
            "latdb rm --tag branch=dev --keep 3 --dry-run"};
  }

 private:
  std::string change(Database& database, const std::string& run) const override {
    const RunId id = find_run(database, run).value_or(0);
    if (const std::optional<double> time = until(database, run))
      return "removed " + describe_old_samples(remove_old_samples(database, id, *time), run, *time);
    remove_run(database, id);
    return "removed run " + in_quotes(run);
  }

  bool change_cluster(const std::string& url) const override {
    const auto snapshot = open_snapshot(url);
    auto& [tables, log] = *snapshot;
    const std::unique_ptr<Database> mirror = cluster::open_mirror(snapshot);
    const std::string verb = is_dry_run() ? "would remove " : "removed ";
    std::vector<std::string> whole;
    for (const std::string& run : chosen(*mirror)) {
      if (const std::optional<double> time = until(*mirror, run)) {
        const std::int64_t count = is_dry_run()
                                       ? cluster::count_old_samples(tables, log, run, *time)
                                       : cluster::remove_old_samples(tables, run, *time);
        tell(verb + describe_old_samples(count, run, *time));
      } else {
        whole.push_back(run);
      }
    }
    if (!is_dry_run()) cluster::remove_runs(log, whole);
    for (const std::string& run : whole) tell(verb + "run " + in_quotes(run));
    try {
      if (!is_dry_run()) cluster::sweep(tables);
    } catch (const Error& error) {
      tell(fmt::format("the space was not given back, and the next rm will try again: {}",
                       error.what()));
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<Command> make_rm_command() { return std::make_unique<RmCommand>(); }

}  // namespace latdb

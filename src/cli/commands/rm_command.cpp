#include "src/cli/run_changing.hpp"
#include "src/store/maintain/old_samples.hpp"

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
};

}  // namespace

std::unique_ptr<Command> make_rm_command() { return std::make_unique<RmCommand>(); }

}  // namespace latdb

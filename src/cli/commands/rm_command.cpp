#include "src/cli/run_changing.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

class RmCommand final : public RunChangingCommand {
 public:
  RmCommand() : RunChangingCommand("remove") {}

  Help help() const override {
    return {"rm", "Remove runs, and give their space back",
            "latdb rm run.2 run.3\n"
            "latdb rm --older-than 90d --keep 10\n"
            "latdb rm --tag branch=dev --keep 3 --dry-run"};
  }

 private:
  std::string change(Database& database, const std::string& run) const override {
    remove_run(database, find_run(database, run).value_or(0));
    return "removed run " + in_quotes(run);
  }
};

}  // namespace

std::unique_ptr<Command> make_rm_command() { return std::make_unique<RmCommand>(); }

}  // namespace latdb

#include <set>

#include "src/cli/command.hpp"
#include "src/store/runs.hpp"
#include "src/store/warehouse.hpp"

namespace latdb {
namespace {

class RmCommand final : public Command {
 public:
  Help help() const override { return {"rm", "Remove runs", "latdb rm run.2 run.3"}; }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", runs_, "A run, or a KEY=VALUE tag", Arguments::Count::some);
  }

  int run(const Session& session) override {
    WriteSession writing(session.database_path, WriteSession::IfMissing::fail,
                         session.waiting_notice());
    Database& database = writing.database();
    std::set<std::string> names;
    for (const std::string& text : runs_) {
      const std::optional<std::string> name = resolve_run(database, text);
      if (!name) fail_unknown_run(database, text);
      names.insert(*name);
    }
    for (const std::string& name : names) {
      if (const std::optional<RunId> run = find_run(database, name)) remove_run(database, *run);
    }
    writing.commit();
    for (const std::string& name : names) tell("removed run " + in_quotes(name));
    return exit_success;
  }

 private:
  std::vector<std::string> runs_;
};

}  // namespace

std::unique_ptr<Command> make_rm_command() { return std::make_unique<RmCommand>(); }

}  // namespace latdb

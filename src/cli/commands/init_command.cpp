#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

class InitCommand final : public Command {
 public:
  Help help() const override {
    return {
        "init", "Make an empty database, for a program that inserts its samples by SQL",
        "latdb init\nsqlite3 latency.db \"INSERT INTO samples (run, wall_us) VALUES ('a', 12.5)\""};
  }

  void declare(Arguments&) override {}

  int run(const Session& session) override {
    const std::string& path = session.database_path;
    const std::function<void()> on_wait = session.waiting_notice();
    // A current file takes no write lock. An older one is upgraded, however long that has to wait.
    if (FileForSql(path, on_wait).database() == nullptr)
      WriteSession(path, WriteSession::IfMissing::create, on_wait).commit();
    open_warehouse(path, on_wait);  // Refuses someone else's file.
    return exit_success;
  }
};

}  // namespace

std::unique_ptr<Command> make_init_command() { return std::make_unique<InitCommand>(); }

}  // namespace latdb

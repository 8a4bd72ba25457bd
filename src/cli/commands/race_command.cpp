#include "src/cli/racing/race.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

class RaceCommand final : public Command {
 public:
  Help help() const override {
    return {"race", "Run two commands or two commits until their difference is decided",
            "latdb race --git main --build make './bench --benchmark_format=json' --gate\n"
            "latdb race --git HEAD~1 --build make --time './app big.log' --duet --budget p50=1% "
            "--profile\n"
            "latdb race --time 'gzip -c big.log' 'zstd -c big.log' --warmup-rounds 1\n"
            "latdb race './load v1 --csv {out}' './load v2 --csv {out}' --max-time 10min"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("BASE_COMMAND", "", options_.commands.commands[0],
                   "For the shell. It prints a format that latdb reads, or writes one to {out}",
                   Arguments::Count::required);
    arguments.add(
        "HEAD_COMMAND", "", Arguments::Count::optional,
        [this](const std::string& text) { head_command_ = text; },
        "The same for the build in question. With --git, one command serves both");
    arguments.add(
        "--git", "REF", Arguments::Count::optional,
        [this](const std::string& text) { base_commit_ = text; },
        "Race this commit against the working tree, each in a copy of its own");
    options_.declare(arguments);
  }

  int run(const Session& session) override {
    if (head_command_.has_value() == base_commit_.has_value()) {
      throw Error("{}; a command of several words needs quotes",
                  base_commit_
                      ? "--git takes one command, which runs in both builds"
                      : "name BASE_COMMAND and HEAD_COMMAND, or one command and --git REF");
    }
    if (!base_commit_ && !options_.build.empty()) throw Error("--build needs --git REF");
    options_.commands.commands[1] = head_command_.value_or(options_.commands.commands[0]);
    options_.settle(session);
    const DeferredStop deferred_stop;
    std::optional<Builds> builds;
    const std::vector<Build> sides =
        base_commit_
            ? build_sides(session, builds.emplace(options_.build, options_.commands.commands[0]),
                          *base_commit_)
            : std::vector<Build>();
    if (options_.reading.show_plan) {
      Race::show_plans_of_one_round(session, options_, sides);
      return exit_success;
    }
    Race race(session, options_, sides, {.stops_at_failure = options_.fail_fast});
    const bool has_result = race.run_in_full();
    builds.reset();
    return has_result ? race.report(options_.comparison) : exit_error;
  }

 private:
  std::vector<Build> build_sides(const Session& session, Builds& builds,
                                 const std::string& name) const {
    const Repository& repository = builds.repository();
    const Commit base = repository.find(name);
    if (const std::string fork = repository.merge_base(base, repository.find("HEAD"));
        !fork.empty() && fork != base.hash) {
      tell(
          fmt::format("note: {} has commits that the working tree lacks, and those count too; "
                      "--git {:.7} leaves them out",
                      in_quotes(name), fork));
    }
    // The user's own changes are the likelier not to build.
    const std::array outputs{session.database_path, options_.comparison.page.path};
    Build head = builds.of_working_tree(outputs);
    return {builds.of(base), std::move(head)};
  }

  std::optional<std::string> head_command_;
  std::optional<std::string> base_commit_;
  RaceOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_race_command() { return std::make_unique<RaceCommand>(); }

}  // namespace latdb

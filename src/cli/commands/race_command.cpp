#include <chrono>
#include <csignal>
#include <random>

#include "ext/stats/gate/round.hpp"
#include "src/cli/comparison.hpp"
#include "src/cli/process.hpp"
#include "src/cli/race_options.hpp"
#include "src/cli/race_store.hpp"
#include "src/race/contestants.hpp"
#include "src/render/race_progress.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

std::string new_race_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

class RaceCommand final : public Command {
 public:
  Help help() const override {
    return {"race", "Run two commands in turns until their difference is decided",
            "latdb race 'base/bench --benchmark_format=json' 'head/bench --benchmark_format=json' "
            "--gate\n"
            "latdb race --time 'gzip -c big.log' 'zstd -c big.log' --warmup-rounds 1\n"
            "latdb race './load v1 --csv {out}' './load v2 --csv {out}' --max-time 10min"};
  }

  void declare(Arguments& arguments) override {
    race_.declare(arguments);
    arguments.heading("As for diff");
    comparison_.declare_html(arguments);
    comparison_.declare(arguments);
    declare_read_options(arguments, reading_);
  }

  int run(const Session& session) override {
    const std::string id = new_race_id();
    race_.settle(id);
    comparison_.settle();
    settle_reading();
    prepare_for_ingest();
    if (reading_.show_plan) return show_plans_of_one_round(session);

    comparison_.page.open(session, {});
    for (Destination& side : race_.sides) side.tags = as_stored(side.tags, reading_);
    PairedRuns paired(race_.sides, {id, 0, race_.looks()}, reading_, Detail::samples);
    RaceStore store(session, paired, race_.replace);
    store.consult();
    const DeferredStop deferred_stop;
    // Ctrl-C also ends a `| tee`, and a message to it must not then lose the rounds.
    const auto on_closed_pipe = std::signal(SIGPIPE, [](int) {});
    const bool is_reportable = race_and_tell_why_it_ended(session, paired, store);
    if (paired.rounds() == 0) return exit_error;

    // A result that cannot be stored is still reported.
    std::vector<std::string> runs = paired.runs();
    std::exception_ptr unstored;
    try {
      store.finish();
      runs = store.runs();
      tell(fmt::format("stored {} as the runs {} and {}", counted(paired.rounds(), "round"),
                       in_quotes(runs[0]), in_quotes(runs[1])));
    } catch (const std::exception&) {
      unstored = std::current_exception();
    }
    std::signal(SIGPIPE, on_closed_pipe);
    Workspace workspace(paired.database(), runs);
    const int status = is_reportable ? comparison_.report(session, workspace) : exit_error;
    if (unstored) std::rethrow_exception(unstored);
    return status;
  }

 private:
  void settle_reading() {
    reading_.metrics = selection_.metrics;
    selection_.zone = reading_.zone;
    if (!race_.commands.time) {
      reading_.format_folders = format_folders();
      return;
    }
    for (const std::string& option : reading_.given()) {
      if (!is_one_of(option, {"--name", "--tz"}))
        throw Error("{} is for reading output, and --time reads none", option);
    }
    if (reading_.name.empty()) reading_.name = "command";
  }

  static InputFiles results_of(const Contestants& contestants, const Session& session,
                               std::int64_t round) {
    return {{contestants.result(0), contestants.result(1)},
            session.database_path,
            {fmt::format("round {} of base", round), fmt::format("round {} of head", round)}};
  }

  int show_plans_of_one_round(const Session& session) const {
    const DeferredStop deferred_stop;
    Contestants contestants(race_.commands);
    contestants.run_round(1, /*is_warmup=*/false);
    InputFiles results = results_of(contestants, session, 1);
    show_plans(session, results, reading_);
    return exit_success;
  }

  // Returns false if that was an error.
  bool race_and_tell_why_it_ended(const Session& session, PairedRuns& paired,
                                  RaceStore& store) const {
    try {
      tell(run_rounds(session, paired, store));
      return true;
    } catch (const Error& error) {
      const bool is_interrupted = deferred_signal() != 0;
      tell(is_interrupted ? "interrupted after " + counted(paired.rounds(), "round")
                          : fmt::format("latdb: {}", error.what()));
      return is_interrupted;
    }
  }

  // Returns why it stopped.
  std::string run_rounds(const Session& session, PairedRuns& paired, RaceStore& store) const {
    const auto start = std::chrono::steady_clock::now();
    Contestants contestants(race_.commands);
    RaceProgress progress(race_.last_round(), race_.rounds.has_value());
    for (std::int64_t round = 1; round <= race_.warmup_rounds; ++round) {
      progress.show_warmup(round, race_.warmup_rounds);
      contestants.run_round(round, /*is_warmup=*/true);
    }
    for (std::int64_t round = 1;; ++round) {
      progress.show_round(round);
      contestants.run_round(round, /*is_warmup=*/false);
      progress.clear();
      InputFiles results = results_of(contestants, session, round);
      try {
        paired.add_round(results, {0, 1});
      } catch (const PairedRuns::SideFailure& failure) {
        throw Error("{}{}", failure.what(), contestants.last_words(failure.side));
      }
      if (!race_.commands.time) paired.tell_receipts();
      store.catch_up();

      const std::string after = "stopped after " + counted(round, "round");
      const bool is_due = round % std::int64_t{stats::rounds_between_looks} == 0;
      if (race_.rounds && round == *race_.rounds) return "ran " + counted(round, "round");
      // A mistake in the selection should not wait for the first look.
      if (round == 1) judge(paired);
      if (race_.rounds && is_due) progress.tell_round(round);
      if (!race_.rounds && (is_due || round == race_.last_round())) {
        const Standing standing(judge(paired));
        progress.tell_look(round, standing);
        if (standing.is_decided()) return after + ": every comparison is decided";
        if (race_.fail_fast && standing.has_failure()) return after + ", by --fail-fast";
      }
      if (round == race_.last_round()) return after + ", by --max-rounds";
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (race_.max_time_s && taken.count() >= *race_.max_time_s) return after + ", by --max-time";
    }
  }

  Rows judge(PairedRuns& paired) const {
    Workspace workspace(paired.database(), paired.runs());
    workspace.silence();
    return comparison_.judge(workspace);
  }

  RaceOptions race_;
  ReadOptions reading_;
  Selection selection_;
  Comparison comparison_{selection_};
};

}  // namespace

std::unique_ptr<Command> make_race_command() { return std::make_unique<RaceCommand>(); }

}  // namespace latdb

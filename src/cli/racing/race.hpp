#pragma once

#include "src/cli/racing/builds.hpp"
#include "src/cli/racing/race_options.hpp"
#include "src/cli/racing/race_store.hpp"
#include "src/query/risen_functions.hpp"
#include "src/render/race_progress.hpp"

namespace latdb {

// One race: its rounds in a scratch database, and what they prove. It needs a DeferredStop.
class Race {
 public:
  // How a race that is one of many differs from the usual.
  struct Purpose {
    // If set, only the rows that it accepts are waited for. The race then says nothing of its
    // progress, takes no names or tags from the options for one side, and is stored only by
    // store().
    std::function<bool(const Row&)> awaits{};
    bool stops_at_failure = false;
    // With --profile: whether these rows call for one. If unset, any do.
    std::function<bool(const Rows&)> needs_profile{};
  };

  // With `builds`, base's and head's, each side runs in its own.
  Race(const Session& session, const RaceOptions& options, std::span<const Build> builds,
       Purpose purpose);

  // Throws if a command fails or is interrupted. The finished rounds stay.
  void run();
  // For the race that the user asked for: runs and stores it, and tells how that went. Returns
  // whether it has a result to report.
  bool run_in_full();
  // Prints the result, with the `commits` that Comparison::report() takes, and returns the exit
  // status. Then throws whatever kept run_in_full() from storing it.
  int report(Comparison& comparison,
             const std::optional<std::vector<GateReport::Cause>>& commits = {});
  void store() {
    store_.finish();
    runs_ = store_.runs();
  }
  // For --show-plan, instead of a race.
  static void show_plans_of_one_round(const Session& session, const RaceOptions& options,
                                      std::span<const Build> builds);

  // As Comparison::judge() gives them, after run().
  const Rows& rows() const { return rows_; }
  const std::vector<std::string>& runs() const { return runs_; }
  // Those whose time rose, if it has profiles.
  std::optional<GateReport::Cause> functions() {
    return risen_functions(paired_.database(), runs_);
  }

 private:
  // Returns why it stopped.
  std::string run_rounds(Contestants& contestants);
  void read_round(Contestants& contestants, std::int64_t round, bool is_duet);
  Standing look();
  void require_cpu_time();
  bool is_alone() const { return !purpose_.awaits; }

  const Session& session_;
  const RaceOptions& options_;
  RaceCommands commands_;
  std::vector<std::filesystem::path> foreign_files_;  // Those of base's build.
  Purpose purpose_;
  std::string id_;
  PairedRuns paired_;
  RaceStore store_;
  std::vector<std::string> runs_;
  Rows rows_;
  bool is_refused_ = false;  // Its one round is of no use.
  std::exception_ptr unstored_;
};

}  // namespace latdb

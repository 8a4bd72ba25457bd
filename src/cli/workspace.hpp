#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/cli/command.hpp"
#include "src/query/stand_in.hpp"
#include "src/read/reading.hpp"
#include "src/store/file/database.hpp"
#include "src/store/ingest/collector.hpp"

namespace latdb {

// How many runs the arguments of `hist` or `html` stand for. Throws if more than two.
std::size_t one_or_two_runs(const std::vector<std::string>& arguments);

// What a command that makes such a slice must keep of a file's samples.
Detail detail_for(const Selection& selection, SliceDepth depth);

// The runs that a command was asked about, in a database whose views can answer for them.
//
// Each argument is a run's name, a KEY=VALUE tag, or else a file. If there are files, they are read
// into a scratch database, and the stored runs are copied beside them: without their samples, if
// `asked_fields` says that only a slice will read those. All queries see one state.
class Workspace {
 public:
  // With no `arguments`, takes the `count` latest runs, the oldest first. `detail` says whether the
  // command reads `samples`, or only views over the distributions.
  Workspace(const Session& session, const std::vector<std::string>& arguments, std::size_t count,
            const ReadOptions& options, Detail detail);
  // Of `runs` that were read from files into a scratch database, which outlives this.
  Workspace(Database& database, std::vector<std::string> runs)
      : borrowed_(&database), runs_(std::move(runs)), runs_of_files_(runs_) {}

  // For --name: throws unless each of the `names` matches a series. If it is a single one without a
  // star, and no file has it, each file with only one name first takes it.
  void choose_series(const std::vector<std::string>& names);

  // For a question that will be asked again: no warning is given from now on.
  void silence() { is_silent_ = true; }
  void warn(const std::string& warning);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Puts a stand-in in the place of database(), and gives its warnings.
  void slice(SliceRequest request);
  // The same selection of every run. An empty one changes nothing.
  void slice(const Selection& selection, SliceDepth depth,
             std::vector<std::string> background = {});

  // Another slice, which leaves database() as it is.
  std::unique_ptr<StandIn> slice_apart(SliceRequest request);
  // The database that has the run's samples.
  Database& holder_of(const std::string& run);

  // Frees the stand-in, after its last use.
  void forget_slice();

  Database& database() { return stand_in_ ? stand_in_->database() : whole(); }
  // What the runs are in, whatever was selected.
  Database& whole() { return borrowed_ != nullptr ? *borrowed_ : scratch_ ? *scratch_ : *stored_; }
  const StandIn* stand_in() const { return stand_in_.get(); }
  const Groups& groups() const { return stand_in_ ? stand_in_->groups() : plain_groups_; }
  // For the series of database() that have one of the `names`, which a slice has heeded.
  SqlCondition condition_for(const std::vector<std::string>& names) const;
  // The runs' names in whole(), in the order of the arguments.
  const std::vector<std::string>& runs() const { return runs_; }
  // For a command that sets the samples of two runs side by side.
  void warn_of_unlike_readings();
  // What to say of figures that come from a histogram. Empty if no run has one.
  std::string bucket_remark();

 private:
  void take_latest(std::size_t count);
  void read_files(const Session& session, const std::vector<std::size_t>& files,
                  const ReadOptions& options, Detail detail);

  Database* borrowed_ = nullptr;
  std::unique_ptr<Database> stored_;
  std::unique_ptr<Database> scratch_;
  std::vector<std::string> runs_;
  std::vector<std::string> runs_of_files_;
  std::vector<std::string> runs_left_stored_;  // Only their distributions are in `scratch_`.
  std::unique_ptr<StandIn> stand_in_;
  Groups plain_groups_;
  std::vector<std::string> warnings_;
  bool is_silent_ = false;
};

}  // namespace latdb

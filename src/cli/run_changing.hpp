#pragma once

#include "ext/slice/selection.hpp"
#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/retention.hpp"

namespace latdb {

// A command that changes the runs that are named, or those that a rule chooses, and then gives back
// the space that is free.
class RunChangingCommand : public Command {
 public:
  // `verb` is as "remove". With `takes_until`, it can change only the old samples of a run.
  RunChangingCommand(std::string verb, bool takes_until)
      : verb_(std::move(verb)), takes_until_(takes_until) {}

  void declare(Arguments& arguments) final;
  int run(const Session& session) final;

 protected:
  // Returns what to say once the change has been made.
  virtual std::string change(Database& database, const std::string& run) const = 0;
  // The whole command, where it works on a cluster. Returns false where it does not.
  virtual bool change_cluster(const std::string& /*url*/) const { return false; }

  std::vector<std::string> chosen(Database& database) const;
  bool is_dry_run() const { return is_dry_run_; }
  // The ts that --until stands for in `run`, if it was given.
  std::optional<double> until(Database& database, const std::string& run) const;
  // "1,200 samples of run 'prod' from before 2026-03-01T00:00:00.000Z".
  std::string describe_old_samples(std::int64_t count, const std::string& run, double until) const;

 private:
  std::string verb_;
  bool takes_until_;
  Selection old_samples_;
  std::vector<std::string> runs_;
  std::optional<std::string> older_than_;  // As typed.
  Retention retention_;
  bool is_dry_run_ = false;
};

}  // namespace latdb

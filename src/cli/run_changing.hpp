#pragma once

#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/retention.hpp"

namespace latdb {

// A command that changes the runs that are named, or those that a rule chooses, and then gives back
// the space that is free.
class RunChangingCommand : public Command {
 public:
  // `verb` is as "remove".
  explicit RunChangingCommand(std::string verb) : verb_(std::move(verb)) {}

  void declare(Arguments& arguments) final;
  int run(const Session& session) final;

 protected:
  // Returns what to say once the change has been made.
  virtual std::string change(Database& database, const std::string& run) const = 0;

 private:
  std::vector<std::string> chosen(Database& database) const;

  std::string verb_;
  std::vector<std::string> runs_;
  Retention retention_;
  bool is_dry_run_ = false;
};

}  // namespace latdb

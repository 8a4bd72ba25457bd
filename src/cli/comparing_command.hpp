#pragma once

#include "src/cli/comparison.hpp"
#include "src/cli/reading_files.hpp"

namespace latdb {

// A command that takes base and head as `diff` does: as runs, tags, or files that may be paired.
class ComparingCommand : public ReadingCommand {
 protected:
  void declare_paired(Arguments& arguments);
  int compare(const Session& session);

  Comparison comparison_{selection_};
  bool is_paired_ = false;

 private:
  int compare_rounds(const Session& session);
  int report(const Session& session, Workspace& workspace);
};

}  // namespace latdb

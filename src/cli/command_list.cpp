#include "src/cli/command.hpp"

// Each command's file defines make_NAME_command().
// clang-format off
#define LATDB_COMMANDS(X) \
  X(ingest)               \
  X(formats)              \
  X(runs)                 \
  X(report)               \
  X(hist)                 \
  X(diff)                 \
  X(explain)              \
  X(race)                 \
  X(budget)               \
  X(trend)                \
  X(profile_report)       \
  X(profile_diff)         \
  X(html)                 \
  X(sql)                  \
  X(shell)                \
  X(extension_path)       \
  X(export)               \
  X(merge)                \
  X(remote_init)          \
  X(push)                 \
  X(pull)                 \
  X(check)                \
  X(pack)                 \
  X(unpack)               \
  X(rm)                   \
  X(manual)               \
  X(completions)
// clang-format on

namespace latdb {

#define LATDB_DECLARE_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
LATDB_COMMANDS(LATDB_DECLARE_COMMAND)

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
#define LATDB_ADD_COMMAND(name) commands.push_back(make_##name##_command());
  LATDB_COMMANDS(LATDB_ADD_COMMAND)
  return commands;
}

}  // namespace latdb

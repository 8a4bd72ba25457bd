#include "src/cli/command.hpp"

// Each command's file defines make_NAME_command().
// clang-format off
#define LATDB_COMMANDS(GROUP, X) \
  GROUP("Storing measurements") X(ingest) X(formats) X(routes) X(runs) \
  GROUP("Looking at a run") X(report) X(hist) X(slowest) X(explain) \
    X(profile_report) X(profile_diff) X(html) \
  GROUP("Comparing runs") X(diff) X(race) X(bisect) X(budget) X(trend) X(accept) \
  GROUP("SQL and other programs") X(sql) X(shell) X(init) X(extension_path) X(export) \
  GROUP("Keeping a database") X(merge) X(check) X(pack) X(unpack) X(rm) \
  GROUP("A ClickHouse cluster") X(remote_init) X(push) X(pull) \
  GROUP("Help") X(manual) X(completions)
// clang-format on

namespace latdb {

#define LATDB_SKIP_GROUP(title)
#define LATDB_DECLARE_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
LATDB_COMMANDS(LATDB_SKIP_GROUP, LATDB_DECLARE_COMMAND)

std::vector<ListedCommand> all_commands() {
  std::vector<ListedCommand> commands;
  const char* group = "";
#define LATDB_BEGIN_GROUP(title) group = title;
#define LATDB_ADD_COMMAND(name) commands.push_back({group, make_##name##_command()});
  LATDB_COMMANDS(LATDB_BEGIN_GROUP, LATDB_ADD_COMMAND)
  return commands;
}

}  // namespace latdb

#pragma once

#include <string>
#include <vector>

#include "src/cli/command.hpp"

// What the commands declare, as data: the source of the manual and of the shells' completions.
namespace latdb {

struct ArgumentEntry {
  std::vector<std::string> names;  // "-p" and "--percentile", or a positional's one name.
  std::string placeholder;         // Empty for a flag.
  Arguments::Count count = Arguments::Count::optional;
  std::string help;
  std::string heading;  // Empty for a command's own options.

  bool is_positional() const { return !names.front().starts_with('-'); }
  bool takes_file() const;
  // A run's name, or a file in its place.
  bool takes_run() const;
  // The values that the help lists, as in "The unit: ns, us, ms or s".
  std::vector<std::string> choices() const;
};

struct CommandEntry {
  Command::Help help;
  std::vector<ArgumentEntry> positionals;
  std::vector<ArgumentEntry> options;

  // What follows the command's name: "[OPTIONS] FILE...".
  std::string usage() const;
};

struct Catalog {
  std::vector<CommandEntry> commands;
  ArgumentEntry database_option;
};

Catalog make_catalog();

// --db, which stands before or after any command.
void declare_database(Arguments& arguments, std::string& path);

}  // namespace latdb

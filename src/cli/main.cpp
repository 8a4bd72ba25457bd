// The command line. This is the only file that includes CLI11, which is slow to compile.

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <sstream>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/cli/catalog.hpp"
#include "src/cli/process.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

class Cli11Arguments final : public Arguments {
 public:
  explicit Cli11Arguments(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& target, const std::string& help) override {
    app_.add_flag(names, target, help)->group(heading_);
  }

  void add(const std::string& names, const std::string& placeholder, Count count, Take take,
           const std::string& help) override {
    const auto take_all = [take = std::move(take)](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    const bool is_positional = !names.starts_with('-');
    CLI::Option* const option = app_.add_option(names, take_all, help)->group(heading_);
    option->option_text(is_positional ? " " : placeholder);
    option->required(count == Count::required || count == Count::some);
    if (count == Count::any || count == Count::some) {
      option->take_all();
      if (is_positional) option->expected(1, -1)->allow_extra_args();
    }
  }

  void heading(const std::string& title) override { heading_ = title; }

 private:
  CLI::App& app_;
  std::string heading_ = "Options";
};

std::string example_text(std::string_view lines) {
  std::string text = "Example:";
  for (const std::string_view line : split(lines, '\n')) (text += "\n  ") += line;
  return text;
}

// Returns the subcommand for `help`, making the command that it is within if need be.
CLI::App& add_command(CLI::App& app, const Command::Help& help, std::string& database_path) {
  CLI::App* parent = &app;
  const std::vector<std::string_view> words = split(help.name, ' ');
  if (words.size() > 1) {
    const std::string name(words.front());
    const auto found =
        app.get_subcommands([&](CLI::App* other) { return other->get_name() == name; });
    parent = found.empty() ? app.add_subcommand(name, help.summary) : found.front();
    if (found.empty()) {
      parent->require_subcommand(1)->footer(example_text(help.example));
      Cli11Arguments between_words(*parent);
      declare_database(between_words, database_path);
    }
  }
  return *parent->add_subcommand(std::string(words.back()), help.summary)
              ->footer(example_text(help.example));
}

int run_command_line(int argc, char** argv, Output& out, std::string& database_path) {
  CLI::App app("A latency warehouse on SQLite.", "latdb");
  app.set_version_flag("--version", "latdb " LATDB_VERSION);
  app.footer(example_text(
      "latdb ingest run.log\nlatdb report\nlatdb ingest next.log\nlatdb diff run next"));
  app.require_subcommand(0, 1);
  Cli11Arguments before_command(app);
  declare_database(before_command, database_path);

  const std::vector<ListedCommand> commands = all_commands();
  std::vector<std::pair<CLI::App*, Command*>> choices;
  for (const auto& [group, command] : commands) {
    CLI::App& subcommand = add_command(app, command->help(), database_path);
    (subcommand.get_parent() == &app ? subcommand : *subcommand.get_parent()).group(group);
    // Declaring the options of every command would take a tenth of the time of a report.
    if (std::find(argv, argv + argc, subcommand.get_name()) == argv + argc) continue;
    Cli11Arguments arguments(subcommand);
    declare_database(arguments, database_path);
    command->declare(arguments);
    choices.emplace_back(&subcommand, command.get());
  }

  // CLI11 takes the arguments last first. `latdb help diff` is `latdb diff --help`.
  std::vector<std::string> words(std::reverse_iterator(argv + argc),
                                 std::reverse_iterator(argv + 1));
  if (!words.empty() && words.back() == "help") {
    words.pop_back();
    words.insert(words.begin(), "--help");
  }
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    out.write(text.str());
    return exit_success;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    if (!chosen.empty())
      throw Error("{}; see latdb {} --help", error.what(), chosen[0]->get_name());
    std::vector<std::string> names;
    for (const CLI::App* each : app.get_subcommands({})) names.push_back(each->get_name());
    throw Error("{}; the commands are {}", error.what(), join(names, ", "));
  }
  for (const auto& [subcommand, command] : choices) {
    if (subcommand->parsed()) return command->run({database_path, out});
  }
  tell(trim(app.help()));
  return exit_error;
}

}  // namespace
}  // namespace latdb

int main(int argc, char** argv) {
  using namespace latdb;
  prepare_process();
  const char* const from_environment = std::getenv("LATDB_DB");
  std::string database_path = from_environment != nullptr && *from_environment != '\0'
                                  ? from_environment
                                  : default_database;
  int status = exit_error;
  try {
    WriterWatch writers;
    Output out;
    out.run_ahead_when([&] { return writers.is_waiting_for(database_path); });
    const int result = run_command_line(argc, argv, out, database_path);
    if (stop_signal() == 0) out.finish();
    status = result;
  } catch (const std::exception& error) {
    // A URL may hold a password.
    tell("latdb: " +
         explain_failure(error, is_cluster_url(database_path) ? "the database" : database_path));
  }
  end_if_stopped();
  return status;
}

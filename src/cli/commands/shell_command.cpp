// `shell` and `extension-path`: the two commands that need the loadable library.

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "ext/base/error.hpp"
#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

// Beside the program in a build tree, or where installation puts it relative to the program.
// `pip install --target` keeps only the copy in the Python package.
std::string find_library() {
  namespace fs = std::filesystem;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (folder / LATDB_LIBRARY_FROM_PROGRAM).lexically_normal();
  for (const fs::path& candidate :
       {folder / "latdb.so", installed, folder.parent_path() / "latdb/latdb.so"}) {
    if (fs::exists(candidate)) return candidate;
  }
  throw Error("cannot find latdb.so in {} or at {}", folder.string(), installed.string());
}

// Inside double quotes, the shell's dot-commands read C escapes.
std::string as_dot_argument(std::string_view text) {
  std::string argument = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') argument += '\\';
    argument += c == '\n' ? 'n' : c;
  }
  return argument + '"';
}

int wait_for_shell(pid_t child) {
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C only ends the shell's present query.
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                  : exit_error;
}

class ShellCommand final : public Command {
 public:
  Help help() const override {
    return {"shell", "Start sqlite3 on the database, with the extension loaded",
            "latdb shell\nlatdb shell -- -box 'SELECT * FROM latency_report'"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("ARGUMENT", "ARGUMENT...", passed_on_,
                    "Passed on to sqlite3; put -- before its options");
  }

  int run(const Session& session) override {
    const std::string& path = session.database_path;
    // sqlite3 would make a missing file, and write to one of a newer format.
    FileForSql file(path, session.waiting_notice());
    if (file.database() == nullptr) fail_without_warehouse(path);
    std::vector<std::string> words{"sqlite3", "-cmd", ".load " + as_dot_argument(find_library()),
                                   "-cmd", ".timeout 60000"};
    if (file.is_copy()) words.emplace_back("-readonly");
    words.push_back(file.path());
    words.insert(words.end(), passed_on_.begin(), passed_on_.end());
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    // A copy has to be removed afterwards, so then this process stays.
    if (const pid_t child = file.is_copy() ? fork() : 0; child > 0) return wait_for_shell(child);
    execvp(argv.front(), argv.data());
    throw Error("cannot start sqlite3: {}; install it, or use latdb sql", std::strerror(errno));
  }

 private:
  std::vector<std::string> passed_on_;
};

class ExtensionPathCommand final : public Command {
 public:
  Help help() const override {
    return {"extension-path", "Print the path of the loadable extension",
            "sqlite3 latency.db \".load $(latdb extension-path)\" 'SELECT * FROM latency_report'"};
  }

  void declare(Arguments&) override {}

  int run(const Session& session) override {
    session.out.write(find_library() + '\n');
    return exit_success;
  }
};

}  // namespace

std::unique_ptr<Command> make_shell_command() { return std::make_unique<ShellCommand>(); }

std::unique_ptr<Command> make_extension_path_command() {
  return std::make_unique<ExtensionPathCommand>();
}

}  // namespace latdb

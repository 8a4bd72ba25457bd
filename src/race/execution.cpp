#include "src/race/execution.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

std::string failure_of(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(status));
}

// Lets this process, and those that it starts meanwhile, run on one core only.
class OneCore {
 public:
  explicit OneCore(std::size_t number) {
    std::vector<std::size_t> cores;
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &allowed_)) cores.push_back(core);
    }
    cpu_set_t one{};
    if (!cores.empty()) CPU_SET(cores[number % cores.size()], &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
      throw Error("could not be pinned to a core: {}", std::strerror(errno));
  }
  ~OneCore() { sched_setaffinity(0, sizeof allowed_, &allowed_); }
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;

 private:
  cpu_set_t allowed_{};
};

[[noreturn]] void fail_to_run(int error) {
  throw Error("could not be started: {}", std::strerror(error));
}

std::vector<std::string> environment_of(const ChildCommand& command) {
  std::vector<std::string> variables = command.variables;
  std::erase_if(variables, [](const std::string& own) { return !contains(own, "="); });
  for (char* const* inherited = environ; *inherited != nullptr; ++inherited) {
    const auto has_name = [text = std::string_view(*inherited)](const std::string& own) {
      return text.starts_with(own.substr(0, own.find('=')) + '=');
    };
    if (std::ranges::none_of(command.variables, has_name)) variables.emplace_back(*inherited);
  }
  return variables;
}

// Runs /bin/sh with those `words` in the command's setting, and with `line` as descriptor 3.
pid_t spawn_shell(std::vector<std::string> words, const ChildCommand& command,
                  const Descriptor& line) {
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list(texts.size() + 1);
    std::ranges::transform(texts, list.begin(), [](std::string& text) { return text.data(); });
    return list;
  };
  std::vector<std::string> variables = environment_of(command);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, line.get(), 3);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, command.out.c_str(),
                                   O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, command.errors.c_str(),
                                   O_WRONLY | O_APPEND, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t shell = 0;
  const int error = posix_spawn(&shell, "/bin/sh", &streams, &attributes, pointers(words).data(),
                                pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail_to_run(error);
  return shell;
}

// A child that is ready to run a command.
//
// Linux counts the memory of the process that starts a program towards that program's peak. So a
// shell, which is small, starts the child. That shell is then killed, and this process adopts it.
class Starter {
 public:
  Starter(const ChildCommand& command, const Descriptor& home) {
    int ends[2];
    if ((command.folder.empty() ? fchdir(home.get()) : chdir(command.folder.c_str())) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
      fail_to_run(errno);
    line_ = Descriptor(ends[0]);
    const char* const child = R"(echo $$ >&3; read -r _ <&3 && exec /bin/sh -c -- "$0" sh 3>&-)";
    const pid_t parent =
        spawn_shell({"sh", "-c", R"(/bin/sh -c "$0" "$1"; exit)", child, command.text}, command,
                    Descriptor(ends[1]));
    std::array<char, 32> digits{};
    const bool has_answered = read(line_.get(), digits.data(), digits.size() - 1) > 0;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kill(parent, SIGKILL);
    waitpid(parent, nullptr, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (!has_answered) fail_to_run(ECHILD);
    process = std::stoi(digits.data());
  }

  void start() {
    if (clockid_t clock = 0; clock_getcpuclockid(process, &clock) == 0)
      clock_gettime(clock, &cpu_before_);
    started_ = std::chrono::steady_clock::now();
    line_.write_fully("\n", "the command's shell");
  }

  Ending ending(int status, const rusage& usage) const {
    const auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
    const std::int64_t cpu_us = microseconds(usage.ru_utime) + microseconds(usage.ru_stime) -
                                microseconds({cpu_before_.tv_sec, cpu_before_.tv_nsec / 1000});
    return {failure_of(status),
            std::chrono::nanoseconds(std::chrono::steady_clock::now() - started_).count(),
            std::max<std::int64_t>(cpu_us, 0), usage.ru_maxrss * 1024};
  }

  pid_t process = 0;

 private:
  Descriptor line_;
  std::chrono::steady_clock::time_point started_;
  timespec cpu_before_{};
};

}  // namespace

std::vector<Ending> execute(std::span<const ChildCommand> commands, std::optional<std::size_t> core,
                            const Descriptor& home) {
  std::vector<Starter> starters;
  try {
    std::optional<OneCore> pinned;
    if (core) pinned.emplace(*core);
    for (const ChildCommand& command : commands) starters.emplace_back(command, home);
  } catch (const Error& error) {
    return std::vector<Ending>(commands.size(), {error.what()});
  }
  for (Starter& starter : starters) starter.start();
  std::vector<Ending> endings(commands.size());
  for (std::size_t left = commands.size(); left > 0; --left) {
    int status = 0;
    rusage usage{};
    const auto ended =
        std::ranges::find(starters, wait4(-1, &status, 0, &usage), &Starter::process);
    if (ended == starters.end()) throw Error("a command was lost");
    endings[static_cast<std::size_t>(ended - starters.begin())] = ended->ending(status, usage);
  }
  return endings;
}

}  // namespace latdb

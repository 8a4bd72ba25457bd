#include "src/race/children.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "src/error.hpp"
#include "src/stop_signal.hpp"
#include "src/text.hpp"

namespace latdb {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Every process, under its parent.
std::multimap<pid_t, pid_t> process_tree() {
  std::multimap<pid_t, pid_t> tree;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry("/proc", unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    std::string status;
    if (!is_digits(name) || !std::getline(std::ifstream(entry->path() / "stat"), status, '\0'))
      continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    char state = 0;
    pid_t parent = 0;
    std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
    tree.emplace(parent, std::stoi(name));
  }
  return tree;
}

// Collects every child that has ended. Returns the status of `wanted`, if it was one.
std::optional<int> reap(pid_t wanted = 0) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == wanted) return status;
  }
  return std::nullopt;
}

sigset_t child_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

pid_t spawn(const ChildCommand& command) {
  std::vector<std::string> variables = command.variables;
  for (char* const* inherited = environ; *inherited != nullptr; ++inherited) {
    const auto has_name = [text = std::string_view(*inherited)](std::string_view own) {
      return text.starts_with(own.substr(0, own.find('=') + 1));
    };
    if (std::ranges::none_of(command.variables, has_name)) variables.emplace_back(*inherited);
  }
  std::vector<std::string> words{"sh", "-c", "--", command.text};
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list(texts.size() + 1);
    std::ranges::transform(texts, list.begin(), [](std::string& text) { return text.data(); });
    return list;
  };

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, command.out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, command.errors.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &streams, &attributes, pointers(words).data(),
                                pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw Error("cannot start /bin/sh: {}", std::strerror(error));
  return child;
}

std::string failure_of(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(status));
}

}  // namespace

Children::Children() {
  const std::vector<pid_t> before = descendants();
  inherited_.insert(before.begin(), before.end());
  // Orphans then become latdb's children, and can be found.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t signals = child_signal();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Children::~Children() {
  for (const pid_t process : descendants()) kill(process, SIGTERM);
  // They get a moment to clean up. One that belongs to another user cannot be ended at all.
  const Clock::time_point start = Clock::now();
  while (Clock::now() < start + 4s) {
    reap();
    const std::vector<pid_t> left = descendants();
    if (left.empty()) break;
    if (Clock::now() > start + 2s) {
      for (const pid_t process : left) kill(process, SIGKILL);
    }
    std::this_thread::sleep_for(5ms);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

Ending Children::run(const ChildCommand& command) const {
  const sigset_t signals = child_signal();
  const Clock::time_point start = Clock::now();
  const pid_t child = deferred_signal() == 0 ? spawn(command) : 0;
  while (deferred_signal() == 0) {
    const std::optional<int> status = reap(child);
    const std::chrono::nanoseconds taken = Clock::now() - start;
    if (status) return {taken.count(), failure_of(*status)};
    const double left_s =
        command.timeout_s.value_or(HUGE_VAL) - std::chrono::duration<double>(taken).count();
    if (left_s <= 0) return {taken.count(), "ran past --timeout"};
    // A stop signal ends the wait, unless it came just before.
    const timespec pause{0, static_cast<long>(std::min(left_s, 0.5) * 1e9)};
    sigtimedwait(&signals, nullptr, &pause);
  }
  return {0, "was interrupted"};
}

std::vector<pid_t> Children::descendants() const {
  const std::multimap<pid_t, pid_t> tree = process_tree();
  std::vector<pid_t> found{getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = tree.equal_range(found[i]); child != end; ++child) {
      if (!inherited_.contains(child->second)) found.push_back(child->second);
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace latdb

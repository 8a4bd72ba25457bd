#include "src/race/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

using Clock = std::chrono::steady_clock;
using Message = std::vector<std::string>;  // Texts without a NUL.

constexpr std::string_view channel_name = "the socket of the process that runs the commands";

void send_message(const Descriptor& channel, const Message& message) {
  const std::string bytes = join(message, {"\0", 1});
  const std::size_t size = bytes.size();
  channel.write_fully(std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes,
                      channel_name);
}

// Empty if the other end has been closed.
Message receive_message(const Descriptor& channel) {
  std::size_t size = 0;
  channel.read_fully({reinterpret_cast<char*>(&size), sizeof size}, channel_name);
  std::string bytes(size, '\0');
  if (size == 0 || channel.read_fully(bytes, channel_name) < size) return {};
  const std::vector<std::string_view> texts = split(bytes, '\0');
  return {texts.begin(), texts.end()};
}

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

struct Started {
  pid_t process = 0;
  Clock::time_point time;
};

[[noreturn]] void fail_to_run(int error) {
  throw Error("could not be started: {}", std::strerror(error));
}

// `home` is latdb's own folder.
Started start(const ChildCommand& command, const Descriptor& home) {
  std::vector<std::string> variables = command.variables;
  std::erase_if(variables, [](const std::string& own) { return !contains(own, "="); });
  for (char* const* inherited = environ; *inherited != nullptr; ++inherited) {
    const auto has_name = [text = std::string_view(*inherited)](const std::string& own) {
      return text.starts_with(own.substr(0, own.find('=')) + '=');
    };
    if (std::ranges::none_of(command.variables, has_name)) variables.emplace_back(*inherited);
  }
  std::vector<std::string> words{"sh", "-c", "--", command.text};
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list(texts.size() + 1);
    std::ranges::transform(texts, list.begin(), [](std::string& text) { return text.data(); });
    return list;
  };

  const Descriptor out(open(command.out.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const Descriptor errors(open(command.errors.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!out.is_open() || !errors.is_open() ||
      (command.folder.empty() ? fchdir(home.get()) : chdir(command.folder.c_str())) != 0)
    fail_to_run(errno);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, errors.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  Started started{0, Clock::now()};
  const int error = posix_spawn(&started.process, "/bin/sh", &streams, &attributes,
                                pointers(words).data(), pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) fail_to_run(error);
  return started;
}

// Runs them to their ends, whatever the timeout.
std::vector<Ending> execute(std::span<const ChildCommand> commands, std::optional<std::size_t> core,
                            const Descriptor& home) {
  std::vector<Started> started;
  try {
    std::optional<OneCore> pinned;
    if (core) pinned.emplace(*core);
    for (const ChildCommand& command : commands) started.push_back(start(command, home));
  } catch (const Error& error) {
    return std::vector<Ending>(commands.size(), {error.what()});
  }
  std::vector<Ending> endings(commands.size());
  for (std::size_t left = commands.size(); left > 0; --left) {
    int status = 0;
    rusage usage{};
    const auto ended = std::ranges::find(started, wait4(-1, &status, 0, &usage), &Started::process);
    if (ended == started.end()) throw Error("a command was lost");
    const auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
    endings[static_cast<std::size_t>(ended - started.begin())] = {
        failure_of(status), std::chrono::nanoseconds(Clock::now() - ended->time).count(),
        microseconds(usage.ru_utime) + microseconds(usage.ru_stime), usage.ru_maxrss * 1024};
  }
  return endings;
}

// A request is the number of commands and the core, and then a message for each command. They are
// timed here, so that passing messages is no part of their time.
void serve_commands(const Descriptor& channel) {
  const Descriptor home(open(".", O_PATH | O_CLOEXEC));
  for (Message request; !(request = receive_message(channel)).empty();) {
    std::vector<ChildCommand> commands(std::stoul(request[0]));
    for (ChildCommand& command : commands) {
      const Message words = receive_message(channel);
      command = {words.at(0), words[1], words[2], words[3], {words.begin() + 4, words.end()}};
    }
    const auto core = request[1].empty() ? std::nullopt : std::optional(std::stoul(request[1]));
    Message answer;
    for (const Ending& ending : execute(commands, core, home)) {
      answer.insert(answer.end(),
                    {ending.failure, std::to_string(ending.wall_ns), std::to_string(ending.cpu_us),
                     std::to_string(ending.peak_bytes)});
    }
    send_message(channel, answer);
  }
}

}  // namespace

Children::Children(const std::filesystem::path& folder) : keeper_(serve_commands, folder) {}

std::vector<Ending> Children::run(std::span<const ChildCommand> commands,
                                  std::optional<double> timeout_s,
                                  std::optional<std::size_t> core) const {
  const auto all = [&](const char* failure) {
    return std::vector<Ending>(commands.size(), {failure});
  };
  if (deferred_signal() != 0) return all("was interrupted");
  const Clock::time_point begun = Clock::now();
  send_message(keeper_.channel(),
               {std::to_string(commands.size()), core ? std::to_string(*core) : ""});
  for (const ChildCommand& command : commands) {
    Message words{command.text, command.out, command.errors, command.folder};
    words.insert(words.end(), command.variables.begin(), command.variables.end());
    send_message(keeper_.channel(), words);
  }
  while (deferred_signal() == 0) {
    const std::chrono::duration<double> taken = Clock::now() - begun;
    const double left_s = timeout_s.value_or(HUGE_VAL) - taken.count();
    // A stop signal ends the wait, unless it came just before.
    const timespec pause{0, static_cast<long>(std::clamp(left_s, 0.0, 0.5) * 1e9)};
    pollfd readable{keeper_.channel().get(), POLLIN, 0};
    if (ppoll(&readable, 1, &pause, nullptr) > 0) {
      const Message answer = receive_message(keeper_.channel());
      if (answer.empty()) return all("lost its parent process");
      std::vector<Ending> endings;
      for (auto word = answer.begin(); word != answer.end(); word += 4)
        endings.push_back({word[0], std::stoll(word[1]), std::stoll(word[2]), std::stoll(word[3])});
      return endings;
    }
    if (left_s <= 0) return all("ran past --timeout");
  }
  return all("was interrupted");
}

}  // namespace latdb

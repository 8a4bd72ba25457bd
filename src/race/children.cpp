#include "src/race/children.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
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

Ending failure_to_start(int error) {
  return {0, fmt::format("could not be started: {}", std::strerror(error))};
}

// Runs it to its end, whatever its timeout.
Ending execute(const ChildCommand& command) {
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

  const Descriptor out(open(command.out.c_str(), O_WRONLY | O_CLOEXEC));
  const Descriptor errors(open(command.errors.c_str(), O_WRONLY | O_CLOEXEC));
  if (!out.is_open() || !errors.is_open()) return failure_to_start(errno);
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
  pid_t child = 0;
  const Clock::time_point start = Clock::now();
  const int error = posix_spawn(&child, "/bin/sh", &streams, &attributes, pointers(words).data(),
                                pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) return failure_to_start(error);
  int status = 0;
  waitpid(child, &status, 0);
  return {std::chrono::nanoseconds(Clock::now() - start).count(), failure_of(status)};
}

// The commands are timed here, so that passing messages is no part of their time.
void serve_commands(const Descriptor& channel) {
  for (Message asked; !(asked = receive_message(channel)).empty();) {
    const Ending ending =
        execute({asked[0], {asked.begin() + 3, asked.end()}, asked[1], asked[2], {}});
    send_message(channel, {std::to_string(ending.wall_ns), ending.failure});
  }
}

}  // namespace

Children::Children(const std::filesystem::path& folder) : keeper_(serve_commands, folder) {}

Ending Children::run(const ChildCommand& command) const {
  Message request{command.text, command.out, command.errors};
  request.insert(request.end(), command.variables.begin(), command.variables.end());
  const Clock::time_point start = Clock::now();
  if (deferred_signal() == 0) send_message(keeper_.channel(), request);
  while (deferred_signal() == 0) {
    const std::chrono::duration<double> taken = Clock::now() - start;
    const double left_s = command.timeout_s.value_or(HUGE_VAL) - taken.count();
    // A stop signal ends the wait, unless it came just before.
    const timespec pause{0, static_cast<long>(std::clamp(left_s, 0.0, 0.5) * 1e9)};
    pollfd answer{keeper_.channel().get(), POLLIN, 0};
    if (ppoll(&answer, 1, &pause, nullptr) > 0) {
      const Message ending = receive_message(keeper_.channel());
      if (ending.empty()) return {0, "lost its parent process"};
      return {std::stoll(ending[0]), ending[1]};
    }
    if (left_s <= 0) return {0, "ran past --timeout"};
  }
  return {0, "was interrupted"};
}

}  // namespace latdb

#include "src/race/children.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <chrono>
#include <cmath>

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
  const auto all = [&](std::string_view failure) {
    return std::vector<Ending>(commands.size(), {std::string(failure)});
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
    if (left_s <= 0) return all(past_timeout);
  }
  return all("was interrupted");
}

}  // namespace latdb

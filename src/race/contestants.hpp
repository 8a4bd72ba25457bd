#pragma once

#include <array>
#include <string>

#include "ext/base/error.hpp"
#include "src/race/workshop.hpp"

namespace latdb {

constexpr std::array<const char*, 2> side_names{"base", "head"};

// How to run a race's two commands. The last three are the options of the same names.
struct RaceCommands {
  std::array<std::string, 2> commands;
  std::array<std::string, 2> folders;  // Where each runs, if not where latdb does.
  std::string prepare;
  bool time = false;
  std::optional<double> timeout_s;
};

// One side's command failed, or gave nothing that can be read.
struct SideFailure : Error {
  SideFailure(std::size_t of_side, const std::string& cause) : Error("{}", cause), side(of_side) {}
  std::size_t side;
};

// Runs the commands of a race, and keeps each side's latest result in a temporary folder.
class Contestants {
 public:
  enum class Manner : std::uint8_t { warmup, in_turns, duet, profiled };

  explicit Contestants(RaceCommands commands) : commands_(std::move(commands)) {}

  // Both sides once. The side that starts changes with each round of a manner, from base, and a
  // duet's core with every second. Throws a SideFailure, with the round and the command's stderr.
  void run_round(std::int64_t round, Manner manner);
  // NAME=VALUE, for the commands from now on.
  void set_variable(std::string variable) { variables_.push_back(std::move(variable)); }

  // The file or folder that holds the side's samples, in a format that latdb reads.
  std::string result(std::size_t side) const { return workshop_.path(file(side, "result")); }
  // After a profiled round: the file with the side's stacks.
  std::string stacks(std::size_t side) const;
  // For a message: the end of what the side's last command wrote to stderr, on lines of its own.
  std::string last_words(std::size_t side) const;

 private:
  static std::string file(std::size_t side, std::string_view kind);
  // Without an `out`, its stdout is dropped.
  ChildCommand command_for(std::size_t side, std::string text, const std::string& out) const;
  ChildCommand benchmark_of(std::size_t side) const;
  // One side, or both at once on that core.
  void run_sides(std::span<const std::size_t> sides, std::optional<std::size_t> core);
  void require_success(std::size_t side, const ChildCommand& command, const Ending& ending,
                       const std::string& who) const;
  void take_result(std::size_t side, const Ending& ending);
  [[noreturn]] void fail(std::size_t side, const std::string& cause) const;

  RaceCommands commands_;
  std::vector<std::string> variables_;
  Workshop workshop_;
  std::int64_t round_ = 0;
  Manner manner_ = Manner::warmup;
  std::array<std::size_t, 4> rounds_by_manner_{};
  double cpu_s_ = 1;  // Of the latest execution that perf did not record.
};

}  // namespace latdb

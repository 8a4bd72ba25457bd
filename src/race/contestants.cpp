#include "src/race/contestants.hpp"

#include "ext/base/text.hpp"
#include "src/race/perf.hpp"

namespace latdb {
namespace {

constexpr std::string_view out_mark = "{out}";

// A plain path is left bare, so that it also works within the user's own quotes.
std::string with_out(std::string_view command, const std::string& path) {
  std::string text;
  for (std::size_t at = 0; (at = command.find(out_mark)) != std::string_view::npos;) {
    text += command.substr(0, at);
    text += text.ends_with('$') ? std::string(out_mark) : as_shell_word(path);
    command.remove_prefix(at + out_mark.size());
  }
  return text.append(command);
}

bool writes_file(const std::string& command) { return with_out(command, "") != command; }

std::string command_name(std::size_t side) {
  return fmt::format("the {} command", side_names[side]);
}

}  // namespace

void Contestants::run_round(std::int64_t round, Manner manner) {
  round_ = round;
  manner_ = manner;
  const std::size_t earlier = rounds_by_manner_[static_cast<std::size_t>(manner)]++;
  const std::array order{earlier % 2, 1 - earlier % 2};
  if (manner == Manner::duet) return run_sides(order, earlier / 2);
  for (const std::size_t side : order) run_sides({&side, 1}, std::nullopt);
}

std::string Contestants::stacks(std::size_t side) const {
  const ChildCommand command =
      command_for(side, perf_script_of(workshop_.path(file(side, "perf"))), "stacks");
  require_success(side, command, workshop_.children().run(command), "perf script");
  return command.out;
}

std::string Contestants::last_words(std::size_t side) const {
  const std::string lines = last_lines(workshop_.path(file(side, "stderr")));
  return lines.empty() ? "" : "; its stderr:" + lines;
}

std::string Contestants::file(std::size_t side, std::string_view kind) {
  return fmt::format("{}-{}", side_names[side], kind);
}

ChildCommand Contestants::command_for(std::size_t side, std::string text,
                                      const std::string& out) const {
  std::vector<std::string> variables = variables_in(commands_.folders[side]);
  variables.insert(variables.end(), variables_.begin(), variables_.end());
  variables.push_back(fmt::format("LATDB_SIDE={}", side_names[side]));
  variables.push_back(fmt::format("LATDB_ROUND={}", manner_ == Manner::warmup ? 0 : round_));
  return {std::move(text), out.empty() ? "/dev/null" : workshop_.new_file(file(side, out)),
          workshop_.new_file(file(side, "stderr")), commands_.folders[side], std::move(variables)};
}

ChildCommand Contestants::benchmark_of(std::size_t side) const {
  std::string text = with_out(commands_.commands[side], result(side));
  if (manner_ == Manner::profiled)
    text = under_perf(text, cpu_s_, workshop_.path(file(side, "perf")));
  std::filesystem::remove_all(result(side));
  return command_for(side, text,
                     commands_.time                          ? ""
                     : writes_file(commands_.commands[side]) ? "stdout"
                                                             : "result");
}

void Contestants::run_sides(std::span<const std::size_t> sides, std::optional<std::size_t> core) {
  const Children& children = workshop_.children();
  std::vector<ChildCommand> commands;
  for (const std::size_t side : sides) {
    if (!commands_.prepare.empty()) {
      const ChildCommand prepare = command_for(side, commands_.prepare, "stdout");
      require_success(side, prepare, children.run(prepare, commands_.timeout_s),
                      fmt::format("--prepare for {}", side_names[side]));
    }
    commands.push_back(benchmark_of(side));
  }
  // Two commands on one core each take twice as long.
  std::optional<double> timeout_s = commands_.timeout_s;
  if (timeout_s) *timeout_s *= static_cast<double>(sides.size());
  const std::vector<Ending> endings = children.run(commands, timeout_s, core);
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const bool is_either = sides.size() > 1 && endings[i].failure == past_timeout;
    require_success(sides[i], commands[i], endings[i],
                    is_either ? "the duet" : command_name(sides[i]));
    take_result(sides[i], endings[i]);
  }
}

void Contestants::require_success(std::size_t side, const ChildCommand& command,
                                  const Ending& ending, const std::string& who) const {
  if (ending.failure.empty()) return;
  std::string words = last_words(side);
  // Test runners tell of their failures on stdout.
  if (const std::string lines = last_lines(command.out); words.empty() && !lines.empty())
    words = "; its stderr is empty, and its stdout:" + lines;
  fail(side, fmt::format("{} {}{}", who, ending.failure, words));
}

void Contestants::take_result(std::size_t side, const Ending& ending) {
  if (manner_ != Manner::profiled) cpu_s_ = static_cast<double>(ending.cpu_us) / 1e6;
  if (commands_.time) {
    workshop_.new_file(file(side, "result"),
                       fmt::format("wall_ns,cpu_time_us,peak_memory_bytes\n{},{},{}\n",
                                   ending.wall_ns, ending.cpu_us, ending.peak_bytes));
  } else if (std::error_code unknown;
             manner_ != Manner::warmup && (!std::filesystem::exists(result(side)) ||
                                           std::filesystem::is_empty(result(side), unknown))) {
    fail(side, fmt::format("{} {}{}", command_name(side),
                           writes_file(commands_.commands[side])
                               ? "wrote nothing to {out}"
                               : "printed nothing; --time would take its wall time as the sample",
                           last_words(side)));
  }
}

void Contestants::fail(std::size_t side, const std::string& cause) const {
  throw SideFailure(
      side, fmt::format("{}round {}{}: {}", manner_ == Manner::warmup ? "warm-up " : "", round_,
                        manner_ == Manner::duet       ? ", in which both ran at once"
                        : manner_ == Manner::profiled ? ", under perf"
                                                      : "",
                        cause));
}

}  // namespace latdb

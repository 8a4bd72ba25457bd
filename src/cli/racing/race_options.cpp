#include "src/cli/racing/race_options.hpp"

#include "ext/stats/gate/round.hpp"
#include "ext/values/decimal.hpp"
#include "src/cli/process.hpp"
#include "src/cli/racing/race_store.hpp"
#include "src/race/perf.hpp"

namespace latdb {
namespace {

constexpr auto rounds_per_look = std::int64_t{stats::rounds_between_looks};

void declare_rounds(Arguments& arguments, const std::string& name,
                    std::optional<std::int64_t>& target, const std::string& help) {
  const auto take = [&target, name](const std::string& text) {
    target = parse_digits(text);
    if (target.value_or(0) < 1)
      throw Error("{} takes a whole number from 1, not {}", name, in_quotes(text));
  };
  arguments.add(name, "N", Arguments::Count::optional, take, help);
}

void declare_seconds(Arguments& arguments, const std::string& name, std::optional<double>& target,
                     const std::string& help) {
  const auto take = [&target, name](const std::string& text) {
    const std::optional<Number> seconds = parse_number(text);
    target = seconds ? seconds->as_real() : parse_span(text);
    if (target.value_or(0) <= 0)
      throw Error("{} takes a time such as 90s or 10min, not {}", name, in_quotes(text));
  };
  arguments.add(name, "TIME", Arguments::Count::optional, take, help);
}

}  // namespace

void RaceOptions::declare(Arguments& arguments) {
  arguments.text("--build", "COMMAND", build, "Run this once in the copy of each commit");
  arguments.flag("--time", commands.time,
                 "Measure each command itself: its wall time, cpu_time and peak_memory");
  arguments.flag("--duet", duet,
                 "In most rounds, run both at once on one core, and judge their CPU time");
  arguments.flag("--profile", profile,
                 "Then record both with perf, and name the functions whose time rose");
  declare_rounds(arguments, "--max-rounds", max_rounds,
                 "Stop after N rounds, not 40, or 80 with --duet; at most 1000");
  declare_seconds(arguments, "--max-time", max_time_s,
                  "Start no round after this long, such as 10min");
  declare_rounds(arguments, "--rounds", rounds, "Run N rounds, and judge them once");
  arguments.flag("--fail-fast", fail_fast, "Stop at the first regression");
  arguments.count("--warmup-rounds", warmup_rounds, "First run N rounds that do not count");
  arguments.text("--prepare", "COMMAND", commands.prepare,
                 "Run this before each command, untimed; $LATDB_SIDE is base or head");
  declare_seconds(arguments, "--timeout", commands.timeout_s, "Give up if a command takes longer");

  arguments.heading("Storing the runs");
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const std::string name = side_names[side];
    arguments.text("--" + name + "-run", "NAME", sides[side].run,
                   fmt::format("Name {0}'s run; else it is such as {0}-3f2a9c", name));
    declare_tags(arguments, "--" + name + "-tag", sides[side].tags, "Tag it; repeatable");
  }
  declare_tags(arguments, "--tag", tags, "Tag both runs; repeatable");
  arguments.flag("--replace", replace, "Replace runs of those names");

  arguments.heading("As for diff");
  comparison.declare_html(arguments);
  comparison.declare(arguments);
  declare_read_options(arguments, reading);
}

void RaceOptions::settle(const Session& session) {
  if (rounds && (max_rounds || fail_fast)) {
    throw Error("--rounds judges only once, at the end, so it does not go with {}",
                fail_fast ? "--fail-fast" : "--max-rounds");
  }
  constexpr std::int64_t most_rounds = std::int64_t{stats::most_looks} * rounds_per_look;
  if (max_rounds > most_rounds) {
    throw Error("--max-rounds can be at most {}; --rounds has no limit", most_rounds);
  }
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (trim(commands.commands[side]).empty())
      throw Error("the {} command is empty", side_names[side]);
    sides[side].tags.insert(tags.begin(), tags.end());
    sides[side].tags = as_stored(sides[side].tags, reading);
  }
  if (!sides[0].run.empty() && sides[0].run == sides[1].run)
    throw Error("--base-run and --head-run must differ");

  comparison.settle();
  comparison.keep_all_columns();
  reading.metrics = selection.metrics;
  selection.zone = reading.zone;
  if (commands.time) {
    for (const std::string& option : reading.given()) {
      if (!is_one_of(option, {"--name", "--tz"}))
        throw Error("{} is for reading output, and --time reads none", option);
    }
    if (reading.name.empty()) reading.name = "command";
  } else {
    reading.format_folders = format_folders();
  }
  prepare_for_ingest();
  if (profile) require_perf();
  if (reading.show_plan) return;
  comparison.page.open(session, {});
  consult_database(session, [this](Database& database) {
    for (const Destination& side : sides) {
      if (replace || !find_run(database, side.run)) continue;
      throw Error("there is already a run {}; choose another name, or pass --replace",
                  in_quotes(side.run));
    }
  });
}

std::int64_t RaceOptions::looks() const {
  return rounds ? 1 : (last_round() + rounds_per_look - 1) / rounds_per_look;
}

}  // namespace latdb

#include "src/cli/racing/race.hpp"

#include <chrono>
#include <csignal>
#include <random>

#include "ext/stats/gate/round.hpp"
#include "src/cli/racing/race_profiles.hpp"
#include "src/race/file_watch.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

using Manner = Contestants::Manner;

std::string new_race_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

RaceCommands commands_in(std::span<const Build> builds, RaceCommands commands) {
  for (std::size_t side = 0; side < builds.size(); ++side)
    commands.folders[side] = builds[side].folder;
  return commands;
}

// The race's identifier keeps two races apart when their databases are merged.
std::array<Destination, 2> named_sides(std::array<Destination, 2> sides,
                                       std::span<const Build> builds, const std::string& race) {
  for (std::size_t side = 0; side < sides.size(); ++side) {
    std::string name = fmt::format("{}-{:.6}", side_names[side], race);
    if (!builds.empty()) {
      const Commit& commit = builds[side].commit;
      name.insert(0, commit.brief() + '-');
      sides[side].tags.emplace("commit", commit.hash + (commit.is_dirty ? "-dirty" : ""));
    }
    if (sides[side].run.empty()) sides[side].run = name;
  }
  return sides;
}

std::array<Destination, 2> with_shared_tags(const RaceOptions& options) {
  std::array<Destination, 2> sides;
  for (Destination& side : sides) side.tags = as_stored(options.tags, options.reading);
  return sides;
}

}  // namespace

Race::Race(const Session& session, const RaceOptions& options, std::span<const Build> builds,
           Purpose purpose)
    : session_(session),
      options_(options),
      commands_(commands_in(builds, options.commands)),
      foreign_files_(builds.empty() ? Build().foreign_files : builds.front().foreign_files),
      purpose_(std::move(purpose)),
      id_(new_race_id()),
      paired_(named_sides(is_alone() ? options.sides : with_shared_tags(options), builds, id_),
              {id_, 0, options.looks()}, options.reading, Detail::samples),
      store_(session, paired_, options.replace),
      runs_(paired_.runs()) {}

void Race::show_plans_of_one_round(const Session& session, const RaceOptions& options,
                                   std::span<const Build> builds) {
  Contestants contestants(commands_in(builds, options.commands));
  contestants.run_round(1, Manner::in_turns);
  InputFiles results = results_of(contestants, session, 1);
  show_plans(session, results, options.reading);
}

void Race::run() {
  Contestants contestants(commands_);
  const std::string ending = run_rounds(contestants);
  const std::string advice = look().advice();
  if (is_alone()) tell(ending);
  if (is_alone() && !options_.duet && !advice.empty()) tell(advice);
  if (!options_.profile || (purpose_.needs_profile && !purpose_.needs_profile(rows_))) return;
  try {
    add_profiles(session_, contestants, paired_, rows_, options_.reading);
  } catch (const Error& error) {
    if (deferred_signal() != 0) throw;
    tell(fmt::format("warning: --profile gave up: {}", error.what()));
  }
}

bool Race::run_in_full() {
  // Ctrl-C also ends a `| tee`, and a message to it must not then lose the rounds.
  const auto on_closed_pipe = std::signal(SIGPIPE, [](int) {});
  bool has_result = true;
  try {
    run();
  } catch (const Error& error) {
    has_result = deferred_signal() != 0;
    tell(has_result ? "interrupted after " + counted(paired_.rounds(), "round")
                    : fmt::format("latdb: {}", error.what()));
    if (!has_result && paired_.rounds() == 0 && !commands_.folders[0].empty())
      tell(
          "note: it ran in a fresh copy, with no files that git ignores. --build makes programs "
          "there, and data can be named by its full path");
  }
  if (paired_.rounds() == 0 || is_refused_) return false;
  try {
    store();
    tell(fmt::format("stored {} as the runs {} and {}", counted(paired_.rounds(), "round"),
                     in_quotes(runs_[0]), in_quotes(runs_[1])));
  } catch (const std::exception&) {
    if (!has_result) throw;
    unstored_ = std::current_exception();
  }
  std::signal(SIGPIPE, on_closed_pipe);
  return has_result;
}

int Race::report(Comparison& comparison,
                 const std::optional<std::vector<GateReport::Cause>>& commits) {
  Workspace workspace(paired_.database(), runs_);
  const int status = comparison.report(session_, workspace, commits);
  if (unstored_) std::rethrow_exception(unstored_);
  return status;
}

std::string Race::run_rounds(Contestants& contestants) {
  const auto start = std::chrono::steady_clock::now();
  RaceProgress progress(options_.last_round(), options_.rounds.has_value());
  // An editor may open such a file too, but hardly in each of the first rounds.
  constexpr int rounds_watched = 3;
  const FileWatch checkout(foreign_files_);
  int rounds_run = 0;
  int rounds_in_checkout = 0;
  const auto run_round = [&](std::int64_t round, Manner manner) {
    contestants.run_round(round, manner);
    const auto file = ++rounds_run <= rounds_watched ? checkout.take_opened() : std::nullopt;
    if (!file || ++rounds_in_checkout < rounds_watched) return;
    is_refused_ = true;
    throw Error(
        "the benchmark reads {} in your own checkout, so base would not run its own code. An "
        "editable install does that: set PYTHONPATH to a relative path, or install in --build",
        in_quotes(file->native()));
  };
  for (std::int64_t round = 1; round <= options_.warmup_rounds; ++round) {
    progress.show_warmup(round, options_.warmup_rounds);
    run_round(round, Manner::warmup);
  }
  int turns_in_four = 1;
  for (std::int64_t round = 1;; ++round) {
    progress.show_round(round);
    const bool is_duet = options_.duet && (round - 1) % 4 >= turns_in_four;
    run_round(round, is_duet ? Manner::duet : Manner::in_turns);
    progress.clear();
    read_round(contestants, round, is_duet);

    const std::string after = "stopped after " + counted(round, "round");
    const bool is_due = round % std::int64_t{stats::rounds_between_looks} == 0;
    if (options_.rounds && round == *options_.rounds) return "ran " + counted(round, "round");
    if (options_.rounds && is_due && is_alone()) progress.tell_round(round);
    if (!options_.rounds && (is_due || round == options_.last_round())) {
      const Standing standing = look();
      if (is_alone()) progress.tell_look(round, standing);
      if (standing.is_decided()) return after + ": " + standing.why_decided();
      if (purpose_.stops_at_failure && standing.has_failure()) return after + ", by --fail-fast";
      turns_in_four = standing.turns_in_four();
      if (turns_in_four == 4 && round >= options_.last_round_for_turns() &&
          !standing.looks_slower_in_turns())
        return after + ", by --max-rounds";
    }
    if (round == options_.last_round()) return after + ", by --max-rounds";
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (options_.max_time_s && taken.count() >= *options_.max_time_s)
      return after + ", by --max-time";
  }
}

void Race::read_round(Contestants& contestants, std::int64_t round, bool is_duet) {
  InputFiles results = results_of(contestants, session_, round);
  try {
    paired_.add_round(results, {0, 1}, is_duet);
  } catch (const SideFailure& failure) {
    throw SideFailure(failure.side, failure.what() + contestants.last_words(failure.side));
  }
  if (is_alone() && !commands_.time) paired_.tell_receipts();
  // A mistake in the options should not wait for the first look.
  if (round == 1) look();
  if (round == 1 && options_.duet) require_cpu_time();
  if (is_alone()) store_.catch_up();
}

Standing Race::look() {
  Workspace workspace(paired_.database(), paired_.runs());
  workspace.silence();
  rows_ = options_.comparison.judge(workspace);
  Rows awaited = rows_;
  if (purpose_.awaits) std::erase_if(awaited.rows, std::not_fn(purpose_.awaits));
  return {awaited, options_.comparison.is_strict()};
}

void Race::require_cpu_time() {
  const auto is_asked = [](const std::string& metric) { return Field(metric).is_cpu_time(); };
  const auto is_judged = [](const Row& row) { return resource_of(row) == cpu_time_name; };
  if (paired_.is_latency_cpu_time() || std::ranges::any_of(options_.selection.metrics, is_asked) ||
      std::ranges::any_of(rows_, is_judged))
    return;
  is_refused_ = true;
  throw Error("--duet judges CPU time, and {}",
              options_.selection.has_chosen_metrics
                  ? "--metric leaves that out; add --metric cpu_time"
                  : "these results have none. Pass --time to measure the whole command, or have it "
                    "print a field such as cpu_time_us");
}

}  // namespace latdb

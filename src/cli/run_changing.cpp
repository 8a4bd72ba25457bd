#include "src/cli/run_changing.hpp"

#include <algorithm>

#include "ext/slice/filter.hpp"
#include "ext/slice/run_ends.hpp"
#include "ext/values/timestamp.hpp"
#include "src/cli/selection_options.hpp"
#include "src/store/maintain/old_samples.hpp"

namespace latdb {
namespace {

// The time that "30d" or "2026-03-01" stands for, as runs store theirs.
std::string cutoff_time(const std::string& text, const TimeZone& zone) {
  if (const std::optional<double> age = parse_age(text))
    return format_timestamp(std::max(0.0, current_time() - *age));
  // Only a date that starts with its year, since a wrong reading here deletes data.
  if (text.size() >= 10 && is_digits(text.substr(0, 4)) && text[4] == '-') {
    if (const std::optional<double> time = parse_timestamp(text, {DateOrder::unknown, zone}))
      return format_timestamp(*time);
  }
  throw Error(
      "--older-than takes an age in s, min, h, d, w or y, such as 30d, or a date such as "
      "2026-03-01, not {}",
      in_quotes(text));
}

}  // namespace

std::string RunChangingCommand::describe_old_samples(std::int64_t count, const std::string& run,
                                                     double until) const {
  if (count == 0) return fmt::format("no sample of run {}: none has so early a ts", in_quotes(run));
  return fmt::format("{} of run {} from before {}", counted(count, "sample"), in_quotes(run),
                     format_timestamp(until, old_samples_.zone));
}

void RunChangingCommand::declare(Arguments& arguments) {
  arguments.texts("RUN", "RUN...", runs_,
                  "A run, or a KEY=VALUE tag for the latest run that has it");
  arguments.add(
      "--older-than", "AGE", Arguments::Count::optional,
      [this](const std::string& age) { older_than_ = age; },
      "Choose the runs older than an age such as 30d, or than a date");
  arguments.count("--keep", retention_.keep,
                  "Choose all but the latest N runs; --older-than spares them");
  arguments.texts("--tag", "K=V", retention_.tags,
                  "Apply those two only to the runs with this tag; repeatable");
  if (takes_until_) {
    arguments.add(
        "--until", "TIME", Arguments::Count::optional,
        [this](const std::string& time) { old_samples_.add("--until", time); },
        "Only the samples from before a date, or a time such as 7d before the run's last sample");
  }
  declare_zone(arguments, old_samples_.zone);
  arguments.flag("--dry-run", is_dry_run_, "Name the runs chosen, and change nothing");
}

std::optional<double> RunChangingCommand::until(Database& database, const std::string& run) const {
  if (old_samples_.where.empty()) return std::nullopt;
  const Condition& limit = old_samples_.where.front();
  RunContents contents(database.tables(), run);
  constexpr double day_s = 24 * 3600;
  // Wrong timestamps, if they are too many to be strays, must not cost all the other samples.
  const double last = limit.counts_back() ? end_of(contents, RunEnd::last).value_or(0) : 0;
  if (last > current_time() + day_s) {
    throw Error("the last sample of run {} is from the future, {}; give --until a date",
                in_quotes(run), format_timestamp(last, old_samples_.zone));
  }
  return moment_of(contents, limit, old_samples_.zone, last);
}

std::vector<std::string> RunChangingCommand::chosen(Database& database) const {
  std::vector<std::string> names =
      runs_.empty() ? expired_runs(database, retention_) : resolve_runs(database, runs_);
  if (names.empty()) tell("no run to " + verb_);
  return names;
}

int RunChangingCommand::run(const Session& session) {
  if (older_than_) retention_.cutoff = cutoff_time(*older_than_, old_samples_.zone);
  const bool has_rule = !retention_.cutoff.empty() || retention_.keep >= 0;
  if (!has_rule && !retention_.tags.empty()) throw Error("--tag needs --older-than or --keep");
  if (has_rule != runs_.empty()) {
    throw Error("name the runs to {}, or choose them with --older-than or --keep{}", verb_,
                !has_rule      ? ""
                : takes_until_ ? ", but not both; --until chooses a run's old samples"
                               : ", but not both");
  }
  if (is_cluster_url(session.database_path) && change_cluster(session.database_path))
    return exit_success;
  if (is_dry_run_) {
    const auto database = open_warehouse(session.database_path, session.waiting_notice());
    for (const std::string& name : chosen(*database)) {
      const std::optional<double> time = until(*database, name);
      const RunId id = find_run(*database, name).value_or(0);
      tell(fmt::format(
          "would {} {}", verb_,
          time ? describe_old_samples(count_old_samples(*database, id, *time), name, *time)
               : "run " + in_quotes(name)));
    }
    return exit_success;
  }

  WriteSession writing(session.database_path, WriteSession::IfMissing::fail,
                       session.waiting_notice());
  Database& database = writing.database();
  std::vector<std::string> done;
  for (const std::string& name : chosen(database)) done.push_back(change(database, name));
  writing.release_free_pages();
  writing.commit();
  for (const std::string& line : done) tell(line);

  std::string failure = writing.late_failure();
  try {
    if (failure.empty()) vacuum_if_needed(database);
  } catch (const SQLite::Exception& error) {
    failure = error.what();
  }
  if (!failure.empty()) tell("the space will be reused, but could not be given back: " + failure);
  return exit_success;
}

}  // namespace latdb

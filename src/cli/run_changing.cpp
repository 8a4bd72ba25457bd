#include "src/cli/run_changing.hpp"

#include <algorithm>

#include "src/input/cells/timestamp.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

// The time that "30d" or "2026-03-01" stands for, as runs store theirs.
std::string cutoff_time(const std::string& text) {
  if (const std::optional<double> age = parse_age(text))
    return format_timestamp(std::max(0.0, current_time() - *age));
  // Only a date that starts with its year, since a wrong reading here deletes data.
  if (text.size() >= 10 && is_digits(text.substr(0, 4)) && text[4] == '-') {
    if (const std::optional<double> time = parse_timestamp(text)) return format_timestamp(*time);
  }
  throw Error(
      "--older-than takes an age in s, min, h, d, w or y, such as 30d, or a date such as "
      "2026-03-01, not {}",
      in_quotes(text));
}

}  // namespace

void RunChangingCommand::declare(Arguments& arguments) {
  arguments.texts("RUN", "RUN...", runs_,
                  "A run, or a KEY=VALUE tag for the latest run that has it");
  arguments.add(
      "--older-than", "AGE", Arguments::Count::optional,
      [this](const std::string& age) { retention_.cutoff = cutoff_time(age); },
      "Choose the runs older than an age such as 30d, or than a date");
  arguments.count("--keep", retention_.keep,
                  "Choose all but the latest N runs; --older-than spares them");
  arguments.texts("--tag", "K=V", retention_.tags,
                  "Apply those two only to the runs with this tag; repeatable");
  arguments.flag("--dry-run", is_dry_run_, "Name the runs chosen, and change nothing");
}

std::vector<std::string> RunChangingCommand::chosen(Database& database) const {
  std::vector<std::string> names;
  for (const std::string& text : runs_) {
    const std::optional<std::string> name = resolve_run(database, text);
    if (!name) fail_unknown_run(database, text);
    if (std::ranges::count(names, *name) == 0) names.push_back(*name);
  }
  if (runs_.empty()) names = expired_runs(database, retention_);
  if (names.empty()) tell("no run to " + verb_);
  return names;
}

int RunChangingCommand::run(const Session& session) {
  const bool has_rule = !retention_.cutoff.empty() || retention_.keep >= 0;
  if (!has_rule && !retention_.tags.empty()) throw Error("--tag needs --older-than or --keep");
  if (has_rule != runs_.empty()) {
    throw Error("name the runs to {}, or choose them with --older-than or --keep{}", verb_,
                has_rule ? ", but not both" : "");
  }
  if (is_dry_run_) {
    for (const std::string& name :
         chosen(*open_warehouse(session.database_path, session.waiting_notice()))) {
      tell(fmt::format("would {} run {}", verb_, in_quotes(name)));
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

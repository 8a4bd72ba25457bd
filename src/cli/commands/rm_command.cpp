#include <algorithm>

#include "src/cli/command.hpp"
#include "src/input/cells/timestamp.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/retention.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

// The time that "30d" or "2026-03-01" stands for, as runs store theirs.
std::string cutoff_time(const std::string& text) {
  constexpr double day = 86'400;
  constexpr std::pair<std::string_view, double> units[] = {
      {"s", 1},          {"sec", 1},       {"second", 1},      {"min", 60},  {"minute", 60},
      {"h", 3600},       {"hour", 3600},   {"d", day},         {"day", day}, {"w", 7 * day},
      {"week", 7 * day}, {"y", 365 * day}, {"year", 365 * day}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<Number> amount = parse_number(std::string_view(text).substr(0, digits));
  const std::string_view unit = trim(std::string_view(text).substr(digits));
  for (const auto& [name, seconds] : units) {
    if (amount && (unit == name || (name.size() > 1 && unit == std::string(name) + 's'))) {
      return format_timestamp(std::max(0.0, current_time() - amount->as_real() * seconds));
    }
  }
  // Only a date that starts with its year, since a wrong reading here deletes data.
  if (digits == 4 && text.size() >= 10 && text[4] == '-') {
    if (const std::optional<double> time = parse_timestamp(text)) return format_timestamp(*time);
  }
  throw Error(
      "--older-than takes an age in s, min, h, d, w or y, such as 30d, or a date such as "
      "2026-03-01, not {}",
      in_quotes(text));
}

class RmCommand final : public Command {
 public:
  Help help() const override {
    return {"rm", "Remove runs, and give their space back",
            "latdb rm run.2 run.3\n"
            "latdb rm --older-than 90d --keep 10\n"
            "latdb rm --tag branch=dev --keep 3 --dry-run"};
  }

  void declare(Arguments& arguments) override {
    using Count = Arguments::Count;
    arguments.texts("RUN", "RUN...", runs_,
                    "A run, or a KEY=VALUE tag for the latest run that has it");
    arguments.add(
        "--older-than", "AGE", Count::optional,
        [this](const std::string& age) { retention_.cutoff = cutoff_time(age); },
        "Remove the runs older than an age such as 30d, or than a date");
    arguments.count("--keep", retention_.keep,
                    "Remove all but the latest N runs; --older-than spares them");
    arguments.texts("--tag", "K=V", retention_.tags,
                    "Apply those two only to the runs with this tag; repeatable");
    arguments.flag("--dry-run", is_dry_run_, "Say what would be removed, and remove nothing");
  }

  int run(const Session& session) override {
    const bool has_rule = !retention_.cutoff.empty() || retention_.keep >= 0;
    if (!has_rule && !retention_.tags.empty()) throw Error("--tag needs --older-than or --keep");
    if (has_rule != runs_.empty()) {
      throw Error("name the runs to remove, or choose them with --older-than or --keep{}",
                  has_rule ? ", but not both" : "");
    }
    if (is_dry_run_) {
      tell_runs("would remove",
                chosen(*open_warehouse(session.database_path, session.waiting_notice())));
      return exit_success;
    }
    WriteSession writing(session.database_path, WriteSession::IfMissing::fail,
                         session.waiting_notice());
    Database& database = writing.database();
    const std::vector<std::string> names = chosen(database);
    for (const std::string& name : names) {
      if (const std::optional<RunId> run = find_run(database, name)) remove_run(database, *run);
    }
    writing.release_free_pages();
    writing.commit();
    tell_runs("removed", names);
    std::string failure = writing.late_failure();
    try {
      if (failure.empty()) vacuum_if_needed(database);
    } catch (const SQLite::Exception& error) {
      failure = error.what();
    }
    if (!failure.empty()) tell("the space will be reused, but could not be given back: " + failure);
    return exit_success;
  }

 private:
  std::vector<std::string> chosen(Database& database) const {
    std::vector<std::string> names;
    for (const std::string& text : runs_) {
      const std::optional<std::string> name = resolve_run(database, text);
      if (!name) fail_unknown_run(database, text);
      if (std::ranges::count(names, *name) == 0) names.push_back(*name);
    }
    return runs_.empty() ? expired_runs(database, retention_) : names;
  }

  static void tell_runs(std::string_view verb, const std::vector<std::string>& names) {
    if (names.empty()) tell("no run to remove");
    for (const std::string& name : names) tell(fmt::format("{} run {}", verb, in_quotes(name)));
  }

  std::vector<std::string> runs_;
  Retention retention_;
  bool is_dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_rm_command() { return std::make_unique<RmCommand>(); }

}  // namespace latdb

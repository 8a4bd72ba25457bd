#include "src/cli/racing/bisection.hpp"
#include "src/render/readable.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

std::string titled(const Commit& commit) { return commit.brief() + ' ' + commit.subject; }

GateReport::Cause cause_of(const Step& step) {
  const std::string range = fmt::format("{}..{}", step.from.brief(), step.commits.back().brief());
  const std::string count = counted(std::ssize(step.commits), "commit");
  const char* const reason = step.kind == Step::Kind::unusable
                                 ? "only the last can be raced"
                                 : "several add to the change, or noise hides the one";
  GateReport::Cause cause{
      step.kind == Step::Kind::commit
          ? titled(step.commits.back())
          : fmt::format("{} could not be narrowed: of these {}, {}", range, count, reason)};
  constexpr std::size_t most_listed = 8;
  if (step.commits.size() > 1 && step.commits.size() <= most_listed)
    std::ranges::transform(step.commits, std::back_inserter(cause.details), titled);
  for (const Row& row : step.rows) {
    const std::string interval = interval_text(row);
    cause.details.push_back(
        verdict_of(row) == stats::Verdict::now_failing
            ? fmt::format("{} {}: now failing", series_title(row), row["stat"].text())
            : fmt::format(
                  "{} {}: {} to {}{}{}", series_title(row), row["stat"].text(),
                  side_figure(row, "base"), side_figure(row, "head"),
                  row["delta_pct"].is_null() ? "" : ", " + readable_change(row["delta_pct"]),
                  interval.empty() ? "" : " (" + interval + ')'));
  }
  if (const auto functions = step.race->functions()) {
    cause.details.push_back(functions->title);
    for (const std::string& function : functions->details) cause.details.push_back("  " + function);
  }
  return cause;
}

// For programs: a row for each step and statistic.
Rows rows_of_steps(std::span<const Step> steps) {
  Rows rows{{"commit", "subject", "since", "commits", "base", "head"}, {}};
  const ColumnNames of_gate{"name",      "seq_len", "labels",   "stat",
                            "delta_pct", "low_pct", "high_pct", "verdict"};
  rows.columns.insert(rows.columns.end(), of_gate.begin(), of_gate.end());
  rows.columns.emplace_back("functions");
  const auto columns = std::make_shared<const ColumnNames>(rows.columns);
  for (const Step& step : steps) {
    const Commit& last = step.commits.back();
    const bool is_one = step.kind == Step::Kind::commit;
    const std::vector<std::string>& runs = step.race->runs();
    const std::optional<GateReport::Cause> functions = step.race->functions();
    for (const Row& row : step.rows) {
      std::vector<Value> values{last.hash,      is_one ? Value(last.subject) : Value(),
                                step.from.hash, step.commits.size(),
                                runs[0],        runs[1]};
      for (const std::string& column : of_gate) values.push_back(row[column]);
      values.push_back(functions ? Value(join(functions->details, "; ")) : Value());
      rows.rows.emplace_back(columns, std::move(values));
    }
  }
  return rows;
}

class BisectCommand final : public Command {
 public:
  Help help() const override {
    return {"bisect", "Find the commits that made a benchmark slower",
            "latdb bisect v1.4 main --build make './bench --benchmark_format=json'\n"
            "latdb bisect HEAD~50 HEAD --build make --time './app big.log' --profile"};
  }

  void declare(Arguments& arguments) override {
    using enum Arguments::Count;
    arguments.text("GOOD", "", good_, "A commit before the slowdown", required);
    arguments.text("BAD", "", bad_, "One after it", required);
    arguments.text("BENCHMARK", "", options_.commands.commands[0],
                   "For the shell. It prints a format that latdb reads, or writes one to {out}",
                   required);
    options_.declare(arguments);
  }

  int run(const Session& session) override {
    options_.commands.commands[1] = options_.commands.commands[0];
    options_.settle(session);
    const DeferredStop deferred_stop;
    Builds builds(options_.build, options_.commands.commands[0]);
    const std::vector<Commit> line = line_of(builds.repository());
    const std::array sides{builds.of(line.front()), builds.of(line.back())};
    if (options_.reading.show_plan) {
      Race::show_plans_of_one_round(session, options_, sides);
      return exit_success;
    }
    tell(fmt::format("racing the ends, which are {} apart",
                     counted(std::ssize(line) - 1, "commit")));
    const auto is_worse = [](const Rows& rows) {
      return std::ranges::any_of(rows, is_worse_than_base);
    };
    const auto ends = std::make_shared<Race>(
        session, options_, sides,
        Race::Purpose{.stops_at_failure = options_.fail_fast, .needs_profile = is_worse});
    if (!ends->run_in_full()) return exit_error;

    Bisection bisection(session, options_, builds, ends);
    std::vector<GateReport::Cause> causes;
    std::string failure = deferred_signal() != 0 ? "interrupted" : "";
    try {
      if (failure.empty() && is_worse(ends->rows())) bisection.search(line);
    } catch (const std::runtime_error& error) {
      failure = deferred_signal() != 0 ? "interrupted" : error.what();
    }
    for (const Step& step : bisection.steps()) {
      if (step.race != ends) step.race->store();
    }
    if (!bisection.passed_over().empty())
      causes.push_back({"Passed over: " + listed(bisection.passed_over()) + '.'});
    std::ranges::transform(bisection.steps(), std::back_inserter(causes), cause_of);
    if (!failure.empty()) {
      causes.push_back({"The search was cut short, and may have missed commits."});
    } else if (bisection.steps().empty()) {
      causes.push_back(
          {fmt::format("{} is not provably worse than {}, so there is no commit to find.",
                       line.back().brief(), line.front().brief())});
    }
    if (!is_for_people(options_.comparison.format()))
      write_rows(session.out, options_.comparison.format(), rows_of_steps(bisection.steps()));
    const int status = ends->report(options_.comparison, causes);
    if (!failure.empty()) throw Error("{}", failure);
    return status;
  }

 private:
  std::vector<Commit> line_of(const Repository& repository) const {
    const Commit good = repository.find(good_);
    const Commit bad = repository.find(bad_);
    if (good.hash == bad.hash)
      throw Error("{} and {} are the same commit", in_quotes(good_), in_quotes(bad_));
    std::vector<Commit> line = repository.line(good, bad);
    if (!line.empty()) return line;
    const std::string fork = repository.merge_base(good, bad);
    throw Error("{} is not an ancestor of {}; {}", in_quotes(good_), in_quotes(bad_),
                fork.empty()       ? "they share no commit, or this clone is too shallow to show it"
                : fork == bad.hash ? "name the older commit first"
                                   : fmt::format("the last commit that they share is {:.7}", fork));
  }

  std::string good_;
  std::string bad_;
  RaceOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_bisect_command() { return std::make_unique<BisectCommand>(); }

}  // namespace latdb

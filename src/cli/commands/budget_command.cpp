#include <utility>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/series_choice.hpp"
#include "src/query/views.hpp"
#include "src/store/budgets.hpp"

namespace latdb {
namespace {

class BudgetCommand final : public Command {
 public:
  Help help() const override {
    return {"budget", "List, store or remove the gate's budgets",
            "latdb budget\n"
            "latdb budget 'checkout*' p50=3% p99=250ms\n"
            "latdb budget --rm 'checkout*' p50"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("PATTERN", "", pattern_, "A series' name, in which * stands for any text");
    arguments.texts("BUDGET", "BUDGET...", budgets_,
                    "p99=10% or p99=+5ms for how much slower, p99=250ms for a limit, "
                    "ttft:p99=200ms for one metric, failed=1%, or goodput_per_s=10 for a rate");
    arguments.flag("--rm", remove_, "Remove the pattern's budgets, or those of the given stats");
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    if (remove_) {
      remove(session);
    } else if (pattern_.empty()) {
      list(session);
    } else {
      store(session);
    }
    return exit_success;
  }

 private:
  void list(const Session& session) const {
    const auto database = open_stored_runs(session);
    const Rows rows = budget_rows(*database);
    if (!is_for_people(format_) || !rows.empty()) write_rows(session.out, format_, rows);
    if (!is_for_people(format_)) return;
    if (!rows.empty()) session.out.write("\n");
    write_line(session.out, format_,
               fmt::format("{} {}.",
                           rows.empty() ? "No budgets are stored. Every series has" : "Otherwise",
                           join(default_budgets(*database), " and ")));
  }

  void store(const Session& session) {
    // Budgets without a pattern are for every series.
    const std::size_t sign = pattern_.find('=');
    if (sign != std::string::npos && StatBudget::parse_stat(pattern_.substr(0, sign))) {
      budgets_.insert(budgets_.begin(), std::exchange(pattern_, "*"));
    }
    if (budgets_.empty()) throw Error("give {} a budget, such as p99=10%", in_quotes(pattern_));
    std::vector<StatBudget> budgets;
    StatBudget::add(budgets, join(budgets_, ","));

    bool has_match = false;
    change_standards(session, [&](Database& database) {
      for (const StatBudget& budget : budgets) store_budget(database, pattern_, budget);
      fetch_all_outlines(database);
      has_match = !series_names(database, SeriesChoice{{pattern_}}.condition()).empty();
    });
    for (const auto& [stat, budget] : budgets) {
      tell(fmt::format("stored {}={} for {}", stat, budget, in_quotes(pattern_)));
    }
    if (!has_match) tell(fmt::format("warning: {} matches no series yet", in_quotes(pattern_)));
  }

  void remove(const Session& session) const {
    if (pattern_.empty()) throw Error("--rm needs the pattern; latdb budget lists them");
    std::vector<std::string> stats;
    for (const std::string& text : budgets_) {
      const std::optional<std::string> stat = StatBudget::parse_stat(text);
      if (!stat) throw Error("--rm takes statistics such as p99, not {}", in_quotes(text));
      stats.push_back(*stat);
    }
    if (stats.empty()) stats.emplace_back();

    std::size_t removed = 0;
    change_standards(session, [&](Database& database) {
      for (const std::string& stat : stats) {
        const std::size_t count = remove_budgets(database, pattern_, stat);
        if (count == 0) {
          throw Error("{} has no stored budget{}; latdb budget lists them", in_quotes(pattern_),
                      stat.empty() ? "" : " for " + stat);
        }
        removed += count;
      }
    });
    tell("removed " + counted(static_cast<std::int64_t>(removed), "budget"));
  }

  std::string pattern_;
  std::vector<std::string> budgets_;
  bool remove_ = false;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_budget_command() { return std::make_unique<BudgetCommand>(); }

}  // namespace latdb

#pragma once

#include <array>

#include "src/cli/workspace.hpp"
#include "src/render/gate_table.hpp"
#include "src/store/budgets.hpp"

namespace latdb {

// --budget, any number of times.
void declare_budgets(Arguments& arguments, std::vector<StatBudget>& budgets,
                     const std::string& help);

// For a --metric that is not a time: throws if a budget in force, stored or `given`, is one.
void require_percent_budgets(Database& database, const std::vector<StatBudget>& given);

void warn_if_budgets_need_names(Workspace& workspace);

// The options, output and exit status of `diff`, which `race` has too.
class Comparison {
 public:
  // `selection` is the command's own, and is declared here.
  explicit Comparison(Selection& selection) : selection_(selection) {}

  void declare(Arguments& arguments);
  // Throws if the options do not fit together.
  void check() const;
  // What must be kept of a file's samples.
  Detail detail() const;

  // Makes the selection in `workspace`, which has base and head, and gives their rows of
  // latency_gate.
  Rows judge(Workspace& workspace) const;
  // Judges, prints the result, and returns the exit status.
  int report(const Session& session, Workspace& workspace) const;

 private:
  struct Outcome {
    int status = exit_success;
    std::string reason;
  };

  void point_to_explain(const Workspace& workspace, std::span<const JudgedSeries> all) const;
  void check_budgets(Workspace& workspace) const;
  void advise_if_thin(Workspace& workspace, std::span<const JudgedSeries> all) const;
  std::string columns_needed() const;
  Outcome gate_outcome(std::span<const JudgedSeries> all, const Groups& groups) const;

  Selection& selection_;
  bool is_gate_ = false;
  bool is_strict_ = false;
  bool is_by_stat_ = false;
  std::vector<StatBudget> budgets_;
  std::vector<double> fractions_;
  SideConditions sides_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace latdb

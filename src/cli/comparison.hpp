#pragma once

#include <array>

#include "src/cli/page_file.hpp"
#include "src/store/budgets.hpp"

namespace latdb {

// --budget, any number of times.
void declare_budgets(Arguments& arguments, std::vector<StatBudget>& budgets,
                     const std::string& help);

// For a --metric that is not a time: throws if a budget in force, stored or `given`, is one.
void require_percent_budgets(Database& database, const std::vector<StatBudget>& given);

void warn_if_budgets_need_names(Workspace& workspace);

// The options, output and exit status of `diff`, which `race` and `html` have too.
class Comparison {
 public:
  // `selection` is the command's own, and is declared here.
  explicit Comparison(Selection& selection) : selection_(selection) {}

  void declare(Arguments& arguments);
  void declare_html(Arguments& arguments);
  // For `html`: nothing goes to stdout without --format or --by-stat, and runs need have no
  // samples.
  void print_only_if_asked() { is_printed_ = is_by_stat_ || has_format_; }
  // Whether any was given, but for the selection.
  bool has_options() const;
  // Throws if the options do not fit together.
  void check() const;
  // What must be kept of a file's samples.
  Detail detail() const;

  // Makes the selection in `workspace`, which has base and head, and gives their rows of
  // latency_gate.
  Rows judge(Workspace& workspace, std::vector<std::string> background = {}) const;
  // Judges, writes the page and prints the result, and returns the exit status.
  int report(const Session& session, Workspace& workspace);

  PageFile page;

 private:
  struct Outcome {
    int status = exit_success;
    std::string reason;
  };

  void write_page(Workspace& workspace, explain::Question question, const Rows& gate,
                  const Outcome& outcome, const std::string& advice);
  void print(Output& out, Workspace& workspace, const Rows& gate,
             const std::vector<JudgedSeries>& series) const;
  void point_to_explain(const Workspace& workspace, const Rows& gate) const;
  void check_budgets(Workspace& workspace) const;
  // Empty unless most series are too thin to judge.
  std::string advice_if_thin(Workspace& workspace, std::span<const JudgedSeries> all) const;
  std::string columns_needed() const;
  Outcome gate_outcome(std::span<const JudgedSeries> all, const Groups& groups) const;

  Selection& selection_;
  bool is_gate_ = false;
  bool is_strict_ = false;
  bool is_by_stat_ = false;
  bool is_printed_ = true;
  std::vector<StatBudget> budgets_;
  std::vector<double> fractions_;
  SideConditions sides_;
  OutputFormat format_ = OutputFormat::table;
  bool has_format_ = false;
};

}  // namespace latdb

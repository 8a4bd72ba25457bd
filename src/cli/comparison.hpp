#pragma once

#include "src/cli/gating.hpp"
#include "src/cli/page_file.hpp"
#include "src/cli/resources.hpp"
#include "src/query/rate_diff.hpp"

namespace latdb {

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
  // Whether any was given but the selection and limits, which suit one run too.
  bool needs_base() const;
  bool has_budgets() const { return !rules_.budgets.empty(); }
  // Before anything is read: throws if the options do not fit together, and adds the metrics that
  // budgets name to the selection.
  void settle();
  // What must be kept of the samples of the files among `inputs`. Tells `options` which fields.
  Detail detail(const Session& session, std::span<const std::string> inputs,
                ReadOptions& options) const;

  // Makes the selection in `workspace`, which has base and head, and gives their rows of
  // latency_gate, with those of their rates and resources.
  Rows judge(Workspace& workspace) const { return judge(workspace, fit_to(workspace), {}); }
  // Judges, writes the page and prints the result, and returns the exit status. The conclusion has
  // the `commits` that a search has found. Programs then get no rows, since they are sent those.
  int report(const Session& session, Workspace& workspace,
             const std::optional<std::vector<GateReport::Cause>>& commits = {});

  // For a race, which reads more of the rows than are printed.
  void keep_all_columns() { needs_all_columns_ = true; }
  bool is_strict() const { return is_strict_; }
  OutputFormat format() const { return format_; }

  PageFile page;

 private:
  // The selection as these runs and their stored budgets need it.
  struct Fitted {
    Selection selection;
    std::string pooling;   // What to say of that, if series were pooled.
    std::string left_out;  // Likewise of requests for no route.
    std::vector<Resource> resources{};
  };

  bool has_gate() const { return is_gate_ || is_strict_; }
  Fitted fit_to(Workspace& workspace) const;
  Rows judge(Workspace& workspace, const Fitted& fitted, std::vector<std::string> background) const;
  RateDiff rates_of(Workspace& workspace) const;
  GateReport gate_report(Workspace& workspace, const Fitted& fitted,
                         std::span<const JudgedSeries> series,
                         const GateConclusion& conclusion) const;
  void print_for_programs(Output& out, Workspace& workspace, const Rows& gate,
                          std::span<const JudgedSeries> series) const;
  void point_to_explain(const Workspace& workspace, const Selection& selection,
                        const Rows& gate) const;
  std::string columns_needed() const;

  Selection& selection_;
  bool is_gate_ = false;
  bool is_strict_ = false;
  bool is_by_stat_ = false;
  bool is_printed_ = true;
  bool needs_all_columns_ = false;
  GateRules rules_;
  SideConditions sides_;
  OutputFormat format_ = OutputFormat::table;
  bool has_format_ = false;
};

}  // namespace latdb

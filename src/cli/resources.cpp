#include "src/cli/resources.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ext/slice/measure.hpp"
#include "src/query/views.hpp"
#include "src/render/gate_rows.hpp"
#include "src/render/readable.hpp"
#include "src/render/series_rows.hpp"

namespace latdb {
namespace {

using stats::Verdict;

bool is_resource(const std::string& field, std::string_view name) {
  return name == cpu_time_name ? Field(field).is_cpu_time() : Field(field).is_peak_memory();
}

// Listing the parts of a large run would take longer than its diff. Format 1 stored no plan,
// and had CPU time only from Google Benchmark.
bool may_have_resources(Database& database, const std::string& run) {
  return !database
              .value(
                  "SELECT 1 FROM latdb_source WHERE run_id = (SELECT id FROM latdb_run WHERE name "
                  "= ?1) AND (plan LIKE '%cpu%' OR plan LIKE '%peak%' OR format = 'gbench')",
                  {run})
              .is_null();
}

// Empty unless all the `runs` have it beside their latency.
std::string shared_field(std::span<RunContents> runs, std::string_view name) {
  std::set<std::string> fields;
  for (const RunContents::Source& source : runs[0].sources()) {
    std::ranges::move(source.planned_extra(), std::inserter(fields, fields.end()));
    if (source.format == "gbench") fields.emplace(cpu_time_name);
  }
  for (const std::string& field : fields) {
    const auto has_it = [&](RunContents& run) {
      const Measure measure(run, field, "--metric");
      return !measure.field().extra.empty() && (measure.is_time() || name != cpu_time_name);
    };
    if (is_resource(field, name) && std::ranges::all_of(runs, has_it)) return field;
  }
  return "";
}

void warn_of_unshared_cpu_time(Workspace& workspace, std::span<RunContents, 2> runs) {
  const std::string base = shared_field(runs.first(1), cpu_time_name);
  const std::string head = shared_field(runs.last(1), cpu_time_name);
  if (base.empty() && head.empty()) return;
  for (const RunContents& run : runs) {
    for (const RunContents::Source& source : run.sources()) {
      if (is_resource(source.value_field, cpu_time_name)) return;  // It is what that run judges.
    }
  }
  workspace.warn(fmt::format("CPU time is not judged, since base has {} and head has {}",
                             base.empty() ? "none" : in_quotes(base),
                             head.empty() ? "none" : in_quotes(head)));
}

// What a row's group has in common with the same group of another metric.
std::string group_key(const Groups& groups, const Row& row) {
  std::vector<Value> keys = groups.keys(row);
  if (groups.names_metrics()) keys.erase(keys.begin() + std::ssize(groups.fields()));
  std::string key;
  for (const Value& each : keys) (key += each.to_string()) += '\0';
  return key;
}

// By group_key(). Groups that lack it on a side, or fail, are left to the rows of the latency.
std::map<std::string, std::vector<Row>> judge_resource(Workspace& workspace,
                                                       const Resource& resource,
                                                       SliceRequest request, GateRules rules,
                                                       const ColumnNames& columns) {
  for (SliceRequest::Side& side : request.sides) {
    side.selection.metrics = {resource.field};
    side.selection.objectives.clear();
    side.selection.counts_tokens = false;
  }
  request.background.clear();
  request.keeps_executions = false;
  const std::string base = request.sides.front().name;
  const std::string head = request.sides.back().name;
  const std::unique_ptr<StandIn> slice = workspace.slice_apart(std::move(request));
  rules.inherits =
      resource.name == cpu_time_name ? GateRules::Inherits::changes : GateRules::Inherits::nothing;
  std::erase_if(rules.budgets, [&](const StatBudget& budget) {
    return budget.metric().empty() && !budget.parsed().suits(slice->groups().metrics()[0].kind);
  });
  apply_gate_rules(slice->database(), rules, slice->groups());
  std::map<std::string, std::vector<Row>> rows;
  for (const Row& row :
       gate_rows(slice->database(), base, head, slice->groups(), join(columns, ", "), {})) {
    if (!row["evidence"].is_null() && verdict_of(row) != Verdict::now_failing &&
        row["stat"].text() != stats::failed_name)
      rows[group_key(slice->groups(), row)].push_back(row);
  }
  return rows;
}

// The columns in which the row of a resource differs from that of its own slice.
std::map<std::string_view, Value> changes_to(const Row& row, const Resource& resource,
                                             std::span<const Row> series) {
  std::map<std::string_view, Value> changes{
      {"stat", fmt::format("{}:{}", resource.name, row["stat"].text())},
      {"metric_kind", metric_of(row).text()}};
  for (const char* const column : {"name", "seq_len", "labels"})
    changes[column] = series.front()[column];
  const auto is_faster = [&](const Row& wall) {
    return is_one_of(wall["stat"].text(), {"p50", row["stat"].text()}) &&
           wall["proven"].text() == "better";
  };
  if (row["budget"].text().empty()) {
    changes.insert(
        {{"budget", {}}, {"verdict", {}}, {"note", {}}, {"proven", {}}, {"over_budget", 0}});
  } else if (!resource.has_own_budget && row["over_budget"].integer() == 1 &&
             std::ranges::any_of(series, is_faster)) {
    changes.insert({{"verdict", stats::verdict_name(Verdict::ok)},
                    {"note", "more CPU time is allowed, since wall time fell"},
                    {"over_budget", 0}});
  }
  return changes;
}

}  // namespace

std::vector<Resource> take_resources(Workspace& workspace, Selection& selection) {
  const std::string& base = workspace.runs()[0];
  const std::string& head = workspace.runs()[1];
  if (selection.has_chosen_metrics || (!may_have_resources(workspace.whole(), base) &&
                                       !may_have_resources(workspace.whole(), head)))
    return {};
  std::array runs{RunContents(workspace.holder_of(base).tables(), base),
                  RunContents(workspace.holder_of(head).tables(), head)};
  std::vector<Resource> resources;
  for (const std::string_view name : {cpu_time_name, peak_memory_name}) {
    std::string field = shared_field(runs, name);
    if (field.empty() && name == cpu_time_name) warn_of_unshared_cpu_time(workspace, runs);
    if (field.empty()) continue;
    const auto is_it = [&](const std::string& metric) { return is_same_metric(metric, field); };
    const bool has_budget = std::erase_if(selection.metrics, is_it) > 0;
    resources.push_back({name, std::move(field), has_budget});
  }
  return resources;
}

Rows with_resource(Workspace& workspace, const Rows& gate, const Resource& resource,
                   SliceRequest request, GateRules rules) {
  ColumnNames columns = gate.columns;
  std::erase(columns, "metric_kind");
  const bool is_needed = rules.is_gate && resource.name == cpu_time_name;
  std::map<std::string, std::vector<Row>> own;
  try {
    own = judge_resource(workspace, resource, std::move(request), std::move(rules), columns);
  } catch (const Error& error) {
    if (resource.has_own_budget) throw;
    if (is_needed) throw Error("{}; --metric wall_us judges the latency alone", error.what());
    workspace.warn(fmt::format("{} is left out: {}", resource.field, error.what()));
    return gate;
  }

  columns.emplace_back("metric_kind");
  const auto names = std::make_shared<const ColumnNames>(columns);
  Rows all{columns, {}};
  const auto add = [&](const Row& row, const std::map<std::string_view, Value>& changes) {
    std::vector<Value> values;
    values.reserve(columns.size());
    for (const std::string& column : columns)
      values.push_back(changes.contains(column) ? changes.at(column) : row[column]);
    all.rows.emplace_back(names, std::move(values));
  };
  const Groups& groups = workspace.groups();
  for (const std::span<const Row> series : rows_by_series(gate)) {
    for (const Row& row : series) add(row, {{"metric_kind", metric_of(row).text()}});
    if (groups.metric_of(series.front()) > 0) continue;
    for (const Row& row : own[group_key(groups, series.front())])
      add(row, changes_to(row, resource, series));
  }
  return all;
}

}  // namespace latdb

#include "src/query/gate_rules.hpp"

#include "ext/base/error.hpp"
#include "src/store/file/views.hpp"

namespace latdb {
namespace {

using NamedMetric = Groups::NamedMetric;

// A row of latdb_gate_rule, before it is fitted to a metric.
struct GateRule {
  StatBudget budget;
  std::string pattern;
  std::string as_glob;
  bool is_given;
};

std::string what_suits(const NamedMetric& metric) {
  using enum stats::Metric::Kind;
  const stats::Metric& kind = metric.kind;
  return fmt::format("{}, which takes {}", metric.name,
                     kind.kind == time       ? "a time such as 250ms or +5ms"
                     : kind.kind == size     ? "a size such as 64MiB or +1kB"
                     : kind.prefers_higher() ? "a plain number such as 1000 or -50"
                                             : "a plain number such as 1000 or +2");
}

bool is_for(const StatBudget& budget, const NamedMetric& metric) {
  return budget.metric().empty() || is_same_metric(metric.name, budget.metric());
}

// A stored budget that names no metric is simply not for those that it does not suit.
void require_suitable(const GateRule& rule, std::span<const NamedMetric> metrics) {
  if (!rule.is_given && rule.budget.metric().empty()) return;
  const NamedMetric* unsuited = nullptr;
  for (const NamedMetric& metric : metrics) {
    if (!is_for(rule.budget, metric)) continue;
    if (rule.budget.parsed().suits(metric.kind)) return;
    unsuited = &metric;
  }
  if (unsuited == nullptr) return;
  throw Error("{}{} is not a budget for {}", rule.is_given ? "" : "the stored ",
              in_quotes(rule.budget.text()), what_suits(*unsuited));
}

std::vector<GateRule> all_rules(Database& database, const GateRules& rules) {
  std::vector<GateRule> all;
  for (const Row& row : database.query("SELECT * FROM latdb_budget ORDER BY id")) {
    all.push_back({{row["stat"].text(), row["budget"].text()},
                   row["pattern"].text(),
                   row["as_glob"].text(),
                   false});
  }
  for (const StatBudget& budget : rules.budgets) all.push_back({budget, "*", "*", true});
  std::erase_if(all, [&](const GateRule& rule) {
    const bool is_left_out =
        rules.inherits == GateRules::Inherits::nothing && rule.budget.metric().empty();
    return is_left_out || rule.budget.is_for_rate() ||
           (!rules.has_base && !rule.budget.needs_no_base());
  });
  return all;
}

// By statistic, its default budget. `tail` is the percentile that takes the place of p99.
std::map<std::string, Value> default_stats(const GateRules& rules, const stats::Metric& kind,
                                           double tail) {
  std::map<std::string, Value> defaults;
  if (!rules.has_base) return defaults;
  for (const double p : rules.fractions.empty() ? std::vector{0.5, tail} : rules.fractions)
    defaults[stats::stat_name(p)] = rules.inherits == GateRules::Inherits::nothing
                                        ? ""
                                        : stats::Budget::default_for(p, kind).text();
  return defaults;
}

std::string central_stat(const GateRules& rules) {
  const auto distance = [](double p) { return std::abs(p - 0.5); };
  return stats::stat_name(
      rules.fractions.empty() ? 0.5 : std::ranges::min(rules.fractions, {}, distance));
}

// In the order in which they were made, since the later of two equal ones wins.
std::vector<GateRule> rules_for(const NamedMetric& metric, std::span<const GateRule> all,
                                bool has_usual_stats) {
  std::vector<GateRule> own;
  std::vector<GateRule> implied;
  for (const GateRule& rule : all) {
    const stats::Budget budget = rule.budget.parsed();
    if (!is_for(rule.budget, metric) || !budget.suits(metric.kind)) continue;
    own.push_back(rule);
    // Two more allocations are two more at every percentile, so one budget is enough.
    const std::string figure = rule.budget.figure();
    // And an execution has one peak, which is judged as its median.
    const bool is_for_memory = Field(rule.budget.metric()).is_peak_memory() && !budget.is_limit();
    if (metric.kind.is_time() || metric.kind.prefers_higher() ||
        (budget.kind != stats::Budget::Kind::amount && !is_for_memory) ||
        !is_one_of(figure, {"p50", "p99"}))
      continue;
    implied.push_back(
        {{figure == "p50" ? "p99" : "p50", rule.budget.budget}, rule.pattern, rule.as_glob, false});
  }
  if (has_usual_stats) own.insert(own.begin(), implied.begin(), implied.end());
  return own;
}

void add_metric(Database& database, const GateRules& rules, std::span<const GateRule> all,
                const NamedMetric& metric) {
  // Where higher is better, the worst hundredth is at the other end.
  const bool is_mirrored = metric.kind.prefers_higher() && rules.fractions.empty();
  std::map<std::string, Value> gated = default_stats(rules, metric.kind, is_mirrored ? 0.01 : 0.99);
  for (const auto& [budget, pattern, as_glob, is_given] :
       rules_for(metric, all, rules.fractions.empty())) {
    const std::string stat = is_mirrored && budget.stat == "p99" && budget.budget.ends_with('%')
                                 ? "p1"
                                 : budget.figure();
    const bool is_limit_of_latency = rules.inherits == GateRules::Inherits::changes &&
                                     budget.metric().empty() && budget.parsed().is_limit();
    database.execute("INSERT INTO temp.latdb_gate_rule VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                     {metric.name, stat, is_limit_of_latency ? "" : budget.budget, pattern, as_glob,
                      (is_given ? 2 : 0) + (budget.metric().empty() ? 0 : 1)});
    if (is_given || rules.fractions.empty() || stat == stats::failed_name) gated.try_emplace(stat);
  }
  // Slow goes with p99.
  if (const auto p99 = gated.find("p99"); p99 != gated.end())
    gated[std::string(stats::slow_name)] = p99->second;
  if (!metric.kind.is_time() || metric.kind.prefers_higher())
    gated.erase(std::string(stats::slow_name));
  for (const auto& [stat, by_default] : gated) {
    database.execute("INSERT INTO temp.latdb_gate_stat VALUES (?, ?, ?, ?, ?)",
                     {metric.name, stat, by_default, stat == central_stat(rules), rules.noise_pct});
  }
}

}  // namespace

bool is_same_metric(const std::string& typed, const std::string& named) {
  const Field one(typed);
  const Field other(named);
  return differ_only_in_unit(one, other) || (one.is_cpu_time() && other.is_cpu_time()) ||
         (one.is_peak_memory() && other.is_peak_memory());
}

void apply_gate_rules(Database& database, const GateRules& rules, const Groups& groups) {
  const std::vector<GateRule> all = all_rules(database, rules);
  for (const GateRule& rule : all) require_suitable(rule, groups.metrics());
  // The stored views already hold the defaults for wall_us, and making copies of them takes time.
  if (all.empty() && rules.has_base && rules.fractions.empty() && !rules.noise_pct &&
      !groups.names_metrics())
    return;
  hide_with_table(database, "latdb_gate_rule",
                  "id INTEGER PRIMARY KEY, metric, stat, budget, pattern, as_glob, rank", {});
  hide_with_table(database, "latdb_gate_stat",
                  "metric, stat, default_budget, is_central, noise_pct",
                  {"latdb_gate_budget", "latdb_gate_pair", "latency_gate", "latency_trend"});
  for (const NamedMetric& metric : groups.metrics()) add_metric(database, rules, all, metric);
}

std::vector<std::string> budgets_left_out(Database& database, const std::string& run) {
  return database.texts(
      "SELECT DISTINCT stat || '=' || budget || ' for ' || quote(pattern) FROM latdb_gate_rule "
      "WHERE stat NOT IN (SELECT stat FROM latdb_gate_stat) AND EXISTS (SELECT 1 FROM latdb_series "
      "  WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND name GLOB as_glob) "
      "ORDER BY id",
      {run});
}

}  // namespace latdb

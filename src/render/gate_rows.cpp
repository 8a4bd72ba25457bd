#include "src/render/gate_rows.hpp"

#include <algorithm>
#include <map>

#include "ext/base/text.hpp"
#include "ext/stats/gate/rates.hpp"
#include "src/render/series_rows.hpp"

namespace latdb {

std::string_view resource_of(const Row& row) {
  const std::string_view stat = row["stat"].text();
  return contains(stat, ":") ? stat.substr(0, stat.find(':')) : "";
}

std::string_view figure_of(const Row& row) {
  const std::string_view stat = row["stat"].text();
  return stat.substr(stat.find(':') + 1);
}

const Row* counterpart(std::span<const Row> series, const Row& row, std::string_view resource) {
  const auto found = std::ranges::find_if(series, [&](const Row& other) {
    return resource_of(other) == resource && figure_of(other) == figure_of(row) &&
           !other["verdict"].is_null();
  });
  return found == series.end() ? nullptr : &*found;
}

stats::Verdict verdict_of(const Row& row) {
  if (row["verdict"].is_null()) return stats::Verdict::ok;
  return stats::parse_verdict(row["verdict"].text()).value_or(stats::Verdict::inconclusive);
}

bool is_worse_than_base(const Row& row) {
  return stats::fails_gate(verdict_of(row), false) &&
         (!breaks_limit(row) || row["proven"].text() == "worse");
}

bool breaks_limit(const Row& row) {
  return row["stat"].text() == stats::failed_name
             ? verdict_of(row) == stats::Verdict::now_failing
             : verdict_of(row) == stats::Verdict::regressed && limit_of(row).has_value();
}

bool is_suspect(const Row& row) {
  return row["over_budget"].integer() == 1 && verdict_of(row) < stats::Verdict::slower;
}

std::optional<stats::Budget> limit_of(const Row& row) {
  const std::optional<stats::Budget> budget = stats::Budget::parse(row["budget"].text());
  return budget && stats::is_floor(row["stat"].text(), *budget) ? budget : std::nullopt;
}

std::vector<JudgedSeries> judged_series(const Rows& rows) {
  std::vector<JudgedSeries> all;
  for (const std::span<const Row> stats : rows_by_series(rows)) {
    JudgedSeries& series = all.emplace_back(JudgedSeries{stats});
    for (const Row& row : stats) {
      series.worst = std::max(series.worst, verdict_of(row));
      series.is_suspect |= is_suspect(row);
    }
  }
  return all;
}

std::string VerdictCounts::text() const {
  std::vector<std::string> parts;
  for (std::size_t i = counts_.size(); i-- > 0;) {
    if (counts_[i] == 0) continue;
    std::string words(stats::verdict_names[i]);
    std::replace(words.begin(), words.end(), '_', ' ');
    const bool is_lack = static_cast<stats::Verdict>(i) == stats::Verdict::too_few_samples;
    parts.push_back(with_commas(counts_[i]) + (is_lack ? " with " : " ") + words);
  }
  return join(parts, ", ");
}

Rows judged_rows(const Rows& diff, std::span<const JudgedSeries> series,
                 std::span<const std::string> usual_stats) {
  // latency_diff has its own delta_pct, over the pooled samples.
  constexpr std::pair<std::string_view, std::string_view> per_stat[] = {
      {"verdict", "verdict"},   {"delta_pct", "estimate_pct"}, {"low_pct", "low_pct"},
      {"high_pct", "high_pct"}, {"budget", "budget"},          {"note", "note"}};
  std::map<std::string, std::size_t> first_column;
  for (const std::string& stat : usual_stats) first_column.try_emplace(stat);
  for (const JudgedSeries& each : series) {
    for (const Row& row : each.stats) first_column.try_emplace(row["stat"].text());
  }
  ColumnNames columns = diff.columns;
  columns.insert(columns.end(), {"verdict", "evidence"});
  for (const bool is_of_resources : {false, true}) {
    for (auto& [stat, first] : first_column) {
      if (contains(stat, ":") != is_of_resources) continue;
      first = columns.size();
      std::string prefix = stat + '_';
      std::ranges::replace_if(
          prefix, [](char c) { return c == '.' || c == ':'; }, '_');
      for (const auto& [column, suffix] : per_stat) columns.push_back(prefix + std::string(suffix));
    }
  }

  const auto shared_columns = std::make_shared<const ColumnNames>(columns);
  Rows rows{columns, {}};
  for (std::size_t i = 0; i < series.size(); ++i) {
    const std::span<const Value> known = diff.rows.at(i).values();
    std::vector<Value> values(known.begin(), known.end());
    values.emplace_back(stats::verdict_name(series[i].worst));
    values.push_back(series[i].stats.front()["evidence"]);
    values.resize(columns.size());
    for (const Row& row : series[i].stats) {
      std::size_t place = first_column[row["stat"].text()];
      for (const auto& [column, suffix] : per_stat) values[place++] = row[column];
    }
    rows.rows.emplace_back(shared_columns, std::move(values));
  }
  return rows;
}

}  // namespace latdb

#include "src/query/groups.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>

#include "ext/stats/numbers/value_list.hpp"

namespace latdb {
namespace {

std::string series_identity(std::string_view name, std::string_view seq_len,
                            std::string_view labels) {
  return fmt::format("{}:{}{}", seq_len, labels, name);
}

// Appends bytes that sort as SQLite sorts the key: NULL, numbers, text. Equal numbers go by their
// spelling.
void append_sort_key(std::string& out, const Spelling& key) {
  const auto append_integer = [&](std::int64_t integer) {
    const std::uint64_t biased = static_cast<std::uint64_t>(integer) ^ (std::uint64_t{1} << 63);
    for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(biased >> shift);
  };
  const Value rank = key.rank();
  out += rank.is_null() ? '0' : rank.is_number() ? '1' : '2';
  if (rank.is_number()) {
    append_integer(stats::key_of_real(rank.real()));
    append_integer(std::abs(rank.real()) >= 0x1p53 ? rank.integer()
                                                   : 0);  // Several are one real there.
  }
  (out += key.written) += '\0';
}

}  // namespace

Groups::Groups(const Selection& selection, const std::vector<std::string>& tags)
    : stands_in_(true),
      fields_(),
      last_columns_(tags),
      filter_text_(selection.filter_text()),
      names_metrics_(selection.names_metrics()),
      has_objective_(!selection.objective.empty()) {
  for (const Grouping& grouping : selection.groupings()) fields_.push_back(grouping.field);
  if (selection.names_metrics()) {
    last_columns_.emplace_back("metric");
    metrics_.clear();
    for (const std::string& name : selection.metrics) metrics_.push_back({name, {}});
  }
  if (selection.every_s) last_columns_.emplace_back("window_start");
}

std::string Groups::order() const {
  return stands_in_ ? "group_rank(name, seq_len, labels)" : "name, seq_len, labels";
}

std::string Groups::kind_column() const {
  const auto is_plain = [](const NamedMetric& metric) { return metric.kind.text() == "time"; };
  if (std::ranges::all_of(metrics_, is_plain)) return "";
  std::string sql = ", CASE group_metric(name, seq_len, labels)";
  for (std::size_t i = 0; i < metrics_.size(); ++i)
    sql += fmt::format(" WHEN {} THEN '{}'", i, metrics_[i].kind.text());
  return sql + " END AS metric_kind";
}

const Groups::Group& Groups::group_of(std::string_view name, std::string_view seq_len,
                                      std::string_view labels) const {
  return groups_.at(series_identity(name, seq_len, labels));
}

std::size_t Groups::metric_of(const Row& row) const {
  return metrics_.size() == 1
             ? 0
             : group_of(row["name"].text(), row["seq_len"].to_string(), row["labels"].text())
                   .metric;
}

double Groups::met_pct(const Row& row) const {
  const Group& group =
      group_of(row["name"].text(), row["seq_len"].to_string(), row["labels"].text());
  return static_cast<double>(group.n_met) * 100 / static_cast<double>(group.n_samples);
}

std::vector<Value> Groups::keys(const Row& row) const {
  if (!stands_in_) return {row["name"], row["seq_len"], row["labels"]};
  std::vector<Value> values;
  for (const Spelling& key :
       group_of(row["name"].text(), row["seq_len"].to_string(), row["labels"].text()).keys) {
    values.push_back(key.shown());
  }
  if (!window_runs_.empty()) values.back() = window_runs_.at(row["run"].text()).second;
  return values;
}

ColumnNames Groups::columns(const ColumnNames& of_view) const {
  ColumnNames all;
  for (const std::string& column : of_view) {
    if (!is_one_of(column, {"name", "seq_len", "labels", "metric_kind"})) all.push_back(column);
  }
  const auto unused = [&](std::string name) {
    while (std::ranges::count(all, name) > 0) name.insert(0, "by_");
    return name;
  };
  for (const std::string& column : last_columns_) all.push_back(unused(column));
  auto place = std::ranges::find(of_view, "name") - of_view.begin();
  for (const std::string& field : fields_) all.insert(all.begin() + place++, unused(field));
  return all;
}

std::vector<Value> Groups::values(const ColumnNames& of_view, const Row& row) const {
  const std::vector<Value> own = keys(row);
  const auto last_keys = own.begin() + std::ssize(fields_);
  std::vector<Value> all;
  for (std::size_t i = 0; i < of_view.size(); ++i) {
    if (of_view[i] == "name") {
      all.insert(all.end(), own.begin(), last_keys);
    } else if (of_view[i] == "run" && !window_runs_.empty()) {
      all.emplace_back(window_runs_.at(row.at(i).text()).first);
    } else if (!is_one_of(of_view[i], {"seq_len", "labels", "metric_kind"})) {
      all.push_back(row.at(i));
    }
  }
  all.insert(all.end(), last_keys, own.end());
  return all;
}

Rows Groups::present(Rows rows) const {
  if (!stands_in_) return rows;
  const auto shown = std::make_shared<const ColumnNames>(columns(rows.columns));
  for (Row& row : rows.rows) row = Row(shown, values(rows.columns, row));
  return {*shown, std::move(rows.rows)};
}

Groups::Group& Groups::add(const std::string& name, const Value& seq_len, const std::string& labels,
                           Group group) {
  return groups_.emplace(series_identity(name, seq_len.to_string(), labels), std::move(group))
      .first->second;
}

void Groups::add_window_run(const std::string& name, std::string real_run, std::string window) {
  window_runs_[name] = {std::move(real_run), std::move(window)};
}

void Groups::finish(Database& database) {
  std::vector<std::pair<std::string, Group*>> ranked;
  ranked.reserve(groups_.size());
  for (auto& [identity, group] : groups_) {
    std::string& sort_key = ranked.emplace_back("", &group).first;
    for (std::size_t i = 0; i < group.keys.size(); ++i) {
      // Metrics come in the order in which they were named.
      const bool is_metric = i >= fields_.size() && last_columns_[i - fields_.size()] == "metric";
      append_sort_key(sort_key, is_metric ? Spelling{Spelling::number, std::to_string(group.metric)}
                                          : group.keys[i]);
    }
    sort_key += identity;
  }
  std::ranges::sort(ranked);
  for (std::size_t i = 0; i < ranked.size(); ++i) ranked[i].second->rank = i;

  const auto add_function = [&]<auto Group::*member>(const char* name) {
    database.connection().createFunction(
        name, 3, true, this, [](sqlite3_context* result, int, sqlite3_value** series) {
          try {
            const Group& group = static_cast<Groups*>(sqlite3_user_data(result))
                                     ->group_of(argument_text(series[0]), argument_text(series[1]),
                                                argument_text(series[2]));
            sqlite3_result_int64(result, static_cast<std::int64_t>(group.*member));
          } catch (const std::exception& error) {
            sqlite3_result_error(result, error.what(), -1);
          }
        });
  };
  add_function.operator()<&Group::rank>("group_rank");
  add_function.operator()<&Group::metric>("group_metric");
}

}  // namespace latdb

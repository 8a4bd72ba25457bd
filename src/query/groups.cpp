#include "src/query/groups.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

#include "ext/slice/group_order.hpp"
#include "src/render/series_rows.hpp"
#include "src/store/summaries.hpp"

namespace latdb {

Groups::Groups(const Selection& selection, const std::vector<std::string>& tags)
    : stands_in_(true),
      fields_(),
      last_columns_(tags),
      filter_text_(selection.filter_text()),
      names_metrics_(selection.names_metrics()),
      has_objective_(!selection.objectives.empty()) {
  for (const Grouping& grouping : selection.groupings()) fields_.push_back(grouping.field);
  if (selection.names_metrics()) {
    last_columns_.emplace_back("metric");
    metrics_.clear();
    for (const std::string& name : selection.metrics) metrics_.push_back({name, {}});
  }
  if (selection.every_s) last_columns_.emplace_back("window_start");
}

std::string Groups::order() const {
  return stands_in_ ? "group_rank(name, seq_len, labels)"
                    : "name, seq_len, latdb_label_order(labels)";
}

std::string Groups::kind_column() const {
  const auto is_plain = [](const NamedMetric& metric) { return metric.kind.text() == "time"; };
  if (std::ranges::all_of(metrics_, is_plain)) return "";
  std::string sql = ", CASE group_metric(name, seq_len, labels)";
  for (std::size_t i = 0; i < metrics_.size(); ++i)
    sql += fmt::format(" WHEN {} THEN '{}'", i, metrics_[i].kind.text());
  return sql + " END AS metric_kind";
}

std::size_t Groups::place_of(std::string_view name, std::string_view seq_len,
                             std::string_view labels) const {
  const std::string identity = series_identity(name, seq_len, labels);
  // Rows mostly come in the order of their groups, and a search among very many misses the cache.
  for (const std::size_t near : {last_place_ + 1, last_place_}) {
    if (near < identities_.size() && identities_[near] == identity) return last_place_ = near;
  }
  const auto place = identities_.find(identity);
  if (!place) throw std::out_of_range("a series is no group");
  return last_place_ = *place;
}

std::size_t Groups::metric_of(const Row& row) const {
  return metrics_.size() == 1 ? 0 : groups_[place_of(row)].metric;
}

const Tally& Groups::tally(const std::string& run, const Row& row) const {
  static const Tally none;
  const auto of_run = tallies_.find({run, 0});
  if (of_run == tallies_.end()) return none;
  const std::size_t place = place_of(row);
  return place < of_run->second.size() ? of_run->second[place] : none;
}

std::vector<const Tally*> Groups::executions(const std::string& run, const Row& row) const {
  std::vector<const Tally*> all;
  for (auto each = tallies_.upper_bound({run, 0});
       each != tallies_.end() && each->first.first == run; ++each) {
    const std::size_t place = place_of(row);
    if (place < each->second.size() && each->second[place].n_samples > 0)
      all.push_back(&each->second[place]);
  }
  return all;
}

Tally& Groups::tally(const std::string& run, std::size_t place, SourceId execution) {
  std::deque<Tally>& of_run = tallies_[{run, execution}];
  of_run.resize(std::max(of_run.size(), place + 1));
  return of_run[place];
}

std::vector<Value> Groups::keys(const Row& row) const {
  if (!stands_in_) return {row["name"], row["seq_len"], row["labels"]};
  std::vector<Value> values;
  const std::size_t count = fields_.size() + last_columns_.size();
  values.reserve(count);
  for (std::size_t i = place_of(row) * count; values.size() < count; ++i) {
    const auto kind = static_cast<Spelling::Kind>(keys_[i].front());
    values.push_back(Spelling{kind, std::string(keys_[i].substr(1))}.shown());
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
  all.reserve(of_view.size() + own.size() - 3);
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
  if (!stands_in_ && std::ranges::count(rows.columns, "metric_kind") == 0) return rows;
  const auto shown = std::make_shared<const ColumnNames>(columns(rows.columns));
  std::vector<Value> above;
  for (Row& row : rows.rows) {
    std::vector<Value> own = values(rows.columns, row);
    // Equal texts then share their memory.
    for (std::size_t i = 0; i < above.size(); ++i) {
      if (own[i].type() == Value::Type::text && own[i] == above[i]) own[i] = above[i];
    }
    above = own;
    row = Row(shown, std::move(own));
  }
  return {*shown, std::move(rows.rows)};
}

std::size_t Groups::add(const std::string& name, const Value& seq_len, const std::string& labels,
                        std::span<const Spelling> keys, std::size_t metric) {
  const std::size_t place =
      identities_.number_of(series_identity(name, seq_len.to_string(), labels));
  if (place < groups_.size()) return place;
  std::string sort_key;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys_.push(static_cast<char>(keys[i].kind) + keys[i].written);
    // Metrics come in the order in which they were named.
    const bool is_metric = i >= fields_.size() && last_columns_[i - fields_.size()] == "metric";
    is_metric ? append_sort_key(sort_key, {Spelling::number, std::to_string(metric)})
              : append_sort_key(sort_key, keys[i]);
  }
  sort_keys_.push(sort_key);
  groups_.push_back({metric});
  return place;
}

void Groups::add_window_run(const std::string& name, std::string real_run, std::string window) {
  window_runs_[name] = {std::move(real_run), std::move(window)};
}

void Groups::finish(Database& database) {
  std::vector<std::uint32_t> ranked = consecutive_rows(0, groups_.size());
  // Groups mostly come in long runs that are in order already, which suits a merge sort.
  std::ranges::stable_sort(ranked, {}, [this](std::uint32_t place) {
    return std::pair(sort_keys_[place], identities_[place]);
  });
  for (std::size_t i = 0; i < ranked.size(); ++i) groups_[ranked[i]].rank = i;
  Texts none;
  std::swap(sort_keys_, none);

  const auto add_function = [&]<auto Group::*member>(const char* name) {
    database.connection().createFunction(
        name, 3, true, this, [](sqlite3_context* result, int, sqlite3_value** series) {
          try {
            const Groups& all = *static_cast<Groups*>(sqlite3_user_data(result));
            const Group& group = all.groups_[all.place_of(
                argument_text(series[0]), argument_text(series[1]), argument_text(series[2]))];
            sqlite3_result_int64(result, static_cast<std::int64_t>(group.*member));
          } catch (const std::exception& error) {
            sqlite3_result_error(result, error.what(), -1);
          }
        });
  };
  add_function.operator()<&Group::rank>("group_rank");
  add_function.operator()<&Group::metric>("group_metric");
}

RunTallies::RunTallies(Database& database, std::string run, const Groups& groups)
    : run_(std::move(run)), groups_(groups) {
  if (groups.stands_in()) return;
  const RunId id = find_run(database, run_).value_or(0);
  const auto tally_of = [&](std::string_view name, const Value& seq_len,
                            std::string_view labels) -> Tally& {
    const std::size_t place =
        identities_.number_of(series_identity(name, seq_len.to_string(), labels));
    return place < stored_.size() ? stored_[place] : stored_.emplace_back();
  };
  if (const std::optional<Cover> whole = whole_cover(database, id)) {
    covers_ = {{*whole}};
    database.tables().for_each(
        "SELECT name, seq_len, labels, n_samples, n_failed FROM latdb_series CROSS JOIN "
        "latdb_summary ON series_id = id WHERE run_id = ?1",
        {id}, [&](const Tables::Record& row) {
          tally_of(row.text(0), row.is_null(1) ? Value() : row.integer(1), row.text(2)) = {
              row.integer(3), row.integer(4), {}, {covers_.data()}};
        });
  } else {
    Coverage coverage;
    std::vector<std::int64_t> series;  // For each tally.
    for_each_dated_piece(database, id, [&](const Coverage::Piece& piece) {
      coverage.add(piece);
      tally_of(piece.name, piece.seq_len, piece.labels).add({piece.n_samples, piece.n_failed});
      series.resize(stored_.size(), piece.series);
    });
    coverage.finish();
    for (const Cover& cover : coverage.covers()) covers_.push_back({cover});
    for (std::size_t i = 0; i < series.size(); ++i)
      stored_[i].covers = {&covers_[coverage.cover_of(series[i])]};
  }
  stored_.emplace_back();
}

const Tally& RunTallies::of(const Row& row) const {
  if (groups_.stands_in()) return groups_.tally(run_, row);
  const auto place = identities_.find(series_identity(row));
  return place ? stored_[*place] : stored_.back();
}

}  // namespace latdb
